"""Cluster Autoscaler."""

"""Karpenter: its controller, permissions and node pools."""

"""Flox as a container runtime."""

"""The smoke test for a live cluster."""

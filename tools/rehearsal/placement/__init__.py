"""Asks the real scheduler whether the platform's pods have somewhere to run."""

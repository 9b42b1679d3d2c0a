class UsageError(Exception):
    """The rehearsal cannot start as it was asked to. The message says how to mend that."""

"""Runs the user's command in a sandbox, on the user's terminal."""

import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from types import FrameType

from .session import Sandbox
from .stack_files import stack_files_protected

_NOT_FOUND, _NOT_EXECUTABLE, _SIGNALLED = 127, 126, 128  # as a shell reports them


def run_in_foreground(sandbox: Sandbox, argv: Sequence[str]) -> int:
    """Starts the sandbox, runs the command, stops everything, and returns the command's status."""
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, _exit)
    with stack_files_protected(Path.cwd()), sandbox:
        try:
            process = subprocess.Popen(argv, env=sandbox.env)
        except OSError as error:
            print(f"{argv[0]}: {error.strerror}", file=sys.stderr)
            return _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_EXECUTABLE
        if _terminal_sends_interrupts():
            # Ctrl-C reaches the command too, and it decides: Pulumi finishes its current step, a shell carries on.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        else:
            signal.signal(signal.SIGINT, _exit)
        status = process.wait()
    return status if status >= 0 else _SIGNALLED - status


def _terminal_sends_interrupts() -> bool:
    return any(stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))


def _exit(number: int, _: FrameType | None) -> None:
    for further in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(further, signal.SIG_IGN)  # a second signal must not cut the clean-up short
    sys.exit(_SIGNALLED + number)

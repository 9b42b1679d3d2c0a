"""Errors on request, to show what a deploy does when AWS fails halfway."""

from collections import defaultdict, deque

from .api import AwsError, control

CODE = "InjectedFault"

_planned: dict[str, deque[bool]] = defaultdict(deque)


@control
def inject_fault(action: str, times: int, after: int) -> None:
    _planned[action] = deque([False] * after + [True] * times)


def fail_if_planned(action: str) -> None:
    if _planned[action] and _planned[action].popleft():
        raise AwsError(CODE, f"The sandbox was asked to fail this call of {action}.")

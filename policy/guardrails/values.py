"""Reads properties that may be unknown, absent or of the wrong type, and never raises.

CrossGuard's proxies raise at the first unknown value, which would end a rule before it saw the rest of the resource.
Rules get plain data instead, with UNKNOWN in the place of each such value.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any, Final

from pulumi_policy.proxy import UnknownValueError

_SIGNATURE_KEY = "4dabf18193072939515e22adb298388d"


class Unknown:
    """A value that only `pulumi up` will know."""

    def __repr__(self) -> str:
        return "(not known yet)"

    def __bool__(self) -> bool:
        raise TypeError("an unknown value is neither true nor false: test `is UNKNOWN` first")


UNKNOWN: Final = Unknown()


def plain(value: Any) -> Any:
    """A copy of CrossGuard's proxies as dicts and lists."""
    if isinstance(value, Mapping):
        return {key: _plain_item(value, key) for key in value}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [_plain_item(value, index) for index in range(len(value))]
    return value


def _plain_item(container: Any, key: str | int) -> Any:
    try:
        return plain(container[key])
    except UnknownValueError:
        return UNKNOWN


def dig(value: Any, *path: str) -> Any:
    """The value at a path: None where it is absent, UNKNOWN where any step is unknown."""
    for key in path:
        if value is UNKNOWN:
            break
        value = value.get(key) if isinstance(value, dict) else None
    return value


def each(value: Any) -> list[Any]:
    """The items of a list. A single value, an unknown one too, counts as a list of one."""
    return [item for item in (value if isinstance(value, list) else [value]) if item is not None]


def indexed(value: Any, label: str) -> list[tuple[str, Any]]:
    """Like `each`, with every item's path for use in a message."""
    if isinstance(value, list):
        return [(f"{label}[{index}]", item) for index, item in enumerate(value) if item is not None]
    return [(label, item) for item in each(value)]


def is_blank(value: Any) -> bool:
    """Whether a value is known to be absent or empty."""
    return value is None or value in ([], {}) or (isinstance(value, str) and not value.strip())


def as_bool(value: Any) -> bool | Unknown | None:
    """Launch templates take their booleans as strings."""
    if isinstance(value, Unknown):
        return value
    return None if is_blank(value) else str(value).lower() in ("true", "t", "1")


def as_text(value: Any) -> str:
    """Whole numbers arrive as floats."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def shown(value: Any) -> str:
    """A value as a message quotes it."""
    return "not set" if value is None else json.dumps(value, ensure_ascii=False, default=repr)


def from_json(value: Any) -> Any:
    """Decodes what Pulumi accepts both as an object and as JSON text. Text that is not JSON stays as it is."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value, object_hook=_without_secret_wrapper)
    except ValueError:
        return value


def _without_secret_wrapper(value: dict[str, Any]) -> Any:
    return value.get("value") if _SIGNATURE_KEY in value else value

"""Reads IAM policy documents, given as JSON text or as objects."""

from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from .values import UNKNOWN, Unknown, each, from_json, indexed


@dataclass(frozen=True)
class Condition:
    """One key under one operator. It holds when the request matches any of the values."""

    operator: str
    key: str
    values: list[Any]

    @property
    def _comparison(self) -> str:
        return self.operator.rpartition(":")[2].removesuffix("ifexists")

    @property
    def demands_a_match(self) -> bool:
        return self._comparison in ("stringequals", "stringequalsignorecase", "stringlike", "arnequals", "arnlike")

    @property
    def expands_wildcards(self) -> bool:
        return not self._comparison.startswith("stringequals")

    @property
    def holds_without_the_key(self) -> bool:
        return self.operator.startswith("forallvalues:") or self.operator.endswith("ifexists")


@dataclass(frozen=True)
class Statement:
    label: str
    body: Any

    def get(self, name: str) -> list[Any]:
        return each(_element(self.body, name))

    def principals(self, sort: str) -> list[Any]:
        """`"Principal": "*"` counts as a principal of the sort AWS."""
        found = []
        for principal in self.get("Principal"):
            if isinstance(principal, str):
                found += [principal] if sort == "AWS" else []
            else:
                found += each(_element(principal, sort))
        return found

    def covers(self, *actions: str) -> bool | Unknown:
        """Whether the statement is about any of these actions."""
        if excluded := self.get("NotAction"):
            if all(_matches(excluded, action) for action in actions):
                return False
            return UNKNOWN if UNKNOWN in excluded else True
        if any(_matches(self.get("Action"), action) for action in actions):
            return True
        return UNKNOWN if UNKNOWN in self.get("Action") else False

    def conditions(self) -> Iterator[Condition | Unknown]:
        """Operators and keys come in lower case, as IAM ignores the case of a key."""
        block = _element(self.body, "Condition")
        if block is UNKNOWN:
            yield UNKNOWN
        for operator, tests in block.items() if isinstance(block, dict) else ():
            if tests is UNKNOWN:
                yield UNKNOWN
            for key, values in tests.items() if isinstance(tests, dict) else ():
                yield Condition(operator.lower(), key.lower(), each(values))


def allow_statements(document: Any, label: str) -> Iterator[Statement]:
    """The statements that allow, or may. Text that is not JSON has none: the provider refuses it."""
    for path, body in indexed(_element(from_json(document), "Statement"), f"{label}.Statement"):
        if str(_element(body, "Effect")).lower() != "deny":
            yield Statement(path, body)


def _matches(patterns: list[Any], name: str) -> bool:
    """Whether a known pattern matches the name."""
    return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns if isinstance(pattern, str))


def _element(value: Any, name: str) -> Any:
    """The Python SDK's typed documents spell `NotAction` as `not_action`."""
    if not isinstance(value, dict):
        return UNKNOWN if value is UNKNOWN else None
    return next((item for key, item in value.items() if key.replace("_", "").lower() == name.lower()), None)

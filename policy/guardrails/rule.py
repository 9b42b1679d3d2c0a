"""What a rule is."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Generic, TypeVar

from .resources import Resource, Stack
from .values import Unknown

Options = Mapping[str, Any]
Subject = TypeVar("Subject")
Result = TypeVar("Result")


@dataclass(frozen=True)
class OutOfSight:
    """Something that a verdict depends on and that not even `pulumi up` will show."""

    what: str


# Text is a violation: the offending value, then the fix. UNKNOWN says that `pulumi up` must decide.
Finding = str | Unknown | OutOfSight


@dataclass(frozen=True)
class Context:
    options: Options
    today: date
    # By rule name, for the resource rules that are enabled.
    options_by_rule: Mapping[str, Options] = field(default_factory=dict)


@dataclass(frozen=True)
class Rule(Generic[Subject, Result]):
    name: str
    description: str
    check: Callable[[Subject, Context], Iterable[Result]]
    mandatory: bool = True
    # A JSON Schema for each option, with its default.
    options: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    # For what a schema cannot say.
    find_option_faults: Callable[[Options], Iterable[str]] = lambda _: ()


class ResourceRule(Rule[Resource, Finding]):
    """Judges a resource's inputs before it is made or changed."""


class StackRule(Rule[Stack, tuple[Resource, Finding]]):
    """Judges how resources refer to one another, at the end of a preview or an update."""

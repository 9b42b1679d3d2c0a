"""Merges grants into statements, and packs those into documents that IAM accepts."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

MAX_CHARACTERS = 6144
"""IAM's limit on a managed policy. White space does not count."""

Json = dict[str, Any]
Condition = tuple[str, str, str]
"""Operator, key and value."""


@dataclass(frozen=True)
class Grant:
    actions: tuple[str, ...]
    resources: tuple[str, ...]
    condition: Condition | None = None


def allow(service: str, names: str, *resources: str, condition: Condition | None = None) -> Grant:
    """`names` are the service's actions, with spaces between them."""
    return Grant(tuple(f"{service}:{name}" for name in names.split()), resources, condition)


def documents(grants: Iterable[Grant]) -> list[Json]:
    packed: list[list[Json]] = []
    for statement in (part for whole in _statements(grants) for part in _split(whole)):
        if (home := next((each for each in packed if _fits([*each, statement])), None)) is None:
            packed.append(home := [])
        home.append(statement)
    return [_document(statements) for statements in packed]


def _statements(grants: Iterable[Grant]) -> list[Json]:
    """Actions share a statement only if they have the same reach, so merging never widens one."""
    reach: dict[tuple[str, Condition | None], set[str]] = defaultdict(set)
    for grant in grants:
        for action in grant.actions:
            reach[action, grant.condition].update(grant.resources)
    groups: dict[tuple[str, tuple[str, ...], Condition | None], list[str]] = defaultdict(list)
    for (action, condition), resources in reach.items():
        if resources:
            groups[action.partition(":")[0], _widest(resources), condition].append(action)
    statements = [
        {"Effect": "Allow", "Action": sorted(actions), "Resource": list(resources)}
        | ({"Condition": {condition[0]: {condition[1]: condition[2]}}} if condition else {})
        for (_, resources, condition), actions in groups.items()
    ]
    return sorted(statements, key=json.dumps)


def _widest(resources: set[str]) -> tuple[str, ...]:
    """Drops what another pattern's final `*` already covers."""
    stems = {each: each[:-1] for each in resources if each.endswith("*")}
    covered = {each for each in resources for wide, stem in stems.items() if each != wide and each.startswith(stem)}
    return tuple(sorted(resources - covered))


def _split(statement: Json) -> Iterator[Json]:
    if _fits([statement]):
        yield statement
        return
    key = "Resource" if len(statement["Resource"]) > 1 else "Action"
    middle = len(statement[key]) // 2
    yield from _split(statement | {key: statement[key][:middle]})
    yield from _split(statement | {key: statement[key][middle:]})


def _fits(statements: list[Json]) -> bool:
    return len(json.dumps(_document(statements), separators=(",", ":"))) <= MAX_CHARACTERS


def _document(statements: list[Json]) -> Json:
    return {"Version": "2012-10-17", "Statement": statements}

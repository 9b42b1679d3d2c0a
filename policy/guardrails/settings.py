"""One rule's part of `--policy-pack-config`: its options and its exemptions."""

import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from .resources import Resource
from .rule import Options, Rule

_EXEMPTIONS = {
    "description": "Resources that this rule passes over.",
    "type": "array",
    "default": [],
    "items": {
        "type": "object",
        "required": ["resource", "reason"],
        "additionalProperties": False,
        "properties": {
            "resource": {
                "description": "A resource's name, or its URN if the pattern has `::`. `*` stands for any text.",
                "type": "string",
                "minLength": 1,
            },
            "reason": {"type": "string", "pattern": r"\S"},
            "expires": {"description": "The last day on which it applies, in UTC.", "type": "string", "format": "date"},
        },
    },
}


@dataclass(frozen=True)
class Exemption:
    pattern: str
    expires: date | None

    def covers(self, resource: Resource) -> bool:
        # A URN holds the stack's name, so `*prod*` must not be tried against it.
        subject = resource.urn if "::" in self.pattern else resource.name
        return re.fullmatch(".*".join(map(re.escape, self.pattern.split("*"))), subject, re.DOTALL) is not None

    def applies_on(self, today: date) -> bool:
        return self.expires is None or today <= self.expires


@dataclass(frozen=True)
class Settings:
    options: Options
    exemptions: list[Exemption]
    faults: list[str]


def schema_of(rule: Rule[Any, Any]) -> dict[str, dict[str, Any]]:
    return {**rule.options, "exemptions": _EXEMPTIONS}


def read_settings(rule: Rule[Any, Any], config: Mapping[str, Any]) -> Settings:
    """The engine has already held `config` to the schema, but it lets unknown keys through."""
    schema = schema_of(rule)
    options = {key: config.get(key, option["default"]) for key, option in schema.items()}
    exemptions = [
        Exemption(entry["resource"], date.fromisoformat(entry["expires"]) if "expires" in entry else None)
        for entry in options.pop("exemptions")
    ]
    return Settings(options, exemptions, [*_unknown_keys(config, list(schema)), *rule.find_option_faults(options)])


def _unknown_keys(config: Mapping[str, Any], known: list[str]) -> Iterator[str]:
    for key in sorted(config.keys() - known):
        close = difflib.get_close_matches(key, [*known, "enforcementLevel"], n=1)
        yield f"{key}: unknown key. " + (f"Did you mean {close[0]}?" if close else f"It takes {', '.join(known)}.")

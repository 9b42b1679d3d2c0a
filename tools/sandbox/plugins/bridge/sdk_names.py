"""Works out Pulumi's names from its Python SDK, since the table that maps them is inside the real plugin.

Importing an SDK takes seconds, so this runs only when the catalog lacks a type.
"""

import collections.abc
import difflib
import importlib
import keyword
import re
import typing
from typing import Any

from pulumi import _types

from .. import PluginError
from ..environment import package_directory
from .shapes import Shape

# Renamings that follow no rule.
_TYPES = {
    "aws:ec2/getDedicatedHost:getDedicatedHost": "aws_ec2_host",
    "aws:directconnect/hostedTransitVirtualInterfaceAcceptor:HostedTransitVirtualInterfaceAcceptor": (
        "aws_dx_hosted_transit_virtual_interface_accepter"
    ),
}
_FIELDS = {
    "api_id": "restApi",
    "filename": "code",
    "kinesis": "kineses",
    "partition_index": "partitionIndices",
    "routing_rules": "routingRuleDetails",
}
# How much of two sets of fields must agree before they are taken for one type, with and without a name in common.
_ALIKE_WITH_NAME, _ALIKE_WITHOUT_NAME = 0.6, 0.8


def sdk_class(token: str) -> type:
    """The class whose properties are those of a resource, of a function's result, or of a provider's settings."""
    package, module, name = token.split(":")
    module = module.partition("/")[0]
    if module == "providers":
        package, module, name = name, "index", "ProviderArgs"
    elif name.startswith("get"):
        name = f"G{name[1:]}Result"
    submodule = "" if module == "index" else f".{module}_" if keyword.iskeyword(module) else f".{module}"
    try:
        return typing.cast(type, getattr(importlib.import_module(f"pulumi_{package}{submodule}"), name))
    except (ImportError, AttributeError) as error:
        raise PluginError(f"The installed pulumi-{package} has no {token}.") from error


def _squash(name: str) -> str:
    return name.replace("_", "").lower()


def _stem(name: str) -> str:
    """The same for both spellings of a name, singular or plural."""
    return re.sub(r"(ies|ie|y|e?s|e)+$", "", _squash(name))


def _properties(hint: Any) -> dict[str, Any]:
    is_generated = isinstance(hint, type) and hint.__module__.startswith("pulumi_")
    return _types._types_from_py_properties(hint) if is_generated else {}


def terraform_name(token: str, candidates: dict[str, list[str]]) -> str | None:
    """Picks a token's Terraform type from all of them, given with their fields.

    Most names follow from the token. The others (`rds.Instance` is `aws_db_instance`) are known by their fields.
    """
    package, module, name = token.split(":")
    module, name = module.partition("/")[0].replace("index", ""), _squash(name.removeprefix("get"))
    for candidate in candidates:
        if _squash(candidate) in (package + module + name, module + name) or candidate == _TYPES.get(token):
            return candidate

    # Nearly every type has these, so they say nothing.
    common = {_stem(field) for field in ("id", "region", "timeouts", "tags", "tags_all")}
    wanted = {_stem(field) for field in _properties(sdk_class(token))} - common
    scores = {}
    for candidate, fields in candidates.items():
        offered = {_stem(field) for field in fields} - common
        alike = len(wanted & offered) / len(wanted | offered) if wanted or offered else 1
        squashed = _squash(candidate).removeprefix(package)
        needed = _ALIKE_WITH_NAME if squashed.endswith(name) else _ALIKE_WITHOUT_NAME
        if alike >= needed and not _belongs_elsewhere(candidate, module):
            scores[candidate] = alike + difflib.SequenceMatcher(None, squashed, module + name).ratio()
    return max(scores, key=scores.__getitem__, default=None)


def _belongs_elsewhere(terraform_type: str, module: str) -> bool:
    """Keeps a resource that is newer than the provider from being taken for another service's look-alike."""
    package, _, rest = terraform_type.partition("_")
    service, _, name = rest.partition("_")
    return service != module and (package_directory(f"pulumi_{package}") / service / f"{name}.py").exists()


def name_fields(shape: Shape, hint: Any) -> None:
    """Gives every field within `shape` its Pulumi name. `hint` is the SDK's type for it, if it has one."""
    hint = _types.unwrap_type(hint) if hint else None
    if shape.kind == "object":
        properties = _properties(hint)
        names = _pair(list(shape.fields), list(properties))
        for key, field in shape.fields.items():
            field.in_sdk = key in names
            field.name = names.get(key) or re.sub(r"_(.)", lambda match: match[1].upper(), key)
            name_fields(field, properties.get(field.name) if field.in_sdk else None)
    elif shape.items:
        is_collection = typing.get_origin(hint) in (collections.abc.Sequence, collections.abc.Mapping, list, dict)
        shape.single = shape.is_sequence and hint is not None and not is_collection
        name_fields(shape.items, typing.get_args(hint)[-1] if is_collection else hint)
    else:
        shape.sdk_bool = shape.kind == "string" and hint is bool


def _pair(fields: list[str], properties: list[str]) -> dict[str, str]:
    """Pairs Terraform's fields with Pulumi's properties, by the surest rule first."""
    rules: list[typing.Callable[[str, str], bool]] = [
        lambda field, name: _FIELDS.get(field) == name,
        lambda field, name: _squash(field) == _squash(name),
        lambda field, name: _stem(field) == _stem(name),
        # Pulumi drops a word from some: `rest_api_id` is `restApi`, and `alarm_name` is `name`.
        lambda field, name: _squash(name) in (_squash(field.rpartition("_")[0]), _squash(field.partition("_")[2])),
    ]
    pairs: dict[str, str] = {}
    for rule in rules:
        for field in fields:
            if field not in pairs and (name := next((each for each in properties if rule(field, each)), None)):
                pairs[field] = name
                properties.remove(name)
    return pairs

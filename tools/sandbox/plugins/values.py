"""Pulumi's property values as plain Python: JSON, with marks for what is unknown or secret."""

import hashlib
from typing import Any, NamedTuple

from google.protobuf.struct_pb2 import Struct, Value

from . import PluginError

Properties = dict[str, Any]

UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"
# A mapping with this key is no mapping, but the special value that the key's value names.
SIGNATURE = "4dabf18193072939515e22adb298388d"
SECRET = "1b47061264138c4ac30d75fd1eb44270"
ASSET = "c44067f5952c0a294b673a41bacd8c17"
ARCHIVE = "0def7320c3a5731c473e5ecbe6d01bc7"
RESOURCE = "5cf8f73096256a8f31e491e813e4eb8e"
OUTPUT = "d0e6a833031e9bbcd3f4e8bde6ca49a4"


class Urn(NamedTuple):
    token: str
    name: str

    @classmethod
    def parse(cls, urn: str) -> "Urn":
        _, _, types, name = urn.split("::", 3)
        return cls(types.rpartition("$")[2], name)


def from_struct(struct: Struct) -> Properties:
    return {key: _from_value(value) for key, value in struct.fields.items()}


def _from_value(value: Value) -> Any:
    match value.WhichOneof("kind"):
        case "string_value":
            return value.string_value
        case "struct_value":
            return from_struct(value.struct_value)
        case "list_value":
            return [_from_value(item) for item in value.list_value.values]
        case "bool_value":
            return value.bool_value
        case "number_value":
            return int(value.number_value) if value.number_value.is_integer() else value.number_value
    return None


def to_struct(properties: Properties) -> Struct:
    struct = Struct()
    struct.update(properties)
    return struct


def signature(value: Any) -> str | None:
    return value.get(SIGNATURE) if isinstance(value, dict) else None


def secret(value: Any) -> Properties:
    return {SIGNATURE: SECRET, "value": value}


def reveal(value: Any) -> Any:
    if signature(value) == SECRET:
        return reveal(value.get("value"))
    if isinstance(value, dict):
        return {key: reveal(item) for key, item in value.items()}
    return [reveal(item) for item in value] if isinstance(value, list) else value


def _has_secret(value: Any) -> bool:
    if isinstance(value, dict):
        return signature(value) == SECRET or any(map(_has_secret, value.values()))
    return isinstance(value, list) and any(map(_has_secret, value))


def conceal_like(value: Any, model: Any) -> Any:
    """Marks as secret each part of `value` whose counterpart in `model` is secret."""
    if not _has_secret(model) or signature(value) == SECRET:
        return value
    if isinstance(value, dict) and isinstance(model, dict) and not signature(model):
        return {key: conceal_like(item, model.get(key)) for key, item in value.items()}
    return secret(value)


def has_unknown(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(has_unknown, value.values()))
    return any(map(has_unknown, value)) if isinstance(value, list) else value == UNKNOWN


def unique_name(prefix: str, seed: bytes, digits: int, limit: int) -> str:
    """An auto-name. The engine's seed makes it differ from that of the resource it replaces."""
    if len(prefix) + digits > limit:
        raise PluginError(f"name '{prefix}' plus {digits} random chars is longer than maximum length {limit}")
    return prefix + hashlib.sha256(seed).hexdigest()[:digits]

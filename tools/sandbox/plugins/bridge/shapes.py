"""The type of a value as Terraform describes it, with the names that Pulumi gives to its parts."""

import json
from dataclasses import dataclass, field
from typing import Any

_NESTING = {2: "list", 3: "set", 4: "map"}


@dataclass
class Shape:
    kind: str
    """string, number, bool, dynamic, list, set, map or object."""
    fields: dict[str, "Shape"] = field(default_factory=dict)
    """An object's fields, by Terraform's names."""
    items: "Shape | None" = None
    settable: bool = False
    computed: bool = False
    sensitive: bool = False
    deprecated: bool = False
    block: bool = False
    """Written as nested blocks, of which there may be none but never null."""

    name: str = ""
    """Pulumi's name for this field."""
    in_sdk: bool = False
    single: bool = False
    """Pulumi has one value where Terraform has a list of at most one."""
    sdk_bool: bool = False
    """Pulumi has a boolean where Terraform has text."""

    @property
    def element(self) -> "Shape":
        assert self.items, f"a {self.kind} has no elements"
        return self.items

    @property
    def is_sequence(self) -> bool:
        return self.kind in ("list", "set")


@dataclass
class TerraformType:
    """A resource type, a data source or the provider's own settings."""

    name: str
    shape: Shape


def from_block(block: Any) -> Shape:
    fields = {}
    for attribute in block.attributes:
        shape = fields[attribute.name] = _from_type(json.loads(attribute.type))
        shape.settable = attribute.required or attribute.optional
        shape.computed, shape.sensitive, shape.deprecated = (
            attribute.computed,
            attribute.sensitive,
            attribute.deprecated,
        )
    for nested in block.block_types:
        inner = from_block(nested.block)
        shape = Shape(_NESTING[nested.nesting], items=inner) if nested.nesting in _NESTING else inner
        shape.block = shape.settable = True
        fields[nested.type_name] = shape
    return Shape("object", fields)


def _from_type(described: Any) -> Shape:
    if isinstance(described, str):
        return Shape(described)
    kind, inner = described[:2]
    if kind == "object":
        return Shape(kind, {name: _from_type(each) for name, each in inner.items()})
    return Shape(kind, items=_from_type(inner))

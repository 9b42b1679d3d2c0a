"""Which AWS types take tags, according to the installed pulumi-aws.

Importing a service's module takes seconds, so this reads the one source file that defines a type.
"""

import keyword
from functools import cache
from importlib.util import find_spec
from pathlib import Path


@cache
def takes_tags(type_token: str) -> bool | None:
    """None if the SDK lacks the type, or is not installed."""
    module, _, class_name = type_token.removeprefix("aws:").partition(":")
    path = _sources(module.partition("/")[0]).get(class_name.lower())
    if path is None:
        return None
    # `tags` alone proves nothing: on a few types it selects other resources. Real tags come with `tags_all`.
    return b"def tags_all(" in path.read_bytes()


@cache
def _sources(service: str) -> dict[str, Path]:
    sdk = find_spec("pulumi_aws")
    if sdk is None or sdk.origin is None:
        return {}
    folder = Path(sdk.origin).parent / (f"{service}_" if keyword.iskeyword(service) else service)
    return {path.stem.replace("_", ""): path for path in folder.glob("*.py")}

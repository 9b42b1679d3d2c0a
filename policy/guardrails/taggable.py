"""Which AWS types take tags, according to the installed pulumi-aws.

Importing a service's module takes seconds, so this reads the one source file that defines a type.
"""

import keyword
from functools import cache
from importlib.util import find_spec
from pathlib import Path


@cache
def takes_tags(type_token: str) -> bool | None:
    """None if the SDK lacks the type."""
    module, _, class_name = type_token.removeprefix("aws:").partition(":")
    path = _sources(module.partition("/")[0]).get(class_name.replace("_", "").lower())
    if path is None:
        return None
    # `tags` alone proves nothing: on a few types it selects other resources. Real tags come with `tags_all`.
    return b"def tags_all(" in path.read_bytes()


def sdk_folder() -> Path:
    sdk = find_spec("pulumi_aws")
    if sdk is None or sdk.origin is None:
        raise SystemExit("The policy pack needs pulumi-aws. Run `pip install -r requirements.txt` in its folder.")
    return Path(sdk.origin).parent


@cache
def _sources(service: str) -> dict[str, Path]:
    folder = sdk_folder() / (f"{service}_" if keyword.iskeyword(service) else service)
    return {path.stem.replace("_", ""): path for path in folder.glob("*.py")}

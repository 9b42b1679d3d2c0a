"""Keeps the sandbox's passphrase out of the user's stack files."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

# `pulumi stack init` writes its own salt, and drops the lines of any other secrets provider.
_SECRETS_SETTING = re.compile(rb"^(?:encryptionsalt|secretsprovider|encryptedkey):.*\n?(?:[ \t].*\n?)*", re.MULTILINE)
_BOM = b"\xef\xbb\xbf"


def project_file(start: Path) -> Path | None:
    """The file that Pulumi takes for the project when it runs in this folder."""
    candidates = (folder / f"Pulumi.{kind}" for folder in (start, *start.parents) for kind in ("json", "yaml", "yml"))
    return next(filter(Path.is_file, candidates), None)


@contextmanager
def secrets_settings_restored(start: Path) -> Iterator[None]:
    """Afterwards each stack file has the secrets settings that it had before. Other edits stay."""
    before = {path: path.read_bytes() for path in _stack_files(start)}
    try:
        yield
    finally:
        for path in _stack_files(start):
            _restore(path, before.get(path))


def _stack_files(start: Path) -> list[Path]:
    project = project_file(start)
    if project is None:
        return []
    settings = _parse(project.read_bytes())
    folder = settings.get("stackConfigDir") if isinstance(settings, dict) else None
    return sorted((project.parent / str(folder or ".")).glob("Pulumi.*.y*ml"))


def _restore(path: Path, original: bytes | None) -> None:
    current = path.read_bytes()
    if current == original:
        return
    rest = _SECRETS_SETTING.sub(b"", current.removeprefix(_BOM))
    earlier = (original or b"").removeprefix(_BOM)
    if _parse(rest) != _parse(_SECRETS_SETTING.sub(b"", earlier)):
        path.write_bytes(b"".join(line.rstrip(b"\n") + b"\n" for line in _SECRETS_SETTING.findall(earlier)) + rest)
    elif original is None:
        path.unlink()  # it held nothing but the salt
    else:
        path.write_bytes(original)  # Pulumi also reformats the file


def _parse(text: bytes) -> object:
    try:
        return yaml.safe_load(text) or {}
    except yaml.YAMLError:
        return text

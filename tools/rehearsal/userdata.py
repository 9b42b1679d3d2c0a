"""Reads a node's user data."""

import base64
import gzip
import re


def decode(user_data: str) -> str:
    """A launch template's user data is base64, perhaps of gzip; a node class's is plain text."""
    try:
        raw = base64.b64decode(user_data, validate=True)
        return (gzip.decompress(raw) if raw.startswith(b"\x1f\x8b") else raw).decode()
    except (ValueError, OSError, EOFError):
        return user_data


def flox_version(text: str) -> str | None:
    """The Flox that this installs: a version, `unpinned`, or None for none."""
    if "containerd-shim-flox" not in text:
        return None
    pinned = re.search(r"flox-(\d+\.\d+\.\d+[\w+-]*)\.\S*rpm", text)
    return pinned[1] if pinned else "unpinned"

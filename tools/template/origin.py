"""Where this package was installed from, as a requirement. Its name alone would fetch a stranger's package."""

import importlib.metadata
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

NAME = "eks-platform"
EXTRA = "[sandbox]"

# pip fills these in from the environment, so they give nothing away.
_VARIABLES = re.compile(r"\$\{[\w-]+\}(:\$\{[\w-]+\})?")


@dataclass(frozen=True)
class Origin:
    requirement: str
    caveat: str | None = None


def installed_origin() -> Origin:
    # A checkout on the path has metadata of its own, with no record of an install.
    records = (each.read_text("direct_url.json") for each in importlib.metadata.distributions(name=NAME))
    record = next(filter(None, records), None)
    return origin_from(json.loads(record) if record else None)


def origin_from(record: Mapping[str, Any] | None) -> Origin:
    """Reads the installer's direct_url.json (PEP 610)."""
    if record is None:
        return Origin(
            f"# {NAME}{EXTRA} @ git+https://HOST/PATH@COMMIT",
            f"the installer kept no record of where {NAME} came from. Complete the line in requirements.txt.",
        )
    url, had_secrets = _without_secrets(record["url"])
    url = url.replace(" ", "%20")  # pip records a repository's path unescaped, and a space ends a requirement's URL
    caveat = None
    if had_secrets:
        caveat = "requirements.txt leaves out the credentials in the package's URL. Give them to pip some other way."
    elif url.startswith("file:"):
        caveat = "requirements.txt points at a path on this machine. To share the project, use a URL that others reach."

    if record.get("dir_info", {}).get("editable"):
        return Origin(f"-e {url}{EXTRA}", caveat)
    if vcs := record.get("vcs_info"):
        # The pip that comes with Python 3.11 refuses a repository's URL that has no host.
        url = f"{vcs['vcs']}+{url.replace('file:///', 'file://localhost/')}@{vcs['commit_id']}"
    options = {
        "sha256": record.get("archive_info", {}).get("hashes", {}).get("sha256"),
        "subdirectory": record.get("subdirectory"),
    }
    fragment = "&".join(f"{key}={value}" for key, value in options.items() if value)
    return Origin(f"{NAME}{EXTRA} @ {url}{'#' if fragment else ''}{fragment}", caveat)


def _without_secrets(url: str) -> tuple[str, bool]:
    """Installers should strip credentials, but not all do, and none strips the query of a signed URL."""
    parts = urlsplit(url)
    login, _, host = parts.netloc.rpartition("@")
    kept = login if _VARIABLES.fullmatch(login) else login.partition(":")[0] if parts.scheme == "ssh" else ""
    return f"{parts.scheme}://{kept}{'@' if kept else ''}{host}{parts.path}", kept != login or bool(parts.query)

"""Kubeconfig files, and the bearer tokens that `aws eks get-token` hands out."""

import base64
import json
import os
from pathlib import Path
from typing import Any

_TOKEN_PREFIX = "k8s-aws-v1."
_SECTIONS = {"clusters": "cluster", "users": "user", "contexts": "context"}


def make_token(cluster: str, access_key: str, role_arn: str | None) -> str:
    # Each token differs: an API server remembers whose a token is, and the key may since stand for another caller.
    claims = [cluster, access_key, role_arn, os.urandom(8).hex()]
    return _TOKEN_PREFIX + base64.urlsafe_b64encode(json.dumps(claims).encode()).decode()


def read_token(token: str) -> tuple[str, str, str | None]:
    """The cluster, access key and role of a token. Raises ValueError for anything else."""
    cluster, access_key, role_arn, _ = json.loads(base64.urlsafe_b64decode(token.removeprefix(_TOKEN_PREFIX)))
    return cluster, access_key, role_arn


def iam_user(cluster: str, region: str, role_arn: str | None = None) -> dict[str, Any]:
    arguments = ["--region", region, "eks", "get-token", "--cluster-name", cluster]
    if role_arn:
        arguments += ["--role-arn", role_arn]
    return {"exec": {"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "aws", "args": arguments}}


def add_context(path: Path, name: str, cluster: dict[str, str], user: dict[str, Any]) -> None:
    """Adds a context to a kubeconfig, which need not exist, and makes it the current one."""
    config = _without(path, name)
    entries = {"cluster": cluster, "user": user, "context": {"cluster": name, "user": name}}
    for section, key in _SECTIONS.items():
        config[section].append({"name": name, key: entries[key]})
    _write(path, config | {"current-context": name})


def remove_context(path: Path, name: str) -> None:
    config = _without(path, name)
    if config.get("current-context") == name:
        config["current-context"] = config["contexts"][-1]["name"] if config["contexts"] else ""
    _write(path, config)


def _without(path: Path, name: str) -> dict[str, Any]:
    import yaml  # not at the top: `get-token` runs often and does not need it

    config = (yaml.safe_load(path.read_text()) if path.exists() else None) or {"apiVersion": "v1", "kind": "Config"}
    return config | {
        section: [entry for entry in config.get(section) or [] if entry["name"] != name] for section in _SECTIONS
    }


def _write(path: Path, config: dict[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)
    path.write_text(json.dumps(config, indent=2))

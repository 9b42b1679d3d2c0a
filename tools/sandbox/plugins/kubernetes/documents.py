"""Reads YAML as Kubernetes does."""

import json
from typing import Any

from .. import PluginError
from ..values import Properties


def parse(text: str, source: str) -> list[Any]:
    try:
        return [json.loads(text)]
    except ValueError:
        import yaml  # slow to import, and most kubeconfigs are JSON

    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    for text_after_all in ("timestamp", "value"):
        loader.add_constructor(f"tag:yaml.org,2002:{text_after_all}", loader.construct_scalar)
    try:
        return [document for document in yaml.load_all(text, loader) if document is not None]
    except yaml.YAMLError as error:
        raise PluginError(f"{source} is not valid YAML: {error}") from error


def objects(text: str, source: str) -> list[Properties]:
    """The Kubernetes objects in a manifest, with lists unpacked."""
    found: list[Properties] = []
    for document in parse(text, source):
        if not isinstance(document, dict) or not document.get("kind") or not document.get("apiVersion"):
            raise PluginError(f"{source} holds a document with no apiVersion or no kind.")
        found += document["items"] if document["kind"].endswith("List") and "items" in document else [document]
    return found

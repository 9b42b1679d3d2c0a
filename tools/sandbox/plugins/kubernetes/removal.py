"""Deletes objects from a cluster that lacks some of the controllers that would let go of them."""

from .. import PluginError
from ..values import Properties
from .api import Api, wait_until

_PATIENCE_SECONDS = 120
_FINALIZERS_OF_ABSENT_CONTROLLERS = ("kubernetes.io/pvc-protection", "kubernetes.io/pv-protection")


def remove(api: Api, body: Properties, seconds: float = 0) -> None:
    """Returns once the object is gone. It may be gone already."""
    path = api.path_of(body)
    if not path or not api.find(path, "DELETE", propagationPolicy="Background", gracePeriodSeconds="0"):
        return

    def is_gone() -> bool:
        live = api.find(path)
        if live and body["kind"] == "Namespace":
            for claim in api.request("GET", f"{path}/persistentvolumeclaims")["items"]:
                _release(api, f"{path}/persistentvolumeclaims/{claim['metadata']['name']}", claim)
        elif live:
            _release(api, path, live)
        return live is None

    if not wait_until(is_gone, min(seconds or _PATIENCE_SECONDS, _PATIENCE_SECONDS)):
        finalizers = ", ".join((api.find(path) or body)["metadata"].get("finalizers", ()))
        raise PluginError(
            f"{body['kind']} {body['metadata']['name']} is still there after its deletion"
            + (f", held by the finalizers {finalizers}." if finalizers else ".")
        )


def _release(api: Api, path: str, live: Properties) -> None:
    held_by = live["metadata"].get("finalizers", [])
    remaining = [each for each in held_by if each not in _FINALIZERS_OF_ABSENT_CONTROLLERS]
    if remaining != held_by:
        api.find(path, "PUT", live | {"metadata": live["metadata"] | {"finalizers": remaining}})

"""Puts stand-in nodes and trial pods before a cluster's scheduler, and takes them away again."""

import itertools
import json
import re
import time
import uuid
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self, TypeVar

from kubernetes import config
from kubernetes.client import ApiException, AppsV1Api, Configuration, CoreV1Api, NodeV1Api
from kubernetes.client.api_client import ApiClient

from ...sandbox.nodes import node_object
from ..graph import dig
from ..report import Placement
from .nodes import StandIn
from .workloads import Json, Workload

T = TypeVar("T")

_PATIENCE_SECONDS = 120
_HOSTNAME = "kubernetes.io/hostname"
# A pod that fits a node that is already running goes there, as it would in life.
_NOT_LAUNCHED = {"key": "not-launched-yet", "effect": "PreferNoSchedule"}
_PLACING = ("nodeSelector", "tolerations", "affinity", "topologySpreadConstraints", "runtimeClassName", "hostNetwork")


class SchedulerError(Exception):
    pass


class Scheduler:
    def __init__(self, kubeconfig: Path, region: str) -> None:
        self._region = region
        settings = Configuration()
        config.load_kube_config(str(kubeconfig), client_configuration=settings, persist_config=False)  # type: ignore[no-untyped-call]
        settings.proxy = None  # the client would take the user's, even for loopback
        self._client = ApiClient(settings)
        self._core = CoreV1Api(self._client)
        self._namespace = f"rehearsal-{uuid.uuid4().hex[:8]}"
        self._serial = itertools.count()
        self._undo = ExitStack()
        self.owners: dict[str, str] = {}
        """What each node belongs to, by its name."""

    def __enter__(self) -> Self:
        self._undo.enter_context(self._client)
        _call(self._core.create_namespace, {"metadata": {"name": self._namespace}})
        self._undo.callback(_call, self._core.delete_namespace, self._namespace)
        self._undo.callback(_call, self._core.delete_collection_namespaced_pod, self._namespace, grace_period_seconds=0)
        _call(self._core.create_namespaced_service_account, self._namespace, {"metadata": {"name": "trial"}})
        return self

    def __exit__(self, *_: object) -> None:
        self._undo.close()

    def nodes(self) -> list[Json]:
        return _items(self._core.list_node)

    def runtime_classes(self) -> list[str]:
        return [each["metadata"]["name"] for each in _items(NodeV1Api(self._client).list_runtime_class)]

    def workload_objects(self) -> list[Json]:
        apps = AppsV1Api(self._client)
        return _items(apps.list_deployment_for_all_namespaces) + _items(apps.list_stateful_set_for_all_namespaces)

    def add_nodes(self, stand_ins: Iterable[StandIn], running: bool) -> None:
        names = [self._add_node(stand_in, running) for stand_in in stand_ins]
        if names:
            self._await_node(names[-1])

    def place(self, workload: Workload, replicas: int) -> Placement:
        """Its own pods' places if they all have one, and otherwise those of trial pods made like them."""
        if (hosts := self._hosts_of_own_pods(workload)) is not None:
            return Placement(workload.name, workload.replicas, hosts)
        try:
            names = [self._create_pod(workload.spec, dict(workload.labels)) for _ in range(replicas)]
        except ApiException as error:
            return Placement(workload.name, workload.replicas, (), json.loads(str(error.body))["message"])
        pods = _wait(lambda: self._once_judged(names), f"a verdict on {workload.name}")
        refusals = [_refusal(pod) for pod in pods if "nodeName" not in pod["spec"]]
        problem = f"{len(refusals)} of {replicas} pods fit nowhere: {refusals[0]}" if refusals else None
        return Placement(workload.name, workload.replicas, self._hosts(pods), problem)

    def _add_node(self, stand_in: StandIn, running: bool) -> str:
        name = f"{self._namespace}-{next(self._serial)}"
        taints = [*stand_in.taints, *([] if running else [_NOT_LAUNCHED])]
        node = node_object(name, stand_in.instance_type, self._region, stand_in.zone, stand_in.labels, taints)
        _call(self._core.create_node, node)
        self._undo.callback(_call, self._core.delete_node, name)
        self.owners[name] = stand_in.owner
        return name

    def _await_node(self, name: str) -> None:
        """The scheduler learns of nodes in order. Once it binds a pod to the last, "no node fits" is final."""
        taints = dig(_call(self._core.read_node, name), "spec", "taints", default=[])
        tolerations = [{"key": taint["key"], "operator": "Exists"} for taint in taints]
        spec = {"nodeSelector": {_HOSTNAME: name}, "tolerations": tolerations, "containers": [{}]}
        pod = self._create_pod(spec, {})
        _wait(
            lambda: dig(_call(self._core.read_namespaced_pod, pod, self._namespace), "spec", "nodeName"), "a new node"
        )

    def _create_pod(self, spec: Json, labels: dict[str, str]) -> str:
        name = f"trial-{next(self._serial)}"
        # Volumes, priority and the service account stay behind: they name things that this namespace lacks.
        trial = {key: spec[key] for key in _PLACING if key in spec} | {"serviceAccountName": "trial"}
        for kind in ("containers", "initContainers"):
            trial[kind] = [
                {"name": f"{kind.lower()}-{index}", "image": "never-pulled"}
                | {key: container[key] for key in ("resources", "ports", "restartPolicy") if key in container}
                for index, container in enumerate(spec.get(kind, ()))
            ]
        body = {"metadata": {"name": name, "labels": labels}, "spec": trial}
        _call(self._core.create_namespaced_pod, self._namespace, body)
        return name

    def _once_judged(self, names: list[str]) -> list[Json] | None:
        pods = [
            pod for pod in _items(self._core.list_namespaced_pod, self._namespace) if pod["metadata"]["name"] in names
        ]
        return pods if all("nodeName" in pod["spec"] or _refusal(pod) for pod in pods) else None

    def _hosts_of_own_pods(self, workload: Workload) -> tuple[str, ...] | None:
        labels = dig(workload.selector, "matchLabels")
        if not labels:
            return None
        selector = ",".join(f"{key}={value}" for key, value in labels.items())
        pods = _items(self._core.list_namespaced_pod, workload.namespace, label_selector=selector)
        # After a change, pods of the old template stay: with no kubelet, a rollout never ends.
        placed = all(pod["spec"].get("nodeName") in self.owners for pod in pods)
        revisions = {dig(pod, "metadata", "labels", "pod-template-hash") for pod in pods}
        return self._hosts(pods) if placed and len(pods) == workload.replicas and len(revisions) == 1 else None

    def _hosts(self, pods: list[Json]) -> tuple[str, ...]:
        names = {pod["spec"]["nodeName"] for pod in pods if "nodeName" in pod["spec"]}
        return tuple(sorted({self.owners.get(name, name) for name in names}))


def _call(method: Callable[..., Any], *arguments: Any, **options: Any) -> Json:
    """The answer as the API server wrote it, which is the shape that charts and programs use too."""
    response = method(*arguments, **options, _preload_content=False, _request_timeout=_PATIENCE_SECONDS)
    return dict(json.loads(response.data))


def _items(method: Callable[..., Any], *arguments: Any, **options: Any) -> list[Json]:
    return list(_call(method, *arguments, **options)["items"])


def _refusal(pod: Json) -> str | None:
    for condition in dig(pod, "status", "conditions", default=[]):
        if condition["type"] == "PodScheduled" and condition.get("reason") == "Unschedulable":
            return re.split(r" (?:preemption:|no new claims)", condition["message"])[0]
    return None


def _wait(attempt: Callable[[], T | None], what: str) -> T:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while (result := attempt()) is None:
        if time.monotonic() > deadline:
            raise SchedulerError(f"Waited {_PATIENCE_SECONDS} s for the scheduler to give {what}.")
        time.sleep(0.1)
    return result

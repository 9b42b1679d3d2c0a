"""The four checks. Each is looked at again and again, without blocking, until it has a verdict."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum

from . import workloads
from .api import Api, Json
from .explain import explain, whereabouts

NODES_SHOWN = 10


class State(Enum):
    PASSED = "ok"
    FAILED = "FAILED"
    SKIPPED = "skipped"
    WAITING = "waiting"


@dataclass(frozen=True)
class Finding:
    state: State
    summary: str


class Check(ABC):
    name: str

    def __init__(self, api: Api, namespace: str, images: workloads.Images) -> None:
        self.api = api
        self.namespace = namespace
        self.images = images

    def skip_reason(self) -> str | None:
        return None

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def look(self) -> Finding: ...

    def explain(self) -> list[str]:
        # The pod that is furthest from running has the most to tell.
        pods = sorted(self._pods(), key=lambda pod: (_is_ready(pod), "nodeName" in pod["spec"]))
        return explain(self.api, self.namespace, pods)

    def _nodes(self) -> dict[str, Json]:
        return {node["metadata"]["name"]: node for node in self.api.items("/api/v1/nodes")}

    def _pods(self) -> list[Json]:
        selector = f"{workloads.CHECK_LABEL}={self.name}"
        return self.api.items(f"/api/v1/namespaces/{self.namespace}/pods", labelSelector=selector)


class NodesAreReady(Check):
    name = "nodes"

    def start(self) -> None:
        # Nodes that the other checks cause are theirs to judge.
        self._at_start = set(self._nodes())

    def look(self) -> Finding:
        nodes = self._judged()
        if not nodes:
            return Finding(State.WAITING, "the cluster has no nodes")
        ready = sum(_is_ready(node) for node in nodes.values())
        return Finding(State.PASSED if ready == len(nodes) else State.WAITING, f"{ready} of {len(nodes)} Ready")

    def explain(self) -> list[str]:
        unready = [(name, _ready_condition(node)) for name, node in self._judged().items() if not _is_ready(node)]
        return [f"{name}: {ready.get('message') or 'not Ready'}" for name, ready in unready[:NODES_SHOWN]]

    def _judged(self) -> dict[str, Json]:
        staying = {name: node for name, node in self._nodes().items() if "deletionTimestamp" not in node["metadata"]}
        return {name: node for name, node in staying.items() if name in self._at_start} or staying


class DnsAnswers(Check):
    name = "dns"

    def start(self) -> None:
        self.api.create(f"/api/v1/namespaces/{self.namespace}/pods", workloads.dns_pod(self.images))

    def look(self) -> Finding:
        if not (pods := self._pods()):
            return Finding(State.FAILED, "something deleted the pod")
        phase, node = pods[0]["status"]["phase"], pods[0]["spec"].get("nodeName")
        if phase == "Succeeded":
            return Finding(State.PASSED, f"{workloads.SERVICE_NAME} resolves on {node}")
        if phase == "Failed":
            return Finding(State.FAILED, f"the lookup of {workloads.SERVICE_NAME} failed on {node}")
        return Finding(State.WAITING, whereabouts(pods[0]))


class FloxPodRuns(Check):
    name = "flox"

    def skip_reason(self) -> str | None:
        found = self.api.get("/apis/node.k8s.io/v1/runtimeclasses/flox")
        return None if found else "the cluster has no RuntimeClass named flox"

    def start(self) -> None:
        self._was_ready = False
        self.api.create(f"/api/v1/namespaces/{self.namespace}/pods", workloads.flox_pod(self.images))

    def look(self) -> Finding:
        if not (pods := self._pods()):
            return Finding(State.FAILED, "something deleted the pod")
        phase, node = pods[0]["status"]["phase"], pods[0]["spec"].get("nodeName")
        # A command that fails at once is Ready for an instant, so one sighting is not enough.
        stayed_ready, self._was_ready = self._was_ready and _is_ready(pods[0]), _is_ready(pods[0])
        if stayed_ready or phase == "Succeeded":
            return Finding(State.PASSED, f"{self.images.flox_environment} runs on {node}")
        if phase == "Failed":
            return Finding(State.FAILED, f"{self.images.flox_environment} failed on {node}")
        return Finding(State.WAITING, whereabouts(pods[0]))


class ScaleUpAddsNode(Check):
    name = "scale-up"

    def skip_reason(self) -> str | None:
        pools = self.api.items("/apis/karpenter.sh/v1/nodepools")
        if pools or self.api.get("/apis/apps/v1/namespaces/kube-system/deployments/cluster-autoscaler"):
            return None
        return "the cluster has no Karpenter NodePool, and no cluster-autoscaler Deployment in kube-system"

    def start(self) -> None:
        self._deployments = f"/apis/apps/v1/namespaces/{self.namespace}/deployments"
        self._old_nodes = set(self._nodes())
        self._replicas = 1
        self.api.create(self._deployments, workloads.scale_up_deployment(self.images))

    def look(self) -> Finding:
        pods = self._pods()
        nodes = self._nodes()
        placed = {pod["spec"]["nodeName"]: pod for pod in pods if pod["spec"].get("nodeName")}
        for name in sorted(placed.keys() & nodes.keys() - self._old_nodes):
            if nodes[name]["metadata"].get("labels", {}).get("eks.amazonaws.com/compute-type") == "fargate":
                return Finding(State.FAILED, "a Fargate profile took the pods, so no autoscaler saw them")
            if _is_ready(placed[name]):
                return Finding(State.PASSED, f"{name} was added, and runs the pod that had no room")
            return Finding(State.WAITING, f"a node was added: {whereabouts(placed[name])}")
        if len(placed) >= self._replicas:
            self._grow(nodes, len(placed))
        if any(_is_unschedulable(pod) for pod in pods):
            return Finding(State.WAITING, "a pod has no room, and no node was added for it")
        return Finding(State.WAITING, "placing one pod on each node")

    def _grow(self, nodes: dict[str, Json], placed: int) -> None:
        """Small steps, because every replica too many costs a node."""
        untainted = sum(not node["spec"].get("taints") for node in nodes.values())
        replicas = self._replicas + max(1, (untainted - placed) // 10)
        self.api.patch(f"{self._deployments}/{self.name}", {"spec": {"replicas": replicas}})
        self._replicas, self._old_nodes = replicas, set(nodes)


CHECKS = (NodesAreReady, DnsAnswers, FloxPodRuns, ScaleUpAddsNode)


def _ready_condition(node_or_pod: Json) -> Json:
    return next((c for c in node_or_pod["status"].get("conditions", []) if c["type"] == "Ready"), {})


def _is_ready(node_or_pod: Json) -> bool:
    return _ready_condition(node_or_pod).get("status") == "True"


def _is_unschedulable(pod: Json) -> bool:
    return any(condition.get("reason") == "Unschedulable" for condition in pod["status"].get("conditions", []))

"""Node objects for a control plane on which nothing runs: enough for the real scheduler to decide as it would."""

import functools
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from moto.utilities.utils import load_resource

_TYPE_NAME = re.compile(r"[a-z]+\d+(?P<options>[a-z0-9-]*)\.(?P<size>medium|large|(?P<multiple>\d*)xlarge|metal\S*)")
# The share of each core that the EKS AMIs reserve for the kubelet, in millicores; further cores give 2.5 each.
_RESERVED_CPU = (60, 10, 5, 5)
_EVICTION_THRESHOLD_MIB = 100


@dataclass(frozen=True)
class InstanceType:
    architecture: str  # as Kubernetes spells it: amd64 or arm64
    cpus: int
    memory_mib: int
    max_pods: int
    nvidia_gpus: int = 0


def instance_type(name: str) -> InstanceType | None:
    """None if there is no such type. A well-formed family that moto's table lacks is estimated from its name."""
    if known := _instance_types().get(name):
        network = known["NetworkInfo"]
        gpus = known.get("GpuInfo", {}).get("Gpus", [])
        interfaces = network["NetworkCards"][0]["MaximumNetworkInterfaces"]
        return InstanceType(
            architecture="arm64" if "arm64" in known["ProcessorInfo"]["SupportedArchitectures"] else "amd64",
            cpus=known["VCpuInfo"]["DefaultVCpus"],
            memory_mib=known["MemoryInfo"]["SizeInMiB"],
            max_pods=interfaces * (network["Ipv4AddressesPerInterface"] - 1) + 2,
            nvidia_gpus=sum(gpu["Count"] for gpu in gpus if gpu["Manufacturer"] == "NVIDIA"),
        )
    family = name.partition(".")[0]
    parts = _TYPE_NAME.fullmatch(name)
    if not parts or any(other.startswith(f"{family}.") for other in _instance_types()):
        return None
    cpus = {"medium": 1, "large": 2}.get(parts["size"]) or 4 * int(parts["multiple"] or 1)
    is_arm = parts["options"].startswith("g") or family == "a1"
    return InstanceType("arm64" if is_arm else "amd64", cpus, cpus * 4096, max_pods=min(110, 14 * cpus))


def node_object(
    name: str,
    type_name: str,
    region: str,
    zone: str,
    labels: Mapping[str, str] | None = None,
    taints: Sequence[Mapping[str, str]] = (),
    max_pods: int | None = None,
    kubelet_version: str = "",
) -> dict[str, Any]:
    """A Ready node with the labels that every EC2 node has. Taints are spelt as in Kubernetes (`NoSchedule`)."""
    machine = instance_type(type_name)
    if machine is None:
        raise ValueError(f"{type_name} is not an EC2 instance type")
    pods = max_pods or machine.max_pods
    memory = machine.memory_mib * 95 // 100  # the hypervisor and the kernel take the rest
    reserved_cpu = sum(_RESERVED_CPU[: machine.cpus]) + max(0, machine.cpus - len(_RESERVED_CPU)) * 5 // 2
    reserved_memory = 255 + 11 * pods + _EVICTION_THRESHOLD_MIB
    common = {"pods": str(pods), "ephemeral-storage": "18Gi"}
    if machine.nvidia_gpus:
        common["nvidia.com/gpu"] = str(machine.nvidia_gpus)
    well_known = {
        "kubernetes.io/hostname": name,
        "kubernetes.io/os": "linux",
        "kubernetes.io/arch": machine.architecture,
        "node.kubernetes.io/instance-type": type_name,
        "topology.kubernetes.io/region": region,
        "topology.kubernetes.io/zone": zone,
    }
    return {
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {"name": name, "labels": {**well_known, **(labels or {})}},
        "spec": {"providerID": f"aws:///{zone}/{name}", "taints": [dict(taint) for taint in taints]},
        "status": {
            "capacity": common | {"cpu": str(machine.cpus), "memory": f"{memory}Mi"},
            "allocatable": common
            | {"cpu": f"{machine.cpus * 1000 - reserved_cpu}m", "memory": f"{max(0, memory - reserved_memory)}Mi"},
            "conditions": [{"type": "Ready", "status": "True", "reason": "KubeletReady"}],
            "nodeInfo": {"architecture": machine.architecture, "kubeletVersion": kubelet_version},
        },
    }


@functools.cache
def _instance_types() -> dict[str, Any]:
    table: dict[str, Any] = load_resource("ec2/resources/instance_types.json")
    return table

"""Pulumi components for an Amazon EKS platform. Their settings are the models in `config`."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .account import Account as Account
    from .addons.addon import Addon as Addon
    from .addons.ebs_csi import EbsCsi as EbsCsi
    from .addons.load_balancer_controller import LoadBalancerController as LoadBalancerController
    from .autoscaler.autoscaler import ClusterAutoscaler as ClusterAutoscaler
    from .cluster.cluster import Cluster as Cluster
    from .cluster.existing import ExistingCluster as ExistingCluster
    from .cluster.fargate import FargateProfile as FargateProfile
    from .cluster.handle import ClusterHandle as ClusterHandle
    from .cluster.workload_role import WorkloadRole as WorkloadRole
    from .flox.flox_nodes import FloxNodes as FloxNodes
    from .karpenter.karpenter import Karpenter as Karpenter
    from .network.bastion import Bastion as Bastion
    from .network.existing import ExistingVpc as ExistingVpc
    from .network.handle import NetworkHandle as NetworkHandle
    from .network.vpc import Vpc as Vpc
    from .nodes.device_plugin import NvidiaDevicePlugin as NvidiaDevicePlugin
    from .nodes.managed import ManagedNodeGroup as ManagedNodeGroup
    from .nodes.self_managed import SelfManagedNodeGroup as SelfManagedNodeGroup
    from .nodes.termination_handler import TerminationHandler as TerminationHandler
    from .platform import Platform as Platform
else:
    # Loaded on first use, so that a config error and the command line never wait for the AWS SDK.
    _HOMES = {
        "Account": "account",
        "Addon": "addons.addon",
        "Bastion": "network.bastion",
        "Cluster": "cluster.cluster",
        "ClusterAutoscaler": "autoscaler.autoscaler",
        "ClusterHandle": "cluster.handle",
        "EbsCsi": "addons.ebs_csi",
        "ExistingCluster": "cluster.existing",
        "ExistingVpc": "network.existing",
        "FargateProfile": "cluster.fargate",
        "FloxNodes": "flox.flox_nodes",
        "Karpenter": "karpenter.karpenter",
        "LoadBalancerController": "addons.load_balancer_controller",
        "ManagedNodeGroup": "nodes.managed",
        "NetworkHandle": "network.handle",
        "NvidiaDevicePlugin": "nodes.device_plugin",
        "Platform": "platform",
        "SelfManagedNodeGroup": "nodes.self_managed",
        "TerminationHandler": "nodes.termination_handler",
        "Vpc": "network.vpc",
        "WorkloadRole": "cluster.workload_role",
    }
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)

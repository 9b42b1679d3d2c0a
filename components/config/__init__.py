"""Stack file in, frozen and checked models out. Nothing here makes a resource or calls AWS."""

from .access import AccessConfig
from .account import AccountConfig
from .addons import AddonConfig, AddonsConfig, ExtraAddonConfig, HelmConfig
from .autoscaler import ClusterAutoscalerConfig
from .bastion import BastionConfig
from .cluster import ClusterConfig, ClusterLookup, ExistingClusterConfig, LogsConfig
from .disruption import Budget, DisruptionConfig
from .fargate import FargateProfileConfig, FargateSelector
from .flox import FloxConfig
from .instances import Architecture, architecture_of, max_pods_with_prefixes
from .karpenter import KarpenterConfig, NodePoolConfig
from .kubelet import KubeletConfig
from .kubernetes import SYSTEM_NAMESPACE, Taint
from .loader import load_stack
from .network import ExistingNetworkConfig, NetworkConfig, NetworkLookup, SubnetsConfig
from .node_groups import NodeGroupConfig, SizeConfig, SshConfig
from .nodes import DiskConfig, NodeSettings
from .placement import FLOX_TAINT, system_hosts, system_taints
from .problems import ConfigError, Problem
from .requirements import Requirement
from .roles import RoleConfig, WorkloadRoleConfig
from .stack import StackConfig
from .user_data import UserDataPart
from .version_rules import version_problems
from .versions import (
    KARPENTER_CHART,
    LOAD_BALANCER_CHART,
    NVIDIA_DEVICE_PLUGIN,
    TERMINATION_HANDLER_CHART,
    autoscaler_image_tag,
)

__all__ = [
    "FLOX_TAINT",
    "KARPENTER_CHART",
    "LOAD_BALANCER_CHART",
    "NVIDIA_DEVICE_PLUGIN",
    "SYSTEM_NAMESPACE",
    "TERMINATION_HANDLER_CHART",
    "AccessConfig",
    "AccountConfig",
    "AddonConfig",
    "AddonsConfig",
    "Architecture",
    "BastionConfig",
    "Budget",
    "ClusterAutoscalerConfig",
    "ClusterConfig",
    "ClusterLookup",
    "ConfigError",
    "DiskConfig",
    "DisruptionConfig",
    "ExistingClusterConfig",
    "ExistingNetworkConfig",
    "ExtraAddonConfig",
    "FargateProfileConfig",
    "FargateSelector",
    "FloxConfig",
    "HelmConfig",
    "KarpenterConfig",
    "KubeletConfig",
    "LogsConfig",
    "NetworkConfig",
    "NetworkLookup",
    "NodeGroupConfig",
    "NodePoolConfig",
    "NodeSettings",
    "Problem",
    "Requirement",
    "RoleConfig",
    "SizeConfig",
    "SshConfig",
    "StackConfig",
    "SubnetsConfig",
    "Taint",
    "UserDataPart",
    "WorkloadRoleConfig",
    "architecture_of",
    "autoscaler_image_tag",
    "load_stack",
    "max_pods_with_prefixes",
    "system_hosts",
    "system_taints",
    "version_problems",
]

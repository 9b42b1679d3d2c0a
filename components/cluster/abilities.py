"""What an existing cluster's set-up rules out."""

from ..config import Problem, StackConfig
from .handle import ClusterHandle


def ruled_out(config: StackConfig, cluster: ClusterHandle) -> list[Problem]:
    self_managed = [f"nodeGroups.{key}.type" for key, group in config.node_groups.items() if group.type != "managed"]
    controllers = [*self_managed[:1], *(["karpenter"] if config.karpenter else [])]
    roles = {f"workloadRoles.{key}": role.identity for key, role in config.workload_roles.items()}
    on_fargate = ["karpenter.runOn"] if config.karpenter and config.karpenter.run_on == "fargate" else []

    problems = []
    if not cluster.has_access_entries:
        message = (
            f"its nodes join by an access entry, and {cluster.name} has only the aws-auth ConfigMap. Set the cluster's "
            "authentication mode to API_AND_CONFIG_MAP, or use a managed group."
        )
        problems += [Problem(key, message) for key in dict.fromkeys([*self_managed, *controllers])]
    if cluster.oidc is None:
        message = f"it needs IRSA, and {cluster.name} has no IAM OIDC provider. Create one for the cluster's issuer."
        problems += [Problem(key, message) for key in [*on_fargate, *(k for k, how in roles.items() if how == "irsa")]]
    if not cluster.has_pod_identity:
        message = f"{cluster.name} has no eks-pod-identity-agent add-on. Install it, or use `identity: irsa`."
        problems += [Problem(key, message) for key, how in roles.items() if how == "pod-identity"]
    if cluster.oidc is None and not cluster.has_pod_identity:
        message = (
            f"its pods need an IAM role, and {cluster.name} has neither the eks-pod-identity-agent add-on nor an IAM "
            "OIDC provider. Add one of them."
        )
        problems += [Problem(key, message) for key in [*controllers, *(k for k, how in roles.items() if how is None)]]
    return problems

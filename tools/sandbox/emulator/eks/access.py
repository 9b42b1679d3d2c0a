"""Access entries and their policies."""

import re
import time

from ..api import Call, Json, handles
from ..identity import session_arn
from .state import Cluster, cluster_of, find, given, in_use, invalid, invalid_request

_PRINCIPAL = re.compile(r"arn:(?P<partition>[a-z-]+):iam::\d{12}:(role/.+|user/.+|root)")
_NODE_GROUPS = {
    "EC2_LINUX": ["system:nodes"],
    "EC2_WINDOWS": ["system:nodes", "eks:kube-proxy-windows"],
    "FARGATE_LINUX": ["system:nodes", "system:node-proxier", "system:bootstrappers"],
    "HYBRID_LINUX": ["system:nodes"],
    "EC2": ["system:nodes"],
}


def admit_creator(cluster: Cluster) -> None:
    if cluster.creator and cluster.has_access_entries:
        entry = _add_entry(cluster, {"principalArn": cluster.creator})
        _associate(entry, _policy_prefix(cluster) + "AmazonEKSClusterAdminPolicy", {"type": "cluster"})


def admit_nodes(cluster: Cluster, role_arn: str, entry_type: str) -> None:
    """EKS makes the entry for the role of a managed group or a Fargate profile."""
    entry = cluster.access_entries.get(role_arn)
    if entry and entry["type"] != entry_type:
        raise invalid(f"{role_arn} has an access entry of type {entry['type']}; its nodes need {entry_type}.")
    if not entry and cluster.has_access_entries:
        _add_entry(cluster, {"principalArn": role_arn, "type": entry_type, "madeByEks": True})


def dismiss_nodes(cluster: Cluster, role_arn: str) -> None:
    users = [*cluster.node_groups.values(), *cluster.fargate_profiles.values()]
    still_used = any(role_arn in (user.get("nodeRole"), user.get("podExecutionRoleArn")) for user in users)
    if not still_used and cluster.access_entries.get(role_arn, {}).get("madeByEks"):
        del cluster.access_entries[role_arn]


@handles("eks:CreateAccessEntry")
def create_access_entry(call: Call) -> Json:
    cluster, arn = _cluster_with_entries(call), call.params["principalArn"]
    principal = _PRINCIPAL.fullmatch(arn)
    if not principal or principal["partition"] != call.scope.partition:
        raise invalid(f"The principalArn parameter format is not valid: {arn} is not an IAM role or user.")
    if ":role/aws-service-role/" in arn:
        raise invalid(f"A service-linked role cannot have an access entry: {arn}.")
    if arn in cluster.access_entries:
        raise in_use(f"The specified access entry resource is already in use on this cluster: {arn}.")
    entry_type = call.params.get("type", "STANDARD")
    if entry_type not in ("STANDARD", *_NODE_GROUPS):
        raise invalid(f"The access entry type {entry_type} is not valid.")
    _check_kubernetes_identity(entry_type, call.params)
    return {"accessEntry": _add_entry(cluster, call.params)}


@handles("eks:DescribeAccessEntry")
def describe_access_entry(call: Call) -> Json:
    return {"accessEntry": _entry_of(call)}


@handles("eks:UpdateAccessEntry")
def update_access_entry(call: Call) -> Json:
    entry = _entry_of(call)
    if entry["type"] == "STANDARD":
        _check_kubernetes_identity("STANDARD", call.params)
        entry |= {"kubernetesGroups": []} | given(call, "kubernetesGroups", "username")
    return {"accessEntry": entry}


@handles("eks:DeleteAccessEntry")
def delete_access_entry(call: Call) -> Json:
    del cluster_of(call).access_entries[_entry_of(call)["principalArn"]]
    return {}


@handles("eks:ListAccessEntries")
def list_access_entries(call: Call) -> Json:
    policy = call.params.get("associatedPolicyArn")
    entries = _cluster_with_entries(call).access_entries
    return {"accessEntries": [arn for arn, entry in entries.items() if not policy or policy in entry["policies"]]}


@handles("eks:AssociateAccessPolicy")
def associate_access_policy(call: Call) -> Json:
    entry, policy, scope = _entry_of(call), call.params["policyArn"], call.params["accessScope"]
    if entry["type"] not in ("STANDARD", "EC2"):
        raise invalid(f"An access entry of type {entry['type']} takes no access policy.")
    if not re.fullmatch(re.escape(_policy_prefix(cluster_of(call))) + r"Amazon\w+Policy", policy):
        raise invalid(f"The policyArn parameter format is not valid: {policy}.")
    if (scope.get("type") == "namespace") != bool(scope.get("namespaces")):
        raise invalid("An access scope lists namespaces if, and only if, its type is namespace.")
    return call.params | {"associatedAccessPolicy": _associate(entry, policy, scope)}


@handles("eks:DisassociateAccessPolicy")
def disassociate_access_policy(call: Call) -> Json:
    policies = _entry_of(call)["policies"]
    del policies[find(policies, "associated access policy", call.params["policyArn"])["policyArn"]]
    return {}


@handles("eks:ListAssociatedAccessPolicies")
def list_associated_access_policies(call: Call) -> Json:
    return call.params | {"associatedAccessPolicies": list(_entry_of(call)["policies"].values())}


def _cluster_with_entries(call: Call) -> Cluster:
    cluster = cluster_of(call)
    if not cluster.has_access_entries:
        raise invalid_request(
            "The cluster's authentication mode must be set to one of [API, API_AND_CONFIG_MAP] to perform this "
            "operation."
        )
    return cluster


def _entry_of(call: Call) -> Json:
    return find(_cluster_with_entries(call).access_entries, "access entry", call.params["principalArn"])


def _check_kubernetes_identity(entry_type: str, params: Json) -> None:
    groups = params.get("kubernetesGroups", [])
    if entry_type != "STANDARD" and (groups or params.get("username")):
        raise invalid(f"An access entry of type {entry_type} takes no Kubernetes groups and no username.")
    for group in groups:
        if group.startswith("system:"):
            raise invalid(f"The kubernetes group name {group} is invalid, it cannot start with system:")


def _add_entry(cluster: Cluster, params: Json) -> Json:
    arn, entry_type = params["principalArn"], params.get("type", "STANDARD")
    username = session_arn(arn, "{{SessionName}}") if entry_type == "STANDARD" else "system:node:{{EC2PrivateDNSName}}"
    cluster.access_entries[arn] = entry = {
        "clusterName": cluster.name,
        "accessEntryArn": cluster.new_arn("access-entry", arn.rpartition(":")[2]),
        "type": entry_type,
        "username": username,
        "createdAt": time.time(),
        "modifiedAt": time.time(),
        "tags": {},
        "policies": {},
        **params,
        "kubernetesGroups": _NODE_GROUPS.get(entry_type) or params.get("kubernetesGroups", []),
    }
    return entry


def _associate(entry: Json, policy_arn: str, scope: Json) -> Json:
    now = time.time()
    association = {"policyArn": policy_arn, "accessScope": scope, "associatedAt": now, "modifiedAt": now}
    entry["policies"][policy_arn] = association
    return association


def _policy_prefix(cluster: Cluster) -> str:
    return f"arn:{cluster.scope.partition}:eks::aws:cluster-access-policy/"

"""The two questions that an API server asks EKS about each request: who is this, and may they?"""

import functools
import json
from fnmatch import fnmatchcase

from ... import kubeconfig
from .. import identity
from ..api import Json, control
from ..kubernetes.control_plane import ControlPlane
from .state import CLUSTERS, Cluster

_EVERYTHING = {"verbs": ["*"], "apiGroups": ["*"], "resources": ["*"]}
_FIXED_RULES = {
    "AmazonEKSClusterAdminPolicy": [_EVERYTHING],
    "AmazonEKSAdminViewPolicy": [_EVERYTHING | {"verbs": ["get", "list", "watch"]}],
}
# These follow Kubernetes' own roles as shipped: unlike those, they never grow to cover custom resources.
_BUILT_IN_ROLES = {
    "AmazonEKSViewPolicy": ("view",),
    "AmazonEKSEditPolicy": ("view", "edit"),
    "AmazonEKSAdminPolicy": ("view", "edit", "admin"),
}


@control
def authenticate(cluster_id: str, spec: Json, **review: object) -> Json:
    cluster = _cluster(cluster_id)
    principal = _principal_of(spec["token"], cluster) if cluster else None
    entry = _entry(cluster, principal) if cluster and principal else None
    status: Json = {"authenticated": bool(entry)}
    if entry:
        username = entry["username"].replace("{{SessionName}}", "sandbox")
        status["user"] = {"username": username, "uid": principal, "groups": entry["kubernetesGroups"]}
    return review | {"status": status}


@control
def authorize(cluster_id: str, spec: Json, **review: object) -> Json:
    cluster = _cluster(cluster_id)
    entry = _entry(cluster, spec.get("uid", "")) if cluster else None
    policies = list(entry["policies"].values()) if entry else []
    allowed = cluster is not None and any(_allows(policy, spec, cluster.plane) for policy in policies)
    return review | {"status": {"allowed": allowed}}


def _cluster(cluster_id: str) -> Cluster | None:
    return next((cluster for cluster in list(CLUSTERS.values()) if cluster.id == cluster_id), None)


def _principal_of(token: str, cluster: Cluster) -> str | None:
    try:
        cluster_name, access_key, role_arn = kubeconfig.read_token(token)
    except (ValueError, TypeError):
        return None
    if cluster_name != cluster.name:
        return None
    return role_arn or identity.principal(access_key, cluster.scope.region)[0]


def _entry(cluster: Cluster, principal: str) -> Json | None:
    if cluster.has_access_entries:
        return cluster.access_entries.get(principal)
    if principal == cluster.creator:  # with only the aws-auth ConfigMap, the creator is an administrator unseen
        return {"username": "kubernetes-admin", "kubernetesGroups": ["system:masters"], "policies": {}}
    return None


def _allows(policy: Json, request: Json, plane: ControlPlane) -> bool:
    scope, target = policy["accessScope"], request.get("resourceAttributes", {})
    if scope["type"] == "namespace":
        namespace = target.get("namespace")
        if not namespace or not any(fnmatchcase(namespace, pattern) for pattern in scope["namespaces"]):
            return False
    asked = {
        "verbs": (target or request["nonResourceAttributes"]).get("verb"),
        "apiGroups": target.get("group", ""),
        "resources": "/".join(filter(None, [target.get("resource"), target.get("subresource")])),
    }
    rules = _rules(plane, policy["policyArn"].rpartition("/")[2])
    return any(all({"*", value} & set(rule[field]) for field, value in asked.items()) for rule in rules)


@functools.cache
def _rules(plane: ControlPlane, policy_name: str) -> list[Json]:
    rules: list[Json] = list(_FIXED_RULES.get(policy_name, []))
    for role in _BUILT_IN_ROLES.get(policy_name, ()):
        _, body = plane.request("GET", f"/apis/rbac.authorization.k8s.io/v1/clusterroles/system:aggregate-to-{role}")
        rules += json.loads(body)["rules"]
    return rules

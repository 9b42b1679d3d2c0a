"""Who a cluster admits, and to what, asked of its real API server."""

import pytest

pytestmark = pytest.mark.sandbox

ROLE = "arn:aws:iam::123456789012:role/"


def grant(cluster, name, policy=None, namespaces=None, **entry):
    cluster.call("create_access_entry", principalArn=ROLE + name, **entry)
    if policy:
        cluster.call(
            "associate_access_policy",
            principalArn=ROLE + name,
            policyArn=f"arn:aws:eks::aws:cluster-access-policy/AmazonEKS{policy}Policy",
            accessScope={"type": "namespace", "namespaces": namespaces} if namespaces else {"type": "cluster"},
        )
    return ROLE + name


def may(cluster, role, request):
    return cluster.kubectl("auth", "can-i", *request.split(), role=role).stdout.strip() == "yes"


def test_the_creator_is_an_administrator_by_default(eks_cluster):
    assert may(eks_cluster, None, "create clusterrolebindings")


def test_a_role_without_an_entry_is_not_admitted(eks_cluster):
    result = eks_cluster.kubectl("get", "--raw", "/api", role=ROLE + "stranger")
    assert "You must be logged in" in result.stderr


def test_a_new_caller_does_not_inherit_the_access_of_the_last(local_aws, eks_cluster):
    assert may(eks_cluster, None, "list pods")
    local_aws.set_caller(ROLE + "newcomer")
    try:
        assert not may(eks_cluster, None, "list pods")
    finally:
        local_aws.set_caller(ROLE + "ci/deployer")


def test_a_creator_that_declined_has_only_what_it_is_then_given(make_cluster):
    cluster = make_cluster(accessConfig={"authenticationMode": "API", "bootstrapClusterCreatorAdminPermissions": False})
    assert "You must be logged in" in cluster.kubectl("get", "--raw", "/api").stderr

    deployer = grant(cluster, "ci/deployer")
    assert "Forbidden" in cluster.kubectl("get", "nodes").stderr

    policy = {
        "principalArn": deployer,
        "policyArn": "arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy",
    }
    cluster.call("associate_access_policy", accessScope={"type": "cluster"}, **policy)
    assert cluster.kubectl("get", "nodes").returncode == 0
    cluster.call("disassociate_access_policy", **policy)
    assert "Forbidden" in cluster.kubectl("get", "nodes").stderr
    cluster.eks.delete_cluster(name=cluster.name)


def test_a_namespace_scope_holds_the_policy_to_those_namespaces(eks_cluster):
    role = grant(eks_cluster, "shop-team", "Edit", ["shop-*"])
    assert may(eks_cluster, role, "create deployments -n shop-eu")
    assert not may(eks_cluster, role, "create deployments -n default")
    assert not may(eks_cluster, role, "create rolebindings -n shop-eu")
    assert not may(eks_cluster, role, "list pods --all-namespaces")


def test_view_reads_neither_secrets_nor_writes(eks_cluster):
    role = grant(eks_cluster, "viewers", "View")
    assert may(eks_cluster, role, "list pods --all-namespaces")
    assert not may(eks_cluster, role, "get secrets")
    assert not may(eks_cluster, role, "delete pods")


def test_kubernetes_groups_get_what_rbac_gives_them(eks_cluster):
    role = grant(eks_cluster, "auditors", kubernetesGroups=["auditors"])
    assert not may(eks_cluster, role, "list secrets")
    eks_cluster.as_admin("create", "clusterrolebinding", "auditors", "--clusterrole=cluster-admin", "--group=auditors")
    assert may(eks_cluster, role, "list secrets")


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"principalArn": ROLE + "ci/deployer"}, "already in use"),
        ({"principalArn": "arn:aws:sts::123456789012:assumed-role/deployer/session"}, "format is not valid"),
        ({"principalArn": "arn:aws-cn:iam::123456789012:role/elsewhere"}, "format is not valid"),
        ({"principalArn": ROLE + "x", "kubernetesGroups": ["system:masters"]}, "cannot start with system:"),
        ({"principalArn": ROLE + "x", "type": "EC2_LINUX", "kubernetesGroups": ["a"]}, "takes no Kubernetes groups"),
    ],
)
def test_a_bad_entry_is_refused(eks_cluster, refused, entry, words):
    with refused(words):
        eks_cluster.call("create_access_entry", **entry)


def test_a_config_map_cluster_admits_its_creator_and_has_no_entries_until_it_is_switched(make_cluster, refused):
    cluster = make_cluster(accessConfig={})
    group = cluster.add_group()
    assert may(cluster, None, "create clusterrolebindings")
    assert not may(cluster, ROLE + "stranger", "list pods")
    with refused("authentication mode must be"):
        grant(cluster, "admins")

    cluster.eks.update_cluster_config(name=cluster.name, accessConfig={"authenticationMode": "API_AND_CONFIG_MAP"})
    assert set(cluster.call("list_access_entries")["accessEntries"]) == {ROLE + "ci/deployer", group["nodeRole"]}
    cluster.call("delete_nodegroup", nodegroupName=group["nodegroupName"])
    cluster.eks.delete_cluster(name=cluster.name)

"""Who may do what in the deployed examples."""

import json

import pytest

from tests.support.deployed import (
    CLUSTER,
    NODE_GROUP,
    ROLE,
    addon,
    iam_documents,
    managed_policy_names,
    release,
    role_with_arn,
)
from tests.support.examples import EXAMPLES
from tests.support.iam import unknown_names


def trust_of(role):
    (statement,) = json.loads(role.get("assumeRolePolicy"))["Statement"]
    return statement


def bound_role(graph, namespace, service_account, irsa_arn=None):
    """The role that this service account's pods get, once both sides of the binding are shown to agree."""
    if irsa_arn:
        role, provider = role_with_arn(graph, irsa_arn), graph.one("aws:iam:OpenIdConnectProvider")
        issuer = provider.inputs["url"].removeprefix("https://")
        assert trust_of(role)["Principal"] == {"Federated": provider.get("arn")}
        subject = f"system:serviceaccount:{namespace}:{service_account}"
        assert trust_of(role)["Condition"] == {
            "StringEquals": {f"{issuer}:sub": subject, f"{issuer}:aud": "sts.amazonaws.com"}
        }
        return role
    (association,) = (
        each
        for each in graph.of_type("aws:eks:PodIdentityAssociation")
        if (each.get("namespace"), each.get("serviceAccount")) == (namespace, service_account)
    )
    role = role_with_arn(graph, association.get("roleArn"))
    assert trust_of(role)["Condition"]["StringEquals"] == {
        "aws:RequestTag/eks-cluster-arn": graph.one(CLUSTER).get("arn"),
        "aws:RequestTag/kubernetes-namespace": namespace,
        "aws:RequestTag/kubernetes-service-account": service_account,
    }
    return role


@pytest.mark.parametrize(
    ("example", "chart", "role", "irsa"),
    [
        ("dev", "karpenter", "karpenter", False),
        ("china", "karpenter", "karpenter", False),
        ("fargate-karpenter", "karpenter", "karpenter", True),
        ("spot-workers", "aws-node-termination-handler", "termination-handler", False),
        ("production", "aws-load-balancer-controller", "load-balancer-controller", False),
    ],
)
def test_a_charts_service_account_is_the_one_that_its_role_is_bound_to(rehearsed, example, chart, role, irsa):
    graph = rehearsed(example).graph
    installed = release(graph, chart)
    irsa_arn = installed.get("values", "serviceAccount", "annotations", "eks.amazonaws.com/role-arn")
    assert bool(irsa_arn) is irsa
    assert (
        bound_role(graph, installed.get("namespace"), installed.get("values", "serviceAccount", "name"), irsa_arn).name
        == role
    )


def test_the_autoscalers_service_account_is_the_one_that_its_role_is_bound_to(rehearsed):
    graph = rehearsed("zonal-autoscaler").graph
    deployment = graph.one("kubernetes:apps:Deployment")
    service_account = deployment.get("spec", "template", "spec", "serviceAccountName")
    assert graph.one("kubernetes:core:ServiceAccount").get("metadata", "name") == service_account
    assert bound_role(graph, deployment.get("metadata", "namespace"), service_account).name == "cluster-autoscaler"


def test_add_ons_and_workloads_have_their_own_roles(rehearsed):
    graph = rehearsed("production").graph
    roles = [
        bound_role(graph, "kube-system", "aws-node", addon(graph, "vpc-cni").get("serviceAccountRoleArn")),
        bound_role(graph, "kube-system", "ebs-csi-controller-sa"),
        bound_role(graph, "shop", "api"),
    ]
    names = [managed_policy_names(graph, role) for role in roles]
    assert names == [{"AmazonEKS_CNI_Policy"}, {"AmazonEBSCSIDriverPolicy"}, {"AmazonS3ReadOnlyAccess"}]
    assert graph.outputs["workloadRoleArns"] == {"shop-api": roles[2].get("arn")}


def test_nodes_have_ssm_and_only_on_anothers_cluster_the_cnis_permissions(rehearsed):
    usual = {"AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryPullOnly", "AmazonSSMManagedInstanceCore"}
    dev, guest = rehearsed("dev").graph, rehearsed("flox-existing-cluster").graph
    for name in ("system-nodes", "karpenter-nodes"):
        assert managed_policy_names(dev, dev.one(ROLE, name)) == usual
    guests_role = role_with_arn(guest, guest.one(NODE_GROUP).get("nodeRoleArn"))
    assert managed_policy_names(guest, guests_role) == {*usual, "AmazonEKS_CNI_Policy"}


def test_access_is_by_entries_alone_and_scoped_as_asked(rehearsed):
    graph = rehearsed("production").graph
    assert graph.one(CLUSTER).get("accessConfig") == {
        "authenticationMode": "API",
        "bootstrapClusterCreatorAdminPermissions": False,
    }
    granted = {
        (
            each.get("principalArn").split("/")[-1],
            each.get("policyArn").split("/")[-1],
            *each.get("accessScope", "namespaces", default=[]),
        )
        for each in graph.of_type("aws:eks:AccessPolicyAssociation")
    }
    assert granted == {("platform-admin", "AmazonEKSClusterAdminPolicy"), ("shop-team", "AmazonEKSEditPolicy", "shop")}


@pytest.mark.parametrize("example", [name for name in EXAMPLES if name != "network"])
def test_every_action_and_condition_key_exists(rehearsed, example):
    documents = iam_documents(rehearsed(example).graph)
    assert documents
    assert [(resource.name, name) for resource, text in documents for name in unknown_names(text)] == []


@pytest.mark.parametrize(
    ("example", "partition", "ec2"),
    [("isolated", "aws-us-gov", "ec2.amazonaws.com"), ("china", "aws-cn", "ec2.amazonaws.com.cn")],
)
def test_other_partitions_get_their_own_arns_and_principals(rehearsed, example, partition, ec2):
    graph = rehearsed(example).graph
    written = json.dumps([each.inputs for each in graph])
    assert f"arn:{partition}:" in written
    assert [each.urn for each in graph if "arn:aws:" in json.dumps(each.inputs)] == []
    assert trust_of(graph.one(ROLE, "system-nodes"))["Principal"] == {"Service": ec2}

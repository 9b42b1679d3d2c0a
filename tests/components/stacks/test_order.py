"""What waits for what in the deployed examples. The engine deletes in the reverse of this order."""

import pytest

from tests.support.deployed import (
    ADDON,
    CLUSTER,
    COMPUTE,
    NODE_CLASS,
    NODE_GROUP,
    NODE_POOL,
    RELEASE,
    SCALING_GROUP,
    addon,
    policies_of,
    release,
    role_with_arn,
)

WITH_KARPENTER = ("dev", "fargate-karpenter", "production", "isolated", "library")
WITH_OWN_CLUSTER = (*WITH_KARPENTER, "zonal-autoscaler", "spot-workers", "ipv6")
WAYS_OUT = ("aws:ec2:NatGateway", "aws:ec2:Route", "aws:ec2:VpcEndpoint", "aws:ec2:InternetGateway")


def missed(graph, later, earlier):
    """Those of `earlier` that `later` does not wait for."""
    assert earlier
    waited = {each.urn for each in graph.prerequisites(later)}
    return [each.urn for each in earlier if each.urn not in waited]


def awaited(graph, later, *kinds):
    return [each.urn for each in graph.prerequisites(later) if each.kind in kinds]


def egress(graph):
    associations = [each for each in graph.of_type("aws:ec2:RouteTableAssociation") if "intra" not in each.name]
    return [*graph.of_type(*WAYS_OUT), *associations]


@pytest.mark.parametrize("example", WITH_OWN_CLUSTER)
def test_the_cluster_waits_for_its_log_group_and_permissions_and_for_no_way_out(rehearsed, example):
    graph = rehearsed(example).graph
    cluster = graph.one(CLUSTER)
    role = role_with_arn(graph, cluster.get("roleArn"))
    assert missed(graph, cluster, [graph.one("aws:cloudwatch:LogGroup", "cluster"), *policies_of(graph, role)]) == []
    assert awaited(graph, cluster, *WAYS_OUT) == []


@pytest.mark.parametrize("example", WITH_OWN_CLUSTER)
def test_pod_networking_then_compute_then_dns(rehearsed, example):
    graph = rehearsed(example).graph
    cni = addon(graph, "vpc-cni")
    cni_role = role_with_arn(graph, cni.get("serviceAccountRoleArn"))
    assert missed(graph, cni, [graph.one("aws:iam:OpenIdConnectProvider"), *policies_of(graph, cni_role)]) == []
    assert cni.get("preserve") is True

    networking = [cni, addon(graph, "kube-proxy"), addon(graph, "eks-pod-identity-agent")]
    for compute in graph.of_type(*COMPUTE):
        assert missed(graph, compute, [*networking, *egress(graph)]) == []
    assert awaited(graph, addon(graph, "coredns"), *COMPUTE)


@pytest.mark.parametrize("example", ["dev", "zonal-autoscaler", "spot-workers", "ipv6"])
def test_node_groups_wait_for_their_permissions_and_not_for_one_another(rehearsed, example):
    graph = rehearsed(example).graph
    groups = graph.of_type(NODE_GROUP, SCALING_GROUP)
    assert len(groups) > 1
    for group in groups:
        role = graph.one("aws:iam:Role", f"{group.name.split('.')[0]}-nodes")
        entries = [graph.one("aws:eks:AccessEntry", role.name)] if group.kind == SCALING_GROUP else []
        assert missed(graph, group, [*policies_of(graph, role), *entries]) == []
        assert awaited(graph, group, *COMPUTE) == []


@pytest.mark.parametrize("example", WITH_OWN_CLUSTER)
def test_kubernetes_objects_wait_for_the_deployers_access(rehearsed, example):
    graph = rehearsed(example).graph
    objects = [each for each in graph if each.type.startswith("kubernetes:")]
    assert objects
    for each in objects:
        assert missed(graph, each, [*graph.of_type("aws:eks:AccessPolicyAssociation"), addon(graph, "vpc-cni")]) == []


@pytest.mark.parametrize("example", WITH_KARPENTER)
def test_karpenters_nodes_go_before_all_that_they_and_the_controller_need(rehearsed, example):
    graph = rehearsed(example).graph
    controller = release(graph, "karpenter")
    assert controller.get("skipCrds") is True
    assert graph.waits_for(controller, release(graph, "karpenter-crd"))
    assert awaited(graph, controller, *COMPUTE)

    in_aws = [
        each for each in graph.descendants(graph.one("eks-platform:index:Karpenter")) if each.type.startswith("aws:")
    ]
    needs = [controller, *in_aws, *egress(graph), addon(graph, "coredns"), addon(graph, "vpc-cni")]
    assert graph.of_type(NODE_POOL)
    for pool in graph.of_type(NODE_POOL):
        node_class = graph.one(NODE_CLASS, pool.name)
        assert pool.get("spec", "template", "spec", "nodeClassRef", "name") == node_class.get("metadata", "name")
        assert graph.waits_for(pool, node_class)
        assert missed(graph, node_class, needs) == []
        assert min(pool.custom_timeouts["delete"], node_class.custom_timeouts["delete"]) > 600


def test_the_csi_driver_outlasts_karpenters_nodes_whose_volumes_it_must_detach(rehearsed):
    graph = rehearsed("production").graph
    assert all(graph.waits_for(each, addon(graph, "aws-ebs-csi-driver")) for each in graph.of_type(NODE_CLASS))


def test_karpenters_iam_and_queue_do_not_wait_for_nodes(rehearsed):
    graph = rehearsed("dev").graph
    in_aws = [
        each for each in graph.descendants(graph.one("eks-platform:index:Karpenter")) if each.type.startswith("aws:")
    ]
    assert {"aws:sqs:Queue", "aws:iam:RolePolicy", "aws:eks:PodIdentityAssociation"} <= {each.kind for each in in_aws}
    assert [urn for each in in_aws for urn in awaited(graph, each, *COMPUTE, ADDON)] == []


@pytest.mark.parametrize("example", ["production", "ipv6"])
def test_the_load_balancer_controller_comes_last(rehearsed, example):
    graph = rehearsed(example).graph
    last = release(graph, "aws-load-balancer-controller")
    assert missed(graph, last, [each for each in graph.of_type(RELEASE, ADDON) if each is not last]) == []
    assert last.get("values", "keepTLSSecret") is True


def test_the_engine_really_deleted_in_that_order(rehearsed):
    kinds = [step.resource.kind for step in rehearsed("dev").destroy.steps]
    order = [NODE_POOL, NODE_CLASS, RELEASE, "aws:ec2:NatGateway", "aws:ec2:Vpc"]
    assert sorted(order, key=kinds.index) == order


def test_a_self_managed_group_keeps_its_drain_hook_to_the_end(rehearsed):
    actions = {call.action for call in rehearsed("spot-workers").calls}
    assert {"autoscaling:PutLifecycleHook", "autoscaling:DeleteAutoScalingGroup"} <= actions
    assert "autoscaling:DeleteLifecycleHook" not in actions

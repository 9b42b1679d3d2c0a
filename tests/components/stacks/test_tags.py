"""The stack's tags on what AWS makes for us. The policy pack's tests cover what we make ourselves."""

import json

import pytest

from tests.support.deployed import (
    CLUSTER,
    NODE_CLASS,
    NODE_GROUP,
    SCALING_GROUP,
    TEMPLATE,
    addon_configuration,
    release,
)

PRODUCTION = {"Owner": "platform", "Environment": "prod", "CostCenter": "4711"}


def scaling_group_tags(graph, node_group):
    name = node_group.outputs["resources"][0]["autoscalingGroups"][0]["name"]
    tags = (
        each.get("tag") for each in graph.of_type("aws:autoscaling:Tag") if each.get("autoscalingGroupName") == name
    )
    return {tag["key"]: tag["value"] for tag in tags}


def tags_on(graph, resource_id):
    return {
        each.get("key"): each.get("value")
        for each in graph.of_type("aws:ec2:Tag")
        if each.get("resourceId") == resource_id
    }


def test_tags_reach_what_is_launched_for_the_stack(rehearsed):
    graph = rehearsed("production").graph
    launched = {each["resourceType"]: each["tags"] for each in graph.one(TEMPLATE).get("tagSpecifications")}
    places = {
        **{kind: launched[kind] for kind in ("instance", "volume", "network-interface")},
        **{each.name: each.get("spec", "tags") for each in graph.of_type(NODE_CLASS)},
        "Auto Scaling group": scaling_group_tags(graph, graph.one(NODE_GROUP)),
        "EKS's security group": tags_on(graph, graph.one(CLUSTER).outputs["vpcConfig"]["clusterSecurityGroupId"]),
        "pods' interfaces": json.loads(addon_configuration(graph, "vpc-cni")["env"]["ADDITIONAL_ENI_TAGS"]),
        "pods' volumes": addon_configuration(graph, "aws-ebs-csi-driver")["controller"]["extraVolumeTags"],
        "load balancers": release(graph, "aws-load-balancer-controller").get("values", "defaultTags"),
    }
    assert [place for place, tags in places.items() if not PRODUCTION.items() <= tags.items()] == []


def test_the_bastions_network_interface_is_tagged(rehearsed):
    graph = rehearsed("zonal-autoscaler").graph
    interface = graph.one("aws:ec2:Instance").get("primaryNetworkInterfaceId")
    assert tags_on(graph, interface) == {"Owner": "platform", "Environment": "test"}


@pytest.mark.parametrize(
    ("group", "expected"),
    [
        (
            "batch",
            {"label/workload": "batch", "taint/workload": "batch:NoSchedule", "resources/ephemeral-storage": "20G"},
        ),
        ("workers.eu-west-1b", {"label/topology.kubernetes.io/zone": "eu-west-1b", "label/lifecycle": "OnDemand"}),
    ],
)
def test_the_autoscaler_can_picture_a_group_at_zero(rehearsed, group, expected):
    graph = rehearsed("zonal-autoscaler").graph
    tags = scaling_group_tags(graph, graph.one(NODE_GROUP, group))
    assert {key: tags.get(f"k8s.io/cluster-autoscaler/node-template/{key}") for key in expected} == expected


def test_the_termination_handler_drains_the_self_managed_nodes_and_no_others(rehearsed):
    graph = rehearsed("ipv6").graph
    values = release(graph, "aws-node-termination-handler").get("values")
    assert (values["enableSqsTerminationDraining"], values["checkTagBeforeDraining"]) == (True, True)
    assert graph.one(CLUSTER).get("name") in values["managedTag"]
    own = graph.one(SCALING_GROUP)
    assert values["managedTag"] in {tag["key"] for tag in own.get("tags") if tag["propagateAtLaunch"]}
    others = [each for each in graph if each is not own and each.type.startswith("aws:") and "iam" not in each.type]
    assert [each.urn for each in others if values["managedTag"] in json.dumps(each.inputs)] == []
    assert graph.one("aws:autoscaling:LifecycleHook").get("autoscalingGroupName") == own.get("name")

"""A chart ignores a value whose key it does not know, so ours are held against each chart's own values."""

import pytest
import yaml

from tests.support.deployed import RELEASE, release

DEFAULTS = {
    "karpenter": "karpenter-provider-aws/values.yaml",
    "karpenter-crd": "karpenter-provider-aws/crd-chart-values.yaml",
    "aws-node-termination-handler": "aws-node-termination-handler/values.yaml",
    "aws-load-balancer-controller": "aws-load-balancer-controller/values.yaml",
}


def unknown_keys(values, defaults, path=""):
    # An empty default takes any keys, and so does a node selector.
    if not isinstance(values, dict) or not defaults or path == ".nodeSelector":
        return []
    deeper = [
        found for key in values.keys() & defaults for found in unknown_keys(values[key], defaults[key], f"{path}.{key}")
    ]
    return [*(f"{path}.{key}" for key in values.keys() - defaults), *deeper]


def test_the_check_finds_a_misspelt_key(reference):
    defaults = yaml.safe_load((reference / DEFAULTS["karpenter"]).read_text())
    assert unknown_keys({"settings": {"interruptionQueueName": "q"}}, defaults) == [".settings.interruptionQueueName"]


@pytest.mark.parametrize("example", ["dev", "fargate-karpenter", "spot-workers", "production", "isolated", "ipv6"])
def test_every_value_that_we_set_exists_in_its_chart(rehearsed, reference, example):
    releases = rehearsed(example).graph.of_type(RELEASE)
    assert releases
    for each in releases:
        defaults = yaml.safe_load((reference / DEFAULTS[each.get("name")]).read_text())
        assert unknown_keys(each.inputs.get("values"), defaults) == []


def test_karpenter_on_fargate_is_selected_by_its_profile_and_needs_no_cluster_dns(rehearsed):
    graph = rehearsed("fargate-karpenter").graph
    values = release(graph, "karpenter").get("values")
    assert values["dnsPolicy"] == "Default"
    assert values["controller"]["env"] == [{"name": "AWS_REGION", "value": "us-east-1"}]
    assert values["settings"]["interruptionQueue"] == graph.one("aws:sqs:Queue").get("name")
    selectors = [selector for each in graph.of_type("aws:eks:FargateProfile") for selector in each.get("selectors")]
    assert sorted((each["namespace"], *each["labels"].items()) for each in selectors) == [
        ("jobs", ("compute", "fargate")),
        ("kube-system", *values["podLabels"].items()),
        ("kube-system", ("k8s-app", "kube-dns")),
    ]


def test_an_isolated_stack_pulls_only_from_its_registry(rehearsed):
    graph, mirror = rehearsed("isolated").graph, "123456789012.dkr.ecr.us-gov-west-1.amazonaws.com/mirror/karpenter"
    assert {each.get("chart") for each in graph.of_type(RELEASE)} == {
        f"oci://{mirror}/karpenter",
        f"oci://{mirror}/karpenter-crd",
    }
    values = release(graph, "karpenter").get("values")
    assert values["controller"]["image"]["repository"] == f"{mirror}/controller"
    assert values["settings"]["isolatedVPC"] is True

"""Each example builds what its stack file says."""

import json
import tomllib

from tests.support.deployed import (
    CLUSTER,
    NODE_CLASS,
    NODE_GROUP,
    NODE_POOL,
    SCALING_GROUP,
    TEMPLATE,
    addon_configuration,
    user_data_of,
)
from tests.support.user_data import node_configs_of, scripts_of


def requirements(graph, pool):
    found = graph.one(NODE_POOL, f"karpenter.{pool}").get("spec", "template", "spec", "requirements")
    return {each["key"].split("/")[1]: (each["operator"], *each["values"]) for each in found}


def subnet_names(graph, ids):
    return sorted(each.name for each in graph.of_type("aws:ec2:Subnet") if each.id in ids)


def endpoint_services(graph):
    return {each.name.split(".", 1)[1] for each in graph.of_type("aws:ec2:VpcEndpoint")}


def test_dev_exports_what_users_need(rehearsed):
    graph = rehearsed("dev").graph
    outputs = graph.outputs
    assert outputs["clusterName"] == "eks-platform-dev"
    assert outputs["connect"] == "aws eks update-kubeconfig --name eks-platform-dev --region us-east-1"
    assert json.loads(outputs["kubeconfig"])["clusters"][0]["cluster"]["server"] == outputs["endpoint"]
    assert graph.one("pulumi:pulumi:Stack").secret_outputs == {"kubeconfig"}
    assert outputs["vpcId"] == graph.one("aws:ec2:Vpc").id
    assert (len(outputs["privateSubnetIds"]), len(outputs["publicSubnetIds"])) == (3, 3)
    assert outputs["oidcProviderArn"] == graph.one("aws:iam:OpenIdConnectProvider").get("arn")
    assert graph.one(TEMPLATE, "system").get("vpcSecurityGroupIds") == [outputs["clusterSecurityGroupId"]]


def test_dev_has_one_nat_a_two_zone_control_plane_and_one_aws_plugin(rehearsed):
    graph = rehearsed("dev").graph
    assert len(graph.of_type("aws:ec2:NatGateway")) == 1
    assert len(graph.one(CLUSTER).get("vpcConfig", "subnetIds")) == 2
    assert {each.provider for each in graph if each.type.startswith("aws:")} == {graph.one("pulumi:providers:aws").urn}
    assert graph.one("aws:kms:Key").get("enableKeyRotation") is True
    assert len(graph.of_type("aws:cloudwatch:EventRule")) == 5


def test_flox_nodes_get_the_package_for_their_architecture(rehearsed):
    graph = rehearsed("dev").graph
    assert "arch=x86_64\n" in scripts_of(user_data_of(graph.one(TEMPLATE, "flox")))[0]
    assert "arch=aarch64\n" in scripts_of(graph.one(NODE_CLASS, "flox").get("spec", "userData"))[0]
    assert requirements(graph, "flox")["arch"] == ("In", "arm64")
    assert graph.one(NODE_CLASS, "default").get("spec", "userData") is None


def test_zonal_groups_each_have_one_zone_and_ssh_from_the_bastion_alone(rehearsed):
    graph = rehearsed("zonal-autoscaler").graph
    for zone in ("eu-west-1a", "eu-west-1b", "eu-west-1c"):
        group = graph.one(NODE_GROUP, f"workers.{zone}")
        assert subnet_names(graph, group.get("subnetIds")) == [f"network.private-{zone}"]
        assert group.outputs["releaseVersion"] == "1.36.2-20260714"
    ssh = [each for each in graph.of_type("aws:vpc:SecurityGroupIngressRule") if each.get("fromPort") == 22]
    bastion = graph.one("aws:ec2:SecurityGroup", "bastion").id
    assert {
        (each.get("securityGroupId"), each.get("cidrIpv4") or each.get("referencedSecurityGroupId")) for each in ssh
    } == {
        (bastion, "1.2.3.4/32"),
        (graph.one("aws:ec2:SecurityGroup", "workers-ssh").id, bastion),
    }
    assert len(graph.of_type("aws:ec2:VpnGatewayRoutePropagation")) == 3
    assert endpoint_services(graph) == {"s3", "ecr.api", "ecr.dkr"}
    (container,) = graph.one("kubernetes:apps:Deployment").get("spec", "template", "spec", "containers")
    assert ":v1.36." in container["image"]


def test_a_guest_stack_owns_nothing_of_its_host(rehearsed):
    host, guest = rehearsed("zonal-autoscaler").graph, rehearsed("flox-existing-cluster").graph
    assert {each.kind for each in guest if each.type.startswith("aws:")} == {
        *(NODE_GROUP, TEMPLATE, "aws:autoscaling:Tag"),
        *("aws:iam:Role", "aws:iam:RolePolicyAttachment"),
    }
    assert sorted(guest.one(NODE_GROUP).get("subnetIds")) == sorted(host.outputs["privateSubnetIds"])
    assert guest.one(TEMPLATE).get("vpcSecurityGroupIds") == [host.outputs["clusterSecurityGroupId"]]
    assert [taint["key"] for taint in guest.one(NODE_GROUP).get("taints")] == ["flox.dev/enabled"]


def test_a_fargate_stack_has_no_nodes_of_its_own(rehearsed):
    graph = rehearsed("fargate-karpenter").graph
    assert graph.of_type(NODE_GROUP, SCALING_GROUP) == []
    assert addon_configuration(graph, "coredns")["computeType"] == "Fargate"
    assert all("intra" in name for name in subnet_names(graph, graph.one(CLUSTER).get("vpcConfig", "subnetIds")))
    assert requirements(graph, "default")["capacity-type"] == ("In", "spot", "on-demand")
    assert requirements(graph, "default")["instance-cpu"] == ("In", "4", "8", "16", "32")
    assert requirements(graph, "linux")["instance-type"] == ("In", "t3.medium", "t3a.medium")
    assert graph.one("aws:iam:ServiceLinkedRole").retain_on_delete


def test_spot_workers_join_from_the_other_stacks_network(rehearsed):
    network, graph = rehearsed("network").graph, rehearsed("spot-workers").graph
    assert (len(network.of_type("aws:ec2:NatGateway")), network.of_type(CLUSTER)) == (3, [])
    group = graph.one(SCALING_GROUP, "one")
    assert sorted(group.get("vpcZoneIdentifiers")) == sorted(network.outputs["privateSubnetIds"])
    bought = group.get("mixedInstancesPolicy", "instancesDistribution")
    assert (bought["spotAllocationStrategy"], float(bought["spotMaxPrice"])) == ("price-capacity-optimized", 0.2)
    user_data = user_data_of(graph.one(TEMPLATE, "one"))
    service_cidr = graph.one(CLUSTER).outputs["kubernetesNetworkConfig"]["serviceIpv4Cidr"]
    assert node_configs_of(user_data)[0]["spec"]["cluster"]["cidr"] == service_cidr
    assert scripts_of(user_data) == ["#!/bin/bash\nsysctl -w vm.max_map_count=262144\n"]


def test_production_is_protected_and_dense(rehearsed):
    graph = rehearsed("production").graph
    cluster = graph.one(CLUSTER)
    assert (cluster.get("deletionProtection"), cluster.protect, graph.one("aws:kms:Key").protect) == (True, True, True)
    assert addon_configuration(graph, "vpc-cni")["env"]["ENABLE_PREFIX_DELEGATION"] == "true"
    assert graph.one(NODE_GROUP).get("amiType") == "BOTTLEROCKET_ARM_64"
    assert tomllib.loads(user_data_of(graph.one(TEMPLATE)))["settings"]["kubernetes"] == {"max-pods": 110}
    assert {each.get("spec", "kubelet", "maxPods") for each in graph.of_type(NODE_CLASS)} == {110}
    assert graph.one("kubernetes:storage.k8s.io:StorageClass").get("parameters") == {"type": "gp3", "encrypted": "true"}
    assert graph.one("aws:ec2:FlowLog").get("vpcId") == graph.outputs["vpcId"]


def test_the_device_plugin_runs_on_the_gpu_pool_alone(rehearsed):
    graph = rehearsed("production").graph
    selector = graph.one("kubernetes:apps:DaemonSet").get("spec", "template", "spec", "nodeSelector")
    labels = {
        each.name: each.get("spec", "template", "metadata", "labels", default={}) for each in graph.of_type(NODE_POOL)
    }
    assert [name for name in labels if selector.items() <= labels[name].items()] == ["karpenter.gpu"]


def test_an_isolated_network_has_endpoints_and_no_gateway(rehearsed):
    graph = rehearsed("isolated").graph
    assert graph.of_type("aws:ec2:NatGateway", "aws:ec2:InternetGateway", "aws:ec2:Route") == []
    assert endpoint_services(graph) == {
        "ec2",
        "ecr.api",
        "ecr.dkr",
        "s3",
        "sts",
        "ssm",
        "ssmmessages",
        "sqs",
        "eks",
        "eks-auth",
    }
    china = rehearsed("china").graph
    assert china.one("aws:ec2:VpcEndpoint", "ecr.api").get("serviceName") == "cn.com.amazonaws.cn-north-1.ecr.api"


def test_an_ipv6_cluster_has_ipv6_all_the_way_to_its_nodes(rehearsed):
    graph = rehearsed("ipv6").graph
    assert all(each.get("ipv6CidrBlock").endswith("/64") for each in graph.of_type("aws:ec2:Subnet"))
    assert len([each for each in graph.of_type("aws:ec2:Route") if each.get("egressOnlyGatewayId")]) == 2
    assert "ec2:AssignIpv6Addresses" in graph.one("aws:iam:RolePolicy", "cni").get("policy")
    assert ":" in node_configs_of(user_data_of(graph.one(TEMPLATE, "sandboxed")))[0]["spec"]["cluster"]["cidr"]
    assert addon_configuration(graph, "vpc-cni")["enableNetworkPolicy"] == "true"
    assert graph.one(NODE_GROUP).get("nodeRepairConfig", "enabled") is True

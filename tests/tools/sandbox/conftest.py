"""A sandbox of these tests' own, since they change its caller and its releases, and shortcuts into its EKS."""

import json
import uuid
from contextlib import contextmanager
from dataclasses import dataclass

import pytest
from botocore.exceptions import ClientError

from eks_platform.tools.sandbox.session import Sandbox

REGION = "us-east-1"
DEPLOYER = "arn:aws:iam::123456789012:role/ci/deployer"


@dataclass
class Network:
    vpc_id: str
    subnets: dict[str, str]  # by the letter of the zone

    def pair(self):
        return [self.subnets["a"], self.subnets["b"]]


@dataclass
class Cluster:
    sandbox: Sandbox
    name: str
    network: Network

    @property
    def eks(self):
        return self.sandbox.client("eks", REGION)

    def call(self, operation, **params):
        return getattr(self.eks, operation)(clusterName=self.name, **params)

    def add_group(self, **params):
        defaults = {
            "nodegroupName": f"group-{uuid.uuid4().hex[:8]}",
            "nodeRole": "arn:aws:iam::123456789012:role/nodes",
            "subnets": self.network.pair(),
        }
        return self.call("create_nodegroup", **defaults | params)["nodegroup"]

    def kubectl(self, *arguments, role=None):
        """As the caller or a role, through `aws eks update-kubeconfig` as a user would."""
        path = self.sandbox.directory / f"{self.name}.kubeconfig"
        connect = ["aws", "eks", "update-kubeconfig", "--name", self.name, "--region", REGION, "--kubeconfig", path]
        connected = self.sandbox.run([*connect, *(["--role-arn", role] if role else [])])
        assert connected.returncode == 0, connected.stderr
        return self.sandbox.run(["kubectl", "--kubeconfig", path, *arguments])

    def as_admin(self, *arguments):
        path = self.sandbox.admin_kubeconfig(self.name, REGION)
        result = self.sandbox.run(["kubectl", "--kubeconfig", path, *arguments])
        assert result.returncode == 0, result.stderr
        return result.stdout

    def nodes(self, selector):
        return json.loads(self.as_admin("get", "nodes", "--selector", selector, "--output", "json"))["items"]


@pytest.fixture(scope="package")
def local_aws():
    with Sandbox(caller=DEPLOYER) as running:
        yield running


@pytest.fixture(scope="package")
def network(local_aws):
    ec2 = local_aws.client("ec2", REGION)
    vpc_id = ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
    subnets = {
        zone: ec2.create_subnet(VpcId=vpc_id, CidrBlock=f"10.0.{index}.0/24", AvailabilityZone=REGION + zone)
        for index, zone in enumerate("abcdef")
    }
    return Network(vpc_id, {zone: reply["Subnet"]["SubnetId"] for zone, reply in subnets.items()})


@pytest.fixture(scope="package")
def make_cluster(local_aws, network):
    def make(**params):
        defaults = {
            "name": f"cluster-{uuid.uuid4().hex[:8]}",
            "roleArn": "arn:aws:iam::123456789012:role/control-plane",
            "resourcesVpcConfig": {"subnetIds": network.pair()},
            "accessConfig": {"authenticationMode": "API"},
        }
        made = local_aws.client("eks", REGION).create_cluster(**defaults | params)
        return Cluster(local_aws, made["cluster"]["name"], network)

    return make


@pytest.fixture(scope="package")
def eks_cluster(make_cluster):
    return make_cluster()


@pytest.fixture
def refused():
    @contextmanager
    def expect(words):
        with pytest.raises(ClientError, match=words) as caught:
            yield
        assert caught.value.response["Error"]["Code"] not in ("SandboxFault", "NotInSandbox")

    return expect

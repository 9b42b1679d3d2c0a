"""The emulator outside EKS: the caller, faults, the log, releases and IAM's quotas."""

import json

import pytest

from eks_platform.tools.sandbox.session import Sandbox

pytestmark = pytest.mark.sandbox

AL2023 = "/aws/service/eks/optimized-ami/1.36/amazon-linux-2023/arm64/nvidia"
BOTTLEROCKET = "/aws/service/bottlerocket/aws-k8s-1.36/x86_64"


@pytest.fixture(scope="module")
def aws():
    with Sandbox() as running:
        yield running


def policy_of(size):
    def document(name):
        statement = {"Effect": "Allow", "Action": "s3:GetObject", "Resource": f"arn:aws:s3:::{name}"}
        return {"Version": "2012-10-17", "Statement": [statement]}

    overhead = len(json.dumps(document(""), separators=(",", ":")))
    return json.dumps(document("x" * (size - overhead)), indent=8)


@pytest.mark.parametrize(
    ("region", "partition"), [("eu-west-1", "aws"), ("us-gov-west-1", "aws-us-gov"), ("cn-north-1", "aws-cn")]
)
def test_the_caller_is_a_session_of_a_role_that_iam_knows(aws, region, partition):
    aws.set_caller("arn:aws:iam::111122223333:role/aws-reserved/sso.amazonaws.com/Admin")
    identity = aws.client("sts", region).get_caller_identity()
    assert identity["Arn"] == f"arn:{partition}:sts::111122223333:assumed-role/Admin/sandbox"
    role = aws.client("iam", region).get_role(RoleName="Admin")["Role"]
    assert role["Arn"] == f"arn:{partition}:iam::111122223333:role/aws-reserved/sso.amazonaws.com/Admin"
    assert ("iam:role", "global", "Admin") not in aws.inventory()


def test_a_fault_comes_after_the_calls_that_pass_and_is_logged(aws, refused):
    sqs, logged = aws.client("sqs", "eu-west-1"), len(aws.calls())
    aws.inject_fault("sqs:CreateQueue", times=1, after=1)
    sqs.create_queue(QueueName="first")
    with refused("InjectedFault"):
        sqs.create_queue(QueueName="second")
    sqs.create_queue(QueueName="third")

    calls = [(call.action, call.region, call.params["QueueName"], call.status) for call in aws.calls()[logged:]]
    assert calls == [
        ("sqs:CreateQueue", "eu-west-1", "first", 200),
        ("sqs:CreateQueue", "eu-west-1", "second", 400),
        ("sqs:CreateQueue", "eu-west-1", "third", 200),
    ]
    assert {name.rpartition("/")[2] for kind, _, name in aws.inventory() if kind == "sqs:queue"} == {"first", "third"}


def test_a_call_that_is_sent_again_is_carried_out_once(aws):
    def as_the_same_call(request, **_):
        request.headers["amz-sdk-invocation-id"] = "one-call"

    iam, logged = aws.client("iam", "ap-south-1"), len(aws.calls())
    iam.meta.events.register("before-send", as_the_same_call)
    first, second = (iam.create_role(RoleName="once", AssumeRolePolicyDocument="{}") for _ in range(2))
    assert first["Role"] == second["Role"]
    assert len(aws.calls()) == logged + 1


def test_a_key_whose_deletion_is_scheduled_is_no_longer_held(aws):
    kms = aws.client("kms", "eu-west-1")
    key = kms.create_key()["KeyMetadata"]["KeyId"]
    assert ("kms:key", "eu-west-1", key) in aws.inventory()
    kms.schedule_key_deletion(KeyId=key, PendingWindowInDays=7)
    assert ("kms:key", "eu-west-1", key) not in aws.inventory()


def test_publishing_moves_what_floats_and_not_what_is_pinned(aws):
    def value(name):
        return aws.client("ssm", "eu-west-1").get_parameter(Name=name)["Parameter"]["Value"]

    def default_addon(kubernetes):
        reply = aws.client("eks", "eu-west-1").describe_addon_versions(
            addonName="vpc-cni", kubernetesVersion=kubernetes
        )
        versions = reply["addons"][0]["addonVersions"]
        (default,) = [found["addonVersion"] for found in versions if found["compatibilities"][0]["defaultVersion"]]
        return default

    floating = [f"{AL2023}/recommended/image_id", f"{BOTTLEROCKET}/latest/image_id"]
    date = value(f"{AL2023}/recommended/release_version").partition("-")[2]
    pinned = [
        f"{AL2023}/amazon-eks-node-al2023-arm64-nvidia-1.36-v{date}/image_id",
        f"{BOTTLEROCKET}/{value(f'{BOTTLEROCKET}/latest/image_version')}/image_id",
    ]
    images, addon = list(map(value, floating)), default_addon("1.36")
    assert addon != default_addon("1.35")

    aws.publish_releases()
    assert list(map(value, pinned)) == images
    assert set(map(value, floating)).isdisjoint(images)
    assert default_addon("1.36") != addon


def test_a_minor_has_no_ami_from_before_its_time(aws, refused):
    def pinned(minor, date):
        name = f"{AL2023}/amazon-eks-node-al2023-arm64-nvidia-1.36-v{date}/image_id".replace("1.36", minor)
        return aws.client("ssm", "eu-west-1").get_parameter(Name=name)["Parameter"]["Value"]

    for minor, date in [("1.33", "20250701"), ("1.36", "20260714"), ("1.40", "20260724")]:
        assert pinned(minor, date).startswith("ami-")
    for date in ("20240101", "20250701"):
        with refused("ParameterNotFound"):
            pinned("1.36", date)


def test_a_misspelt_ami_parameter_is_not_found(aws, refused):
    with refused("ParameterNotFound"):
        aws.client("ssm", "eu-west-1").get_parameter(Name=f"{AL2023.replace('arm64', 'aarch64')}/recommended/image_id")


def test_an_endpoint_service_exists_only_if_aws_has_such_a_service(aws):
    real = ["ecr.dkr", "eks-auth", "elasticloadbalancing", "guardduty-data", "ssmmessages"]
    names = [f"com.amazonaws.eu-west-1.{service}" for service in (*real, "ecrr.dkr")]
    assert (
        aws.client("ec2", "eu-west-1").describe_vpc_endpoint_services(ServiceNames=names)["ServiceNames"] == names[:-1]
    )


def test_an_instance_has_a_public_address_only_if_its_subnet_gives_one(aws):
    ec2 = aws.client("ec2", "eu-west-1")
    vpc_id = ec2.create_vpc(CidrBlock="10.0.0.0/16")["Vpc"]["VpcId"]
    subnet_id = ec2.create_subnet(VpcId=vpc_id, CidrBlock="10.0.0.0/24")["Subnet"]["SubnetId"]
    for public in (False, True):
        ec2.modify_subnet_attribute(SubnetId=subnet_id, MapPublicIpOnLaunch={"Value": public})
        (made,) = ec2.run_instances(ImageId="ami-12345678", SubnetId=subnet_id, MinCount=1, MaxCount=1)["Instances"]
        (reservation,) = ec2.describe_instances(InstanceIds=[made["InstanceId"]])["Reservations"]
        assert ("PublicIpAddress" in reservation["Instances"][0]) == public


def test_policies_are_held_to_their_quotas_white_space_aside(aws, refused):
    iam = aws.client("iam", "us-east-1")
    iam.create_policy(PolicyName="fits", PolicyDocument=policy_of(6144))
    with refused("PolicySize: 6144"):
        iam.create_policy(PolicyName="too-large", PolicyDocument=policy_of(6145))

    iam.create_role(RoleName="full", AssumeRolePolicyDocument="{}")
    for name in ("first", "second", "second"):
        iam.put_role_policy(RoleName="full", PolicyName=name, PolicyDocument=policy_of(5120))
    with refused("inline policies: 10240"):
        iam.put_role_policy(RoleName="full", PolicyName="second", PolicyDocument=policy_of(5121))


def test_a_role_is_held_to_its_limits(aws, refused):
    iam = aws.client("iam", "us-east-1")
    with refused("1 to 64"):
        iam.create_role(RoleName="r" * 65, AssumeRolePolicyDocument="{}")
    with refused("ACLSizePerRole"):
        iam.create_role(RoleName="trusting", AssumeRolePolicyDocument=policy_of(2049))


def test_a_call_that_is_not_emulated_says_so(aws):
    eks = aws.client("eks", "us-east-1")
    with pytest.raises(eks.exceptions.ClientError, match="does not emulate eks:ListInsights"):
        eks.list_insights(clusterName="any")

"""The `aws` and `random` plugins under the real engine."""

import json

REGION = "eu-north-1"
PROGRAM = """
    import pulumi, pulumi_aws as aws, pulumi_random as random

    latch = random.RandomId("latch", byte_length=4, keepers={"a": "b"})
    password = random.RandomPassword("password", length=12)
    vpc = aws.ec2.Vpc(
        "vpc", cidr_block="10.77.0.0/16", enable_dns_hostnames=True, tags={"Latch": latch.hex},
        opts=pulumi.ResourceOptions(custom_timeouts=pulumi.CustomTimeouts(create="5m", delete="1h")),
    )
    # On a first preview this provider's settings are unknown.
    late = aws.Provider("late", region="eu-north-1", default_tags={"tags": {"Vpc": vpc.id}})
    group = aws.ec2.SecurityGroup("group", vpc_id=vpc.id, opts=pulumi.ResourceOptions(provider=late))
    pulumi.export("found", aws.ec2.Vpc.get("found", vpc.id).cidr_block)
    pulumi.export("arn", vpc.arn)
    pulumi.export("tags", group.tags_all)
    pulumi.export("password", password.result)
"""


def test_create_that_fails_halfway_is_finished_by_the_next_up_and_nothing_is_orphaned(sandbox, new_project):
    ec2 = sandbox.client("ec2", REGION)

    def vpcs():
        return [vpc["VpcId"] for vpc in ec2.describe_vpcs()["Vpcs"] if vpc["CidrBlock"] == "10.77.0.0/16"]

    project = new_project()
    project.write(PROGRAM)
    project.pulumi("config", "set", "aws:region", REGION)
    project.pulumi("preview")
    assert vpcs() == []

    sandbox.inject_fault("ec2:ModifyVpcAttribute")
    assert "Traceback" not in project.up(succeeds=False)
    (vpc,) = vpcs()
    assert [each["id"] for each in project.resources() if each.get("initErrors")] == [vpc]

    project.up()
    assert vpcs() == [vpc]
    assert ec2.describe_vpc_attribute(VpcId=vpc, Attribute="enableDnsHostnames")["EnableDnsHostnames"]["Value"]
    outputs = json.loads(project.pulumi("stack", "output", "--json"))
    assert outputs.pop("arn").endswith(vpc)
    assert outputs == {"found": "10.77.0.0/16", "tags": {"Vpc": vpc}, "password": "[secret]"}

    project.pulumi("preview", "--refresh", "--expect-no-changes")
    project.pulumi("destroy", "--yes", "--skip-preview")
    assert vpcs() == []

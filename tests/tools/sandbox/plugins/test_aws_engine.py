"""The `aws` and `random` plugins under the real engine."""

import json
import subprocess
from contextlib import suppress

import psutil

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


def test_no_plugin_outlives_an_engine_that_is_killed(sandbox, new_project, ended):
    project = new_project()
    project.write("""
        import time, pulumi_random as random

        random.RandomId("id", byte_length=1).hex.apply(lambda _: (print("ready", flush=True), time.sleep(600)))
    """)
    command = ["pulumi", "up", "--yes", "--skip-preview"]
    with subprocess.Popen(command, cwd=project.folder, env=sandbox.env, stdout=subprocess.PIPE, text=True) as engine:
        assert any("ready" in line for line in engine.stdout)
        children = psutil.Process(engine.pid).children(recursive=True)
        plugin = [child for child in children if "random" in " ".join(child.cmdline())]
        engine.kill()
    try:
        assert len(plugin) == 3  # the plugin, the Terraform provider and the shell between them
        assert ended(plugin)
    finally:
        for child in children:  # Pulumi's language host and the program are not ours to vouch for
            with suppress(psutil.NoSuchProcess):
                child.kill()

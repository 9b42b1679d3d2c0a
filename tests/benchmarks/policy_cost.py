"""What the pack adds to a first preview of 250, 500 and 1,000 resources, under the real engine.

Run from the repository's root: python -m tests.benchmarks.policy_cost
"""

import tempfile
from pathlib import Path

from eks_platform.tools.rehearsal.project import copy_tree
from eks_platform.tools.sandbox.session import Sandbox
from tests.support.projects import PACK, Project

SIZES = (0, 250, 500, 1000)

# Sound resources, ten at a time, of the types that the rules work hardest on, with references for the stack rules.
PROGRAM = """
    import json

    import pulumi
    import pulumi_aws as aws

    TAGS = {"Owner": "platform", "Environment": "test"}

    def document(**statement):
        return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})

    for n in range(pulumi.Config().require_int("size") // 10):
        name = f"r{n}"
        groups = [aws.ec2.SecurityGroup(f"{name}-{part}", tags=TAGS) for part in "ab"]
        for port in (22, 443, 5432):
            aws.vpc.SecurityGroupIngressRule(
                f"{name}-{port}", security_group_id=groups[0].id, ip_protocol="tcp", from_port=port, to_port=port,
                cidr_ipv4=f"3.4.{n % 256}.0/24", description="a partner", tags=TAGS,
            )
        aws.ec2.LaunchTemplate(
            name, vpc_security_group_ids=[group.id for group in groups], metadata_options={"http_tokens": "required"},
            block_device_mappings=[{"device_name": "/dev/xvda", "ebs": {"encrypted": "true"}}], tags=TAGS,
            tag_specifications=[{"resource_type": sort, "tags": TAGS} for sort in ("instance", "volume")],
        )
        trust = document(Action="sts:AssumeRole", Principal={"Service": "ec2.amazonaws.com"})
        role = aws.iam.Role(name, assume_role_policy=trust, tags=TAGS)
        queue = aws.sqs.Queue(name, sqs_managed_sse_enabled=True, tags=TAGS)
        aws.iam.Policy(name, policy=document(Action=["s3:GetObject", "s3:PutObject"], Resource="*"), tags=TAGS)
        aws.iam.RolePolicy(name, role=role.name, policy=queue.arn.apply(lambda a: document(Action="sqs:*", Resource=a)))
"""

# The pack as it is, and a last policy that tells how much CPU time its process has used.
METERED_PACK = """
import time
from datetime import date

from guardrails.pack import policies
from pulumi_policy import PolicyPack, StackValidationPolicy

meter = StackValidationPolicy("meter", "CPU seconds", lambda _, report: report(str(time.process_time()), None))
PolicyPack("metered", [*policies(date.today()), meter])
"""


def main():
    with tempfile.TemporaryDirectory() as scratch, Sandbox() as sandbox:
        pack = copy_tree(PACK, Path(scratch) / "pack")
        (pack / "__main__.py").write_text(METERED_PACK)
        project = Project.program(Path(scratch) / "project", PROGRAM)
        print("resources  preview  with the pack  the pack's CPU  per resource, start-up aside")
        for size in SIZES:
            stack = project.stack(sandbox, {"aws:region": "us-east-1", "test:size": size})
            bare, judged = stack.preview().check(), stack.preview(pack).check()
            cpu = next(float(each.message.split()[-1]) for each in judged.policy_messages if each.policy == "meter")
            if size == 0:
                start_up = cpu
            each = f"{(cpu - start_up) / size * 1000:.1f} ms" if size else ""
            print(f"{size:9}  {bare.seconds:5.1f} s  {judged.seconds:11.1f} s  {cpu:12.2f} s  {each}", flush=True)


if __name__ == "__main__":
    main()

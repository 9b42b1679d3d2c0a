"""Three stacks, each broken on purpose. It uses none of the library, as a user's own resources would not."""

import json
import uuid

import boto3
import pulumi
import pulumi_aws as aws
import pulumi_kubernetes as k8s

TAGS = {"Owner": "test", "Environment": "test"}


def outside(service):
    """A client for what happens behind Pulumi's back."""
    return boto3.client(service, region_name=aws.config.region)


def role(name, service):
    statement = {"Effect": "Allow", "Principal": {"Service": f"{service}.amazonaws.com"}, "Action": "sts:AssumeRole"}
    trust = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
    return aws.iam.Role(name, assume_role_policy=trust, tags=TAGS)


def kubeconfig(cluster):
    get_token = ["--region", aws.config.region, "eks", "get-token", "--cluster-name", "broken"]
    user = {"exec": {"apiVersion": "client.authentication.k8s.io/v1beta1", "command": "aws", "args": get_token}}
    server = {"server": cluster.endpoint, "certificate-authority-data": cluster.certificate_authority.data}
    return pulumi.Output.json_dumps(
        {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "it", "cluster": server}],
            "users": [{"name": "it", "user": user}],
            "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
            "current-context": "it",
        }
    )


def crowded():
    """Deploys and is destroyed, and fails each check between."""
    aws.sqs.Queue("untagged", sqs_managed_sse_enabled=True)
    aws.cloudwatch.LogGroup("restless", tags=TAGS | {"Run": uuid.uuid4().hex})
    aws.cloudwatch.LogGroup("kept", name="kept", tags=TAGS, opts=pulumi.ResourceOptions(retain_on_delete=True))
    if not pulumi.runtime.is_dry_run():
        outside("logs").create_log_group(logGroupName="leaked")

    subnets = pulumi.Config().require_object("subnetIds")
    cluster = aws.eks.Cluster(
        "cluster",
        name="broken",
        role_arn=role("cluster", "eks").arn,
        vpc_config={"subnet_ids": subnets},
        deletion_protection=True,
        tags=TAGS,
        opts=pulumi.ResourceOptions(protect=True),
    )
    nodes = role("nodes", "ec2")

    def group(name, size, taint):
        return aws.eks.NodeGroup(
            name,
            cluster_name=cluster.name,
            node_role_arn=nodes.arn,
            subnet_ids=subnets,
            scaling_config={"min_size": size, "desired_size": size, "max_size": 2},
            labels={"group": name},
            taints=[{"key": taint, "effect": "NO_SCHEDULE"}],
            tags=TAGS,
        )

    groups = [group("single", 1, "CriticalAddonsOnly"), group("empty", 0, "dedicated")]
    provider = k8s.Provider("kubernetes", kubeconfig=kubeconfig(cluster))
    inside = pulumi.ResourceOptions(provider=provider, depends_on=groups)

    def release(name, chart, values):
        k8s.helm.v3.Release(
            name,
            name=name,
            chart=chart,
            version="1.0.0",
            namespace="default",
            values=values,
            skip_await=True,
            opts=inside,
        )

    on_empty_group = {"nodeSelector": {"group": "empty"}, "tolerations": [{"key": "dedicated", "operator": "Exists"}]}
    release("karpenter", "oci://registry.example/karpenter", {})
    release("asleep", "oci://registry.example/asleep", on_empty_group)
    release("modest", "oci://registry.example/widgets", {"cpu": "100m"})
    release("greedy", "oci://registry.example/widgets", {"cpu": "500"})
    k8s.node.v1.RuntimeClass(
        "flox", metadata={"name": "flox"}, handler="flox", scheduling={"node_selector": {"a": "b"}}, opts=inside
    )
    k8s.node.v1.RuntimeClass(
        "batch",
        metadata={"name": "batch"},
        handler="batch",
        scheduling={"node_selector": on_empty_group["nodeSelector"], "tolerations": on_empty_group["tolerations"]},
        opts=inside,
    )


def stuck():
    """Cannot be destroyed."""
    bucket = aws.s3.Bucket("full", tags=TAGS)
    if not pulumi.runtime.is_dry_run():
        bucket.bucket.apply(lambda name: outside("s3").put_object(Bucket=name, Key="a", Body=b""))


def refused():
    """Cannot be deployed: the chart renders an object that its own CRD does not allow."""
    vpc = aws.ec2.Vpc("vpc", cidr_block="10.0.0.0/16", tags=TAGS)
    provider = k8s.Provider("kubernetes", kubeconfig=kubeconfig(aws.eks.Cluster.get("cluster", "broken")))
    k8s.helm.v3.Release(
        "misshapen",
        chart="oci://registry.example/widgets",
        values={"cpu": "100m", "size": "big"},
        opts=pulumi.ResourceOptions(provider=provider, depends_on=[vpc]),
    )


{"crowded": crowded, "stuck": stuck, "refused": refused}[pulumi.get_stack()]()

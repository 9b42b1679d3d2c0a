"""A subnet cannot go while a control plane, a Fargate profile or an instance of a group is in it."""

from collections.abc import Iterator

from ..api import AwsError, Call, Json, Scope, handles
from .state import CLUSTERS


@handles("ec2:DeleteSubnet")
def refuse_while_in_use(call: Call) -> Json:
    subnet_id = call.params["SubnetId"]
    if users := [user for user, subnet_ids in _subnet_users(call.scope) if subnet_id in subnet_ids]:
        # AWS's own code is DependencyViolation, which the provider retries for twenty minutes before it fails.
        raise AwsError("SubnetInUse", f"The subnet {subnet_id} has dependencies: {', '.join(users)}.")
    return call.proceed()


def _subnet_users(scope: Scope) -> Iterator[tuple[str, list[str]]]:
    for cluster in CLUSTERS.values():
        yield f"cluster {cluster.name}", cluster.description["resourcesVpcConfig"]["subnetIds"]
        for name, profile in cluster.fargate_profiles.items():
            yield f"Fargate profile {name}", profile["subnets"]
    for group in scope.aws("autoscaling:DescribeAutoScalingGroups")["AutoScalingGroups"]:
        if group["Instances"]:
            yield f"Auto Scaling group {group['AutoScalingGroupName']}", group.get("VPCZoneIdentifier", "").split(",")

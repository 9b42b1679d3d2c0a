"""Leaves a managed group's size to its autoscaler.

EKS has no way to omit the desired size. Ignoring it is right only while the limits stay and the group is not
replaced; otherwise the size that was last recorded is sent along. In those two cases we send the live size.
"""

import re
from dataclasses import dataclass

import pulumi
import pulumi_aws as aws

from ..cluster.handle import ClusterHandle
from ..config import SizeConfig


@dataclass(frozen=True)
class LiveGroup:
    name: str
    min: int
    desired: int
    max: int


class LiveSize:
    """`stem` starts the name of every incarnation of the group, and `prefix` that of the one now wanted."""

    def __init__(self, cluster: ClusterHandle, stem: str, prefix: pulumi.Output[str], size: SizeConfig) -> None:
        self._size = size
        live = _live_groups(cluster, stem)
        self.desired = live.apply(self._desired)
        self._untouched = pulumi.Output.all(live, prefix).apply(lambda both: self._is_untouched(both[0], both[1]))

    async def transform(self, args: pulumi.ResourceTransformArgs) -> pulumi.ResourceTransformResult | None:
        # A transform, since an option cannot otherwise wait for an output.
        if not await self._untouched.future():
            return None
        ignore = pulumi.ResourceOptions(ignore_changes=["scalingConfig.desiredSize"])
        return pulumi.ResourceTransformResult(args.props, args.opts.merge(ignore))

    def _desired(self, live: list[LiveGroup]) -> int:
        # Two are live when a replacement was interrupted.
        desired = max((group.desired for group in live), default=self._size.desired)
        return min(max(desired, self._size.min), self._size.max)

    def _is_untouched(self, live: list[LiveGroup], prefix: str) -> bool:
        limits = (self._size.min, self._size.max)
        return any(group.name.startswith(prefix) and (group.min, group.max) == limits for group in live)


def _live_groups(cluster: ClusterHandle, stem: str) -> pulumi.Output[list[LiveGroup]]:
    """Read once the cluster's own update is done, which can take many minutes."""
    ours = re.compile(rf"{re.escape(stem)}-[0-9a-f]{{6}}-[0-9a-f]+")

    def describe_all(names: list[str]) -> pulumi.Output[list[LiveGroup]]:
        return pulumi.Output.all(*(_describe(cluster, name) for name in names if ours.fullmatch(name)))

    listed = aws.eks.get_node_groups_output(cluster_name=cluster.id, opts=cluster.account.lookups)
    return listed.names.apply(lambda names: describe_all(list(names or ())))


def _describe(cluster: ClusterHandle, name: str) -> pulumi.Output[LiveGroup]:
    lookups = cluster.account.lookups

    def size_of(group: aws.eks.GetNodeGroupResult) -> pulumi.Input[LiveGroup]:
        recorded = group.scaling_configs[0]
        scaling_groups = [each for resource in group.resources for each in resource.autoscaling_groups]
        if not scaling_groups:  # Its creation failed.
            return LiveGroup(name, recorded.min_size, recorded.desired_size, recorded.max_size)
        # The autoscaler changes the Auto Scaling group, and EKS's own figure trails it.
        return aws.autoscaling.get_group_output(name=scaling_groups[0].name, opts=lookups).apply(
            lambda live: LiveGroup(name, recorded.min_size, live.desired_capacity, recorded.max_size)
        )

    return aws.eks.get_node_group_output(cluster_name=cluster.name, node_group_name=name, opts=lookups).apply(size_of)

import pulumi
import pytest
from pulumi_aws.eks.outputs import NodeGroupResource, NodeGroupResourceAutoscalingGroup

from eks_platform.nodes.managed import scaling_group_of

LAUNCHED = [NodeGroupResource(autoscaling_groups=[NodeGroupResourceAutoscalingGroup(name="eks-web")])]


@pytest.mark.parametrize(("status", "resources"), [("CREATE_FAILED", LAUNCHED), (None, None), ("CREATING", [])])
def test_a_group_that_never_came_up_stops_the_run_that_would_delete_its_predecessor(status, resources):
    with pytest.raises(pulumi.RunError, match=r"web has not come up.*generation"):
        scaling_group_of("web", status, resources)


@pytest.mark.parametrize("status", ["ACTIVE", "DEGRADED", "UPDATING"])
def test_a_group_that_is_up_can_still_be_changed(status):
    assert scaling_group_of("web", status, LAUNCHED) == "eks-web"

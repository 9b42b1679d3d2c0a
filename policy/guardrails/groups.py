"""The security groups that a stack brings into being, whichever resource makes them."""

from . import kinds
from .resources import Directory, Stack
from .values import dig

_ID_OUTPUTS = {
    **dict.fromkeys(kinds.GROUPS, ("id",)),
    **dict.fromkeys(kinds.VPCS, ("defaultSecurityGroupId",)),
    kinds.CLUSTER: ("vpcConfig", "clusterSecurityGroupId"),
}


def security_groups(stack: Stack) -> Directory:
    return Directory({owner: dig(owner.outputs, *_ID_OUTPUTS[owner.kind]) for owner in stack.of_kind(*_ID_OUTPUTS)})

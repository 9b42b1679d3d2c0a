"""One module for each family of rules."""

from ..rule import ResourceRule, StackRule
from . import cluster_tag, eks, iam, ingress, karpenter, nodes, queues, security_groups, tags

RULES: list[ResourceRule | StackRule] = [
    *tags.RULES,
    *ingress.RULES,
    *security_groups.RULES,
    *cluster_tag.RULES,
    *eks.RULES,
    *nodes.RULES,
    *karpenter.RULES,
    *iam.RULES,
    *queues.RULES,
]

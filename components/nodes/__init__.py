"""Node groups, and the description of a node that they share with Karpenter pools."""

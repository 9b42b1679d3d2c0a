"""The IAM policies that deploying a stack takes, worked out from its resource graph."""

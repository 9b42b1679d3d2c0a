"""The VPC, its endpoints and its bastion."""

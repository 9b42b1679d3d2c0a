"""An EKS that keeps real control planes and refuses what the real one refuses."""

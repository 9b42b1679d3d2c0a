"""The project that `eks-platform init` writes."""

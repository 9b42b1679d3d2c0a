"""The real Kubernetes control plane behind each emulated cluster."""

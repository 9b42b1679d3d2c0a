"""The `eks` plugin: `eks.Cluster` as a thin shell, with the cluster and a Kubernetes provider for its only children."""

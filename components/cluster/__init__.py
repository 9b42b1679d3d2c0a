"""The control plane, who may use it, and the identities of its pods."""

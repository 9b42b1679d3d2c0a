"""The `eks-platform` command: the sandbox, the rehearsal and their companions."""

"""The `kubernetes` plugin: strict server-side apply to one of the sandbox's API servers, and Helm releases."""

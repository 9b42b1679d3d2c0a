"""The `aws` and `random` plugins: Pulumi's calls, forwarded to the Terraform providers that the real ones wrap."""

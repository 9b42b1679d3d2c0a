"""What `pulumi --policy-pack` runs. Pulumi puts this folder on the path, so it works wherever it is copied."""

from datetime import UTC, datetime

from guardrails.pack import serve

serve(today=datetime.now(UTC).date())

"""The record of one AWS API call, as the emulator logs it and the session reads it."""

from dataclasses import dataclass
from typing import Any

CALL_LOG = "calls.jsonl"


@dataclass(frozen=True)
class ApiCall:
    action: str  # with IAM's prefix: "eks:CreateCluster"
    region: str
    params: dict[str, Any]  # nested and named as boto3 takes them
    status: int
    error: str | None  # "Code: message"
    time: float
    by_provider: bool  # made by the Pulumi aws plugin, and not by a test or a check

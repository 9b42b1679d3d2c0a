"""Says why a pod is not where it should be, from its status and its events."""

import re

from .api import Api, Json

EVENTS_SHOWN = 6
# Autoscalers say what they did, or why they did nothing, in events of the Normal type.
AUTOSCALER_REASONS = {"Nominated", "TriggeredScaleUp", "NotTriggerScaleUp"}

# The first match wins, so the more exact symptoms come first.
HINTS = {
    r"no runtime for .?flox": "containerd on that node has no Flox runtime. Read its /var/log/cloud-init-output.log.",
    r"ErrImagePull|ImagePullBackOff|Failed to pull|InvalidImageName": (
        "The node cannot pull the image. Name one that it can reach with --image or --flox-image."
    ),
    r"failed to assign an IP": "The node or its subnet has no free address for the pod.",
    r"no servers could be reached|NXDOMAIN|SERVFAIL": (
        "Check that CoreDNS runs in kube-system, and that security groups admit port 53 between nodes."
    ),
    r"max node group size reached|exceed limits": "Every group or pool that fits is at its maximum.",
    r"Nominated|TriggeredScaleUp": "A node was asked for. If none joined, read the autoscaler's log.",
    r"FailedScheduling|Unschedulable": "No node fits the pod, and no autoscaler offered one.",
}


def explain(api: Api, namespace: str, pods: list[Json]) -> list[str]:
    """Lines about the first of the pods. With none, about whatever failed to create them."""
    selector = f"involvedObject.uid={pods[0]['metadata']['uid']}" if pods else "reason=FailedCreate"
    events = api.items(f"/api/v1/namespaces/{namespace}/events", fieldSelector=selector)
    events.sort(key=lambda event: event.get("lastTimestamp") or event["metadata"]["creationTimestamp"])
    telling = [event for event in events if event.get("type") == "Warning" or event.get("reason") in AUTOSCALER_REASONS]
    lines = list(dict.fromkeys(f"{event.get('reason')}: {event.get('message', '')}" for event in telling))
    lines = lines[-EVENTS_SHOWN:]
    if pods:
        if pods[0]["spec"].get("nodeName"):
            # The pod found a node in the end, so its wait for one is not the fault.
            lines = [line for line in lines if line.partition(":")[0] not in {"FailedScheduling", *AUTOSCALER_REASONS}]
        lines += _status_lines(pods[0], with_conditions=not lines)
    hint = next((hint for symptom, hint in HINTS.items() if re.search(symptom, "\n".join(lines))), None)
    return [" ".join(line.split()) for line in [*lines, *filter(None, [hint])]]


def whereabouts(pod: Json) -> str:
    node = pod["spec"].get("nodeName")
    return f"the pod is {pod['status']['phase']} on {node}" if node else "the pod has no node"


def _status_lines(pod: Json, with_conditions: bool) -> list[str]:
    status = pod["status"]
    notes = [status] if status.get("reason") else []
    if with_conditions:
        notes += [c for c in status.get("conditions", []) if c["type"] == "PodScheduled" and c["status"] == "False"]
    for container in status.get("containerStatuses", []):
        if waiting := container["state"].get("waiting"):
            notes.append(waiting)
        if ended := container["state"].get("terminated"):
            notes.append({"reason": f"Exit status {ended['exitCode']}", "message": ended.get("message")})
    return [": ".join(filter(None, [note.get("reason"), note.get("message")])) for note in notes]

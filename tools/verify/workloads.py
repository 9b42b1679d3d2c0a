"""The pods that the checks run."""

from dataclasses import dataclass

from .api import Json

SERVICE_NAME = "kubernetes.default.svc.cluster.local"
CHECK_LABEL = "eks-platform/check"


@dataclass(frozen=True)
class Images:
    busybox: str
    flox_image: str
    flox_environment: str
    flox_command: list[str]


def dns_pod(images: Images) -> Json:
    # A node that has just joined may need a moment before it reaches services.
    script = f"for try in 1 2 3 4 5; do nslookup {SERVICE_NAME} && exit 0; sleep 3; done; exit 1"
    pod = _pod("dns", _unprivileged(images.busybox, ["sh", "-c", script]))
    pod["spec"]["restartPolicy"] = "Never"
    # A cluster may have nothing but a tainted system group.
    pod["spec"]["tolerations"] = [{"key": "CriticalAddonsOnly", "operator": "Exists"}]
    return {"apiVersion": "v1", "kind": "Pod", **pod}


def flox_pod(images: Images) -> Json:
    """No selector and no toleration: the RuntimeClass has to bring both."""
    pod = _pod("flox", {"image": images.flox_image, "command": images.flox_command})
    pod["metadata"]["annotations"] = {"flox.dev/environment": images.flox_environment}
    pod["spec"] |= {"runtimeClassName": "flox", "restartPolicy": "Never"}
    return {"apiVersion": "v1", "kind": "Pod", **pod}


def scale_up_deployment(images: Images) -> Json:
    """One small pod to a node, so that enough replicas need a new node, whatever size the nodes are."""
    template = _pod("scale-up", _unprivileged(images.busybox, ["sleep", "86400"]))
    selector = {"matchLabels": template["metadata"]["labels"]}
    apart = {"labelSelector": selector, "topologyKey": "kubernetes.io/hostname"}
    template["spec"]["affinity"] = {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [apart]}}
    return {
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": "scale-up"},
        "spec": {"replicas": 1, "selector": selector, "template": template},
    }


def _pod(check: str, container: Json) -> Json:
    return {
        "metadata": {"name": check, "labels": {CHECK_LABEL: check}},
        "spec": {
            "automountServiceAccountToken": False,
            "terminationGracePeriodSeconds": 1,
            "nodeSelector": {"kubernetes.io/os": "linux"},
            "containers": [
                {
                    "name": check,
                    # Puts a failed command's output in the pod's status.
                    "terminationMessagePolicy": "FallbackToLogsOnError",
                    "resources": {"requests": {"cpu": "10m", "memory": "16Mi"}},
                    **container,
                }
            ],
        },
    }


def _unprivileged(image: str, command: list[str]) -> Json:
    """A container that the `restricted` Pod Security Standard admits."""
    return {
        "image": image,
        "command": command,
        "securityContext": {
            "runAsNonRoot": True,
            "runAsUser": 65534,
            "allowPrivilegeEscalation": False,
            "capabilities": {"drop": ["ALL"]},
            "seccompProfile": {"type": "RuntimeDefault"},
        },
    }

"""The modules that register handlers, in the order in which they wrap one another."""

import importlib

_MODULES = (
    "mends.autoscaling",
    "mends.endpoints",
    "mends.iam",
    "mends.images",
    "mends.launch_templates",
    "eks.access",
    "eks.addons",
    "eks.clusters",
    "eks.fargate",
    "eks.node_groups",
    "eks.node_objects",
    "eks.pod_identity",
    "eks.tags",
    "eks.webhooks",
    "inventory",
)


def load() -> None:
    for name in _MODULES:
        importlib.import_module(f"{__package__}.{name}")

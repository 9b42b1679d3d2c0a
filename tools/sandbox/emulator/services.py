"""The modules that register handlers, in the order in which they wrap one another."""

import importlib

_MODULES = (
    "mends.autoscaling",
    "mends.endpoints",
    "mends.iam",
    "mends.images",
    "mends.instances",
    "mends.launch_templates",
    "mends.route_tables",
    "mends.s3",
    "mends.security_groups",
    "mends.subnets",
    "eks.access",
    "eks.addons",
    "eks.clusters",
    "eks.fargate",
    "eks.in_use",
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

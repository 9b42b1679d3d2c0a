"""Turns the engine's steps into what is destroyed, replaced, rolled, updated and created."""

from collections.abc import Iterator

from ..graph import Graph, Resource
from ..report import Change, Effect
from ..runs import Run, Step
from .rolls import rolls
from .wording import differences, subject

_CRITICAL = {
    "aws:eks:Cluster": "Every workload and Kubernetes object in it is lost.",
    "aws:ec2:Vpc": "Everything inside it must go too.",
    "aws:kms:Key": "What it encrypted cannot be read once its waiting period ends.",
}
_COSTLY = {
    "aws:autoscaling:Group": "Its instances are terminated.",
    "aws:cloudwatch:LogGroup": "Its logs are lost.",
    "aws:ec2:Eip": "The address is given up.",
    "aws:eks:FargateProfile": "Its pods are stopped.",
    "aws:eks:NodeGroup": "Its nodes are drained and terminated.",
    "kubernetes:core:Namespace": "Everything in it is deleted.",
    "kubernetes:karpenter.sh:NodePool": "Its nodes are drained and terminated.",
}
_SUMMING_OPS = ("create", "import", "update", "replace", "delete")


def effects(before: Graph, after: Graph, run: Run) -> list[Change]:
    """Worst first, and in the engine's order within each kind of effect."""
    steps = {step.urn: step for step in run.steps if step.op in _SUMMING_OPS}
    changes = [*_of_steps(steps, run, Graph([*before, *after])), *rolls(before, after, steps)]
    return sorted(changes, key=lambda change: list(Effect).index(change.effect))


def is_infrastructure(resource: Resource) -> bool:
    """Components, providers and random ids exist only in the state."""
    return resource.custom and not resource.external and not resource.type.startswith(("pulumi:", "random:"))


def _of_steps(steps: dict[str, Step], run: Run, graph: Graph) -> Iterator[Change]:
    for step in steps.values():
        if not is_infrastructure(step.resource) or _goes_with_its_group(step, steps, graph):
            continue
        if step.op == "delete":
            yield _destroyed(step.resource)
        elif step.old is None:
            yield Change(Effect.CREATED, subject(step.resource), step.urn)
        elif step.op == "replace":
            yield _replaced(step, step.old, run)
        else:
            yield Change(Effect.UPDATED, subject(step.old), step.urn, _reasons(step, step.old))


def _goes_with_its_group(step: Step, steps: dict[str, Step], graph: Graph) -> bool:
    """A group's tags come and go with it, and a line for each would bury the rest."""
    if step.resource.kind != "aws:autoscaling:Tag" or step.urn not in graph:
        return False
    return any(urn in steps and steps[urn].op == step.op != "update" for urn in graph[step.urn].dependencies)


def _reasons(step: Step, old: Resource) -> tuple[str, ...]:
    found = differences(old.inputs, step.resource.inputs)
    # What forces a replacement comes first.
    forcing = tuple(path.partition("[")[0] for path in step.replace_paths)
    ordered = sorted(found, key=lambda path: not path.startswith(forcing))
    return tuple(dict.fromkeys(found[path] for path in ordered)) or tuple(f"{path} changes" for path in step.paths)


def _loss(resource: Resource) -> str:
    return _CRITICAL.get(resource.kind) or _COSTLY.get(resource.kind, "")


def _destroyed(resource: Resource) -> Change:
    if resource.retain_on_delete:
        return Change(Effect.UPDATED, subject(resource), resource.urn, ("leaves the stack, and is kept",))
    critical = resource.kind in _CRITICAL
    return Change(Effect.DESTROYED, subject(resource), resource.urn, (), _loss(resource), critical)


def _replaced(step: Step, old: Resource, run: Run) -> Change:
    first = next(each.op for each in run.steps if each.urn == step.urn and each.op != "replace")
    order = (
        "The old one is deleted first, so for a time there is none."
        if first == "delete-replaced"
        else "The new one is made first, and the old one is deleted at the end."
    )
    reasons = _reasons(step, old) or ("something that it depends on is replaced",)
    consequence = f"{order} {_CRITICAL.get(old.kind, '')}".strip()
    return Change(Effect.REPLACED, subject(old), step.urn, reasons, consequence, old.kind in _CRITICAL)

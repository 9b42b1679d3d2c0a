"""Stack files for tests: a small sound one, changed by a few lines of YAML."""

import json
from datetime import date

import pytest
import yaml

from eks_platform.config import ConfigError, load_stack

TODAY = date(2026, 8, 15)
REMOVE = "<remove>"
BASE = {
    "aws:region": "us-east-1",
    "cluster": {"version": "1.36", "apiAccess": ["1.2.3.4/32"]},
    "nodeGroups": {"system": {"instanceTypes": ["m7i.large"], "size": {"min": 2, "max": 3}}},
}
# In a change, these keys stand for a second group and for a Karpenter pool.
SHORTHANDS = {
    "group": lambda value: {"nodeGroups": {"web": merged(BASE["nodeGroups"]["system"], value)}},
    "pool": lambda value: {"karpenter": {"nodePools": {"web": value}}},
    "role": lambda value: {"workloadRoles": {"web": merged({"namespace": "shop", "serviceAccount": "api"}, value)}},
}
GROUP, POOL, ROLE = "nodeGroups.web", "karpenter.nodePools.web", "workloadRoles.web"
EXISTING_CLUSTER = f"cluster: {{existing: {{name: theirs}}, version: {REMOVE}, apiAccess: {REMOVE}}}"


def merged(base, change):
    if not (isinstance(base, dict) and isinstance(change, dict)):
        return change
    both = {**base, **{key: merged(base.get(key), value) for key, value in change.items()}}
    return {key: value for key, value in both.items() if value != REMOVE}


def changed(change):
    """BASE with a change: a mapping, or the inside of a YAML flow mapping."""
    stack = BASE
    for key, value in (yaml.load(f"{{{change}}}", yaml.CSafeLoader) if isinstance(change, str) else change).items():
        stack = merged(stack, SHORTHANDS[key](value) if key in SHORTHANDS else {key: value})
    return stack


def as_settings(stack, project="eks-platform"):
    """As the Pulumi CLI passes them."""
    return {
        key if ":" in key else f"{project}:{key}": ""
        if value is None
        else value
        if isinstance(value, str)
        else json.dumps(value)
        for key, value in stack.items()
    }


def load(change="", **options):
    options = {"project": "eks-platform", "stack": "test", "today": TODAY, **options}
    return load_stack(as_settings(changed(change), options["project"]), **options)


def refused(change, **options):
    """The problems of a stack that must be refused."""
    with pytest.raises(ConfigError) as caught:
        load(change, **options)
    return caught.value.problems


def cases(*rows):
    """Parametrizes a test with (change, path, words) rows."""
    return pytest.mark.parametrize(("change", "path", "words"), rows, ids=[f"{row[1]}: {row[2]}" for row in rows])


def assert_only(problems, path, words):
    assert [problem.path for problem in problems] == [path], problems
    assert words in problems[0].message


def numbered(count, prefix="k", value="v"):
    return {f"{prefix}{number}": value for number in range(count)}


def policy_arns(count):
    return [f"arn:aws:iam::aws:policy/P{number}" for number in range(count)]

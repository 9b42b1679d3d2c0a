"""From Pulumi's raw config to a checked `StackConfig`."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date

from .problems import ConfigError, Notice, Problem
from .stack import StackConfig


def load_stack(
    settings: Mapping[str, str],
    *,
    project: str,
    stack: str,
    today: date,
    extra_rules: Sequence[Callable[[StackConfig], Iterable[Problem]]] = (),
    file_text: str | None = None,
) -> tuple[StackConfig, list[Problem]]:
    pairs = ((*key.partition(":")[::2], text) for key, text in settings.items())
    data = {name: json.loads(text or "null") for space, name, text in pairs if space in (project, "eks-platform")}
    config, found = StackConfig.from_file(data)
    if problems := [problem for problem in found if not isinstance(problem, Notice)]:
        raise ConfigError(problems)
    return config, found

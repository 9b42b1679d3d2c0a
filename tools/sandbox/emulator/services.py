"""The modules that register handlers, in the order in which they wrap one another."""

import importlib

_MODULES: list[str] = []


def load() -> None:
    for name in _MODULES:
        importlib.import_module(f"{__package__}.{name}")

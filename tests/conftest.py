"""Fixtures for the whole suite."""

import os
import signal
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

pytest_plugins = ["tests.support.examples"]


def pytest_configure():
    # A shell's `&` and nohup start us deaf to these. Children would inherit that, and the Ctrl-C tests would hang.
    for number, handler in ((signal.SIGINT, signal.default_int_handler), (signal.SIGHUP, lambda *_: None)):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, handler)


@pytest.hookimpl(tryfirst=True)  # before `-m` deselects
def pytest_collection_modifyitems(items):
    for item in items:
        if {"sandbox", "rehearsed"} & set(item.fixturenames):
            item.add_marker(pytest.mark.sandbox)


@pytest.fixture(scope="session")
def shared():
    """The folder beside the checkout that holds other projects' files, which we test against but do not ship."""
    folder = ROOT.parent / "shared"
    if not (folder / "reference").is_dir():
        reason = f"{folder}/reference is absent: this test needs the upstream files that it holds"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return folder


@pytest.fixture(scope="session")
def reference(shared):
    return shared / "reference"


@pytest.fixture(scope="session")
def sandbox(reference):
    """One sandbox for all tests, so each must use project, stack and cluster names of its own."""
    from eks_platform.tools.sandbox.session import Sandbox

    with Sandbox(crds=reference / "karpenter-provider-aws" / "crds") as running:
        yield running

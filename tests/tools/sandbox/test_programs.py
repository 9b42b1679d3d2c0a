"""What a user is told when the sandbox cannot be had."""

import importlib.util

import pytest
import rattler

from eks_platform.tools.sandbox import SandboxError, programs, require_extra


def test_a_missing_extra_says_how_to_get_it(monkeypatch):
    find = importlib.util.find_spec
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None if name == "moto" else find(name))
    with pytest.raises(SandboxError, match=r"missing: moto.*eks-platform\[sandbox\]"):
        require_extra()


def test_a_platform_without_the_programs_gets_a_message(monkeypatch, tmp_path):
    channel = tmp_path / "empty-channel"
    for platform in (str(rattler.Subdir.current()), "noarch"):
        (channel / platform).mkdir(parents=True)
        (channel / platform / "repodata.json").write_text('{"packages": {}}')
    monkeypatch.setattr(programs, "CHANNEL", channel.as_uri())
    monkeypatch.setenv("EKS_PLATFORM_CACHE", str(tmp_path / "cache"))
    with pytest.raises(SandboxError, match=r"for this platform \(.+\)\. Use Linux on x86-64"):
        programs.install()


def test_a_cache_that_cannot_be_made_gets_a_message(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("EKS_PLATFORM_CACHE", str(tmp_path / "file" / "cache"))
    with pytest.raises(SandboxError, match="Set EKS_PLATFORM_CACHE"):
        programs.install()

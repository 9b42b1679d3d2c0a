"""The Flox script, run by bash on a pretend node whose package manager and `flox` are fakes."""

import shlex
import subprocess

import pytest

from eks_platform.config import FloxConfig
from eks_platform.flox.bootstrap import SHIM, flox_parts


class Node:
    def __init__(self, root):
        self.root = root
        self.shim = root / SHIM.lstrip("/")
        self.shim.parent.mkdir(parents=True)
        (root / "fakes").mkdir()
        for program in ("systemctl", "sleep", "rpm", "dnf"):
            self.fake(program, "")
        self.fake("uname", "echo aarch64")
        self.fake("flox", f'[ -n "$HOME" ] && install -m 755 /dev/null {self.shim}')

    def fake(self, program, body):
        file = self.root / "fakes" / program
        file.write_text(f'#!/bin/bash\necho "{program} $*" >>{self.root}/calls\n{body}\n')
        file.chmod(0o755)

    def boot(self, config=None, architectures=("amd64",)):
        script = flox_parts(config or FloxConfig(), architectures, ())[0].text
        for folder in ("/etc/systemd", "/var/lib", "/usr/local"):
            script = script.replace(folder, f"{self.root}{folder}")
        environment = {"PATH": f"{self.root}/fakes:/usr/bin:/bin"}  # As under cloud-init, there is no HOME.
        return subprocess.run(["bash", "-c", script], env=environment, capture_output=True).returncode

    def calls(self, program):
        return [line for line in (self.root / "calls").read_text().splitlines() if line.startswith(f"{program} ")]

    def kubelet_starts(self):
        """As systemd decides it: every ExecStartPre of the drop-ins that it has loaded must succeed."""
        drop_ins = (self.root / "etc/systemd/system/kubelet.service.d").glob("*.conf")
        loaded = drop_ins if "systemctl daemon-reload" in self.calls("systemctl") else []
        lines = [line for file in loaded for line in file.read_text().splitlines() if line.startswith("ExecStartPre=")]
        commands = [shlex.split(line.removeprefix("ExecStartPre=").removeprefix("/usr/bin/")) for line in lines]
        return all(subprocess.run(command).returncode == 0 for command in commands)


@pytest.fixture
def node(tmp_path):
    return Node(tmp_path)


def test_a_good_install_lets_the_node_join(node):
    assert node.boot() == 0
    assert node.kubelet_starts()
    assert node.calls("flox") == ["flox activate -r flox/containerd-shim-flox-installer --trust"]


@pytest.mark.parametrize(
    ("program", "behaviour"),
    [("dnf", "exit 1"), ("flox", "exit 1"), ("flox", "exit 0"), ("flox", "install -m 755 /dev/null {shim}; exit 1")],
    ids=["dnf fails", "flox fails", "no shim is installed", "flox fails after writing the shim"],
)
def test_failed_flox_install_keeps_the_node_out(node, program, behaviour):
    node.fake(program, behaviour.format(shim=node.shim))
    assert node.boot() != 0
    assert not node.kubelet_starts()


def test_a_node_that_lost_its_shim_stays_out_after_a_reboot(node):
    node.boot()
    node.shim.unlink()
    assert not node.kubelet_starts()


def test_a_passing_fault_is_retried(node):
    node.fake("dnf", f'[ "$(grep -c ^dnf {node.root}/calls)" -ge 3 ]')
    assert node.boot() == 0
    assert len(node.calls("dnf")) == 3
    assert node.kubelet_starts()


@pytest.mark.parametrize(
    ("config", "architectures", "url"),
    [
        ({}, ("amd64",), "https://flox.dev/downloads/yumrepo/flox.x86_64-linux.rpm"),
        ({}, ("amd64", "arm64"), "https://flox.dev/downloads/yumrepo/flox.aarch64-linux.rpm"),
        (
            {"version": "1.14.0"},
            ("arm64",),
            "https://downloads.flox.dev/by-env/stable/rpm/flox-1.14.0.aarch64-linux.rpm",
        ),
        (
            {"rpm_url": "https://m.example/{arch}.rpm?a=$(id)&b='c'"},
            ("amd64",),
            "https://m.example/x86_64.rpm?a=$(id)&b='c'",
        ),
    ],
)
def test_the_package_is_the_one_for_the_node(node, config, architectures, url):
    node.boot(FloxConfig(**config), architectures)
    assert node.calls("dnf") == [f"dnf install -y {url}"]

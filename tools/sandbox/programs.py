"""Installs the sandbox's pinned programs from conda-forge into the user's cache."""

import asyncio
import hashlib
import os
import shutil
import sys
from pathlib import Path

import filelock
import rattler
import rattler.exceptions

from . import SandboxError

CHANNEL = "conda-forge"
PINNED = {
    "pulumi-core": "3.125.0",
    "pulumi-sdk-python": "3.125.0",
    "terraform-provider-aws": "6.46.0",
    "terraform-provider-random": "3.9.0",
    "kubernetes-server": "1.34.3",
    "kubernetes-client": "1.34.3",
    "kubernetes-helm": "4.2.0",
    "etcd": "3.4.16",
}
# Of the solved dependencies, only these are used. The rest (a second Python, the kubelet) would be dead weight.
_RUNTIME_LIBRARIES = {"libgcc"}


def cache_directory() -> Path:
    if chosen := os.environ.get("EKS_PLATFORM_CACHE"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "eks-platform"


def install() -> Path:
    """Returns the prefix that holds the programs, installing them on first use."""
    digest = hashlib.sha256(repr(sorted(PINNED.items())).encode()).hexdigest()[:10]
    prefix = cache_directory() / f"programs-{digest}"
    finished = prefix / ".installed"
    if finished.exists():
        return prefix
    try:
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(f"{prefix}.lock"):
            if not finished.exists():
                shutil.rmtree(prefix, ignore_errors=True)  # what an interrupted install left
                asyncio.run(_download(prefix))
                finished.touch()
    except OSError as error:
        raise SandboxError(
            f"Cannot install the sandbox's programs in {prefix.parent}: {error}. "
            "Set EKS_PLATFORM_CACHE to a folder that you can write to."
        ) from error
    return prefix


async def _download(prefix: Path) -> None:
    platform = rattler.Subdir.current()
    packages = prefix.with_name("downloads")
    print(f"Installing the sandbox's programs from conda-forge into {prefix} (once, about 520 MB).", file=sys.stderr)
    try:
        solved = await rattler.solve(
            [CHANNEL],
            [f"{name}=={version}" for name, version in PINNED.items()],
            gateway=rattler.Gateway(cache_dir=packages / "index"),
            platforms=[platform, "noarch"],
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        wanted = [record for record in solved if record.name.normalized in PINNED.keys() | _RUNTIME_LIBRARIES]
        await rattler.install(wanted, prefix, cache_dir=packages, show_progress=sys.stderr.isatty())
    except rattler.exceptions.SolverError as error:
        raise SandboxError(
            f"conda-forge does not have the sandbox's programs for this platform ({platform}). "
            f"Use Linux on x86-64: a container, a virtual machine or WSL will do.\n{error}"
        ) from error
    except Exception as error:  # rattler's network errors share no base class
        raise SandboxError(f"Cannot download the sandbox's programs from conda-forge: {error}") from error
    shutil.rmtree(packages, ignore_errors=True)

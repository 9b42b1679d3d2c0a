"""Which EKS-optimized image a group runs."""

from dataclasses import dataclass

import pulumi
import pulumi_aws as aws

from ..cluster.handle import ClusterHandle
from ..config import NodeGroupConfig
from ..latch import latch
from ..naming import part_of


@dataclass(frozen=True)
class Ami:
    config: NodeGroupConfig
    cluster: ClusterHandle

    @property
    def type(self) -> str:
        """As a managed group names it."""
        machine = "ARM_64" if self._machine == "arm64" else "x86_64"
        if self._bottlerocket:
            return f"BOTTLEROCKET_{machine}{'_NVIDIA' if self.config.has_nvidia_gpu else ''}"
        return f"AL2023_{machine}_{self._variant.upper()}"

    @property
    def kubernetes_version(self) -> str:
        """An Amazon Linux release names its minor, which may trail the cluster's. A Bottlerocket release names none."""
        if self.config.release_version and not self._bottlerocket:
            return ".".join(self.config.release_version.split(".")[:2])
        return self.cluster.version

    def release_version(self, name: str, opts: pulumi.ResourceOptions) -> pulumi.Input[str]:
        """The pin, or the newest release as of the last change to `name`, the minor, the type or the generation."""
        newest = "latest/image_version" if self._bottlerocket else "recommended/release_version"
        return self.config.release_version or self._latched(name, newest, opts)

    def image_id(self, name: str, opts: pulumi.ResourceOptions) -> pulumi.Input[str]:
        pinned = self.config.release_version
        if not pinned:
            return self._latched(name, f"{'latest' if self._bottlerocket else 'recommended'}/image_id", opts)
        if self._bottlerocket:
            return self._parameter(f"{pinned}/image_id")
        image = f"amazon-eks-node-al2023-{self._machine}-{self._variant}-{self.kubernetes_version}"
        return self._parameter(f"{image}-v{pinned.rsplit('-', 1)[1]}/image_id")

    def _latched(self, name: str, parameter: str, opts: pulumi.ResourceOptions) -> pulumi.Output[str]:
        since = part_of(name, self.kubernetes_version, self.type, str(self.config.generation))
        return latch(since, self._parameter(parameter), opts)

    def _parameter(self, name: str) -> pulumi.Output[str]:
        if self._bottlerocket:
            flavour = "-nvidia" if self.config.has_nvidia_gpu else ""
            folder = f"bottlerocket/aws-k8s-{self.kubernetes_version}{flavour}/{self._machine}"
        else:
            folder = f"eks/optimized-ami/{self.kubernetes_version}/amazon-linux-2023/{self._machine}/{self._variant}"
        found = aws.ssm.get_parameter_output(name=f"/aws/service/{folder}/{name}", opts=self.cluster.account.lookups)
        return found.insecure_value  # `value` is always a secret, which would hide the version from previews.

    @property
    def _bottlerocket(self) -> bool:
        return self.config.os == "bottlerocket"

    @property
    def _machine(self) -> str:
        return "arm64" if self.config.architectures == ("arm64",) else "x86_64"

    @property
    def _variant(self) -> str:
        return "nvidia" if self.config.has_nvidia_gpu else "standard"

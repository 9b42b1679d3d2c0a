"""The add-ons that a stack turns on."""

import pulumi
import pulumi_kubernetes as k8s

from ..cluster.addon import install_addon
from ..cluster.handle import ClusterHandle
from ..cluster.workload_role import WorkloadRole
from ..component import Component
from ..config import AddonConfig, AddonsConfig, ExtraAddonConfig, WorkloadRoleConfig
from ..naming import fit

_ROLE_NAME_LIMIT = 50


class Addons(Component):
    """Storage, metrics and any other EKS add-on that runs as ordinary pods."""

    def __init__(
        self, name: str, config: AddonsConfig, cluster: ClusterHandle, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__("Addons", name, cluster.account, opts)
        self._label, self._cluster, self._compute = name, cluster, cluster.system.ready
        if config.ebs_csi:
            self._ebs_csi(config.ebs_csi)
        if config.metrics_server:
            self._metrics_server(config.metrics_server)
        for addon, settings in config.extra.items():
            self._extra(addon, settings)
        self.register_outputs({})

    def _ebs_csi(self, config: AddonConfig) -> None:
        cluster = self._cluster
        policy = cluster.account.managed_policy("service-role/AmazonEBSCSIDriverPolicy")
        role = WorkloadRole.for_controller(
            f"{self._label}-ebs-csi", "ebs-csi-controller-sa", cluster, self._child(), policy_arns=[policy]
        )
        controller = {"tolerations": cluster.system.tolerations, "extraVolumeTags": cluster.account.tags()}
        driver = install_addon(
            "aws-ebs-csi-driver",
            config,
            cluster,
            self._child([role, *self._compute]),
            owner=self._label,
            configuration={"controller": controller},
        )
        k8s.storage.v1.StorageClass(
            f"{self._label}-gp3",
            metadata={"name": "gp3", "annotations": {"storageclass.kubernetes.io/is-default-class": "true"}},
            provisioner="ebs.csi.aws.com",
            parameters={"type": "gp3", "encrypted": "true"},
            allow_volume_expansion=True,
            volume_binding_mode="WaitForFirstConsumer",  # The volume is made in the zone that its pod gets.
            opts=cluster.inside(self, [driver]),
        )

    def _metrics_server(self, config: AddonConfig) -> None:
        configuration = {"tolerations": self._cluster.system.tolerations}
        install_addon(
            "metrics-server",
            config,
            self._cluster,
            self._child(self._compute),
            owner=self._label,
            configuration=configuration,
        )

    def _extra(self, addon: str, config: ExtraAddonConfig) -> None:
        needs = list(self._compute)
        if config.role:
            role = WorkloadRoleConfig.model_construct(**dict(config.role))
            needs.append(
                WorkloadRole(fit(f"{self._label}-{addon}", _ROLE_NAME_LIMIT), role, self._cluster, self._child())
            )
        install_addon(addon, config, self._cluster, self._child(needs), owner=self._label)

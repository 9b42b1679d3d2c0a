"""The models as a program's author builds them."""

import copy
import pickle

import pytest
from pydantic import ValidationError

from eks_platform.config import (
    AddonsConfig,
    ClusterConfig,
    DiskConfig,
    ExtraAddonConfig,
    KubeletConfig,
    NetworkConfig,
    NodeGroupConfig,
    RoleConfig,
    StackConfig,
    SubnetsConfig,
)
from tests.components.config.stacks import load


def group(**settings):
    return NodeGroupConfig(**{"instance_types": ["m7i.large"], "size": {"min": 2, "max": 3}, **settings})


def test_python_names_and_plain_containers_give_what_the_file_gives():
    built = StackConfig(
        cluster=ClusterConfig(version="1.36", api_access=["1.2.3.4/32"]),
        node_groups={"system": group(disk=DiskConfig(size_gib=20))},
    )
    assert built == load()[0]
    assert built.node_groups["system"].instance_types == ("m7i.large",)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"size": {"min": 4, "max": 3}}, "min: 4 is above max"),
        ({"instance_types": ["t3.medium", "t4g.medium"]}, "one architecture"),
        ({"max_price": 1}, "maxPrice: needs type"),
        ({"lables": {}}, "lables"),
    ],
)
def test_a_faulty_model_cannot_be_built(settings, words):
    with pytest.raises(ValidationError, match=words):
        group(**settings)


def test_a_model_is_frozen():
    with pytest.raises(ValidationError, match="frozen"):
        group().capacity = "spot"


def test_none_turns_an_addon_off():
    assert AddonsConfig(ebs_csi=None).ebs_csi is None


def test_models_nest_as_objects_too():
    role = RoleConfig(namespace="a", service_account="b")
    assert ExtraAddonConfig(role=role).role.namespace == "a"
    subnets = SubnetsConfig(private=["10.0.0.0/24", "10.0.1.0/24"], intra=["10.0.2.0/28", "10.0.3.0/28"])
    network = NetworkConfig(nat="none", subnets=subnets)
    assert (network.zones, network.intra_subnets) == (2, True)


@pytest.mark.filterwarnings("error")
def test_a_config_survives_a_dump_and_a_copy():
    config, _ = load("group: {userData: echo, taints: 'a:NoSchedule'}, pool: {}, addons: {ebsCsi: true}, bastion: ")
    assert StackConfig.model_validate(config.model_dump(by_alias=True, mode="json")) == config
    assert pickle.loads(pickle.dumps(config)) == copy.deepcopy(config) == config


def test_kubelet_settings_dump_as_the_kubelet_spells_them():
    kubelet = KubeletConfig(cpu_cfs_quota=False, cluster_dns="10.0.0.2", image_gc_low_threshold_percent=50)
    assert kubelet.model_dump(by_alias=True, exclude_none=True, mode="json") == {
        "cpuCFSQuota": False,
        "clusterDNS": ["10.0.0.2"],
        "imageGCLowThresholdPercent": 50,
    }

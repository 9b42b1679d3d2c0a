import pytest

from eks_platform.cluster.control_plane import control_plane_subnets
from eks_platform.config import ClusterConfig, ConfigError
from eks_platform.network.handle import NetworkHandle, Subnet

ZONE_IDS = {"a": "use1-az1", "b": "use1-az3", "c": "use1-az4", "d": "use1-az6"}  # use1-az3 holds no control plane


def chosen(network_zones, cluster_zones=""):
    subnets = tuple(Subnet(zone, f"us-east-1{zone}", ZONE_IDS[zone]) for zone in network_zones)
    config = ClusterConfig(version="1.36", api_access="private", zones=[f"us-east-1{zone}" for zone in cluster_zones])
    return "".join(each.id for each in control_plane_subnets(config, NetworkHandle(None, "vpc", (), subnets)))


def test_the_control_plane_takes_the_first_two_zones_that_can_hold_it():
    assert chosen("abc") == chosen("abcd") == "ac"


def test_its_zones_can_be_named():
    assert chosen("abcd", "cd") == "cd"


@pytest.mark.parametrize(
    ("network_zones", "cluster_zones", "complaint"),
    [("ab", "", "needs two zones"), ("abc", "ab", "us-east-1b cannot hold an EKS control plane")],
)
def test_a_zone_that_cannot_hold_it_is_refused(network_zones, cluster_zones, complaint):
    with pytest.raises(ConfigError, match=complaint):
        chosen(network_zones, cluster_zones)

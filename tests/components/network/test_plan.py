from ipaddress import IPv4Network, IPv6Network
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from eks_platform.config import NetworkConfig
from eks_platform.network.plan import TIERS, ipv4_range, ipv6_range, tiers_of

vpc_ranges = st.builds(
    lambda offset, length: str(IPv4Network(((10 << 24) + offset, length), strict=False)),
    st.integers(0, 2**24 - 1),
    st.integers(16, 20),
)


def plan(cidr, zones, **more):
    config = NetworkConfig(cidr=cidr, zones=zones, **more)
    return {
        (tier, slot): IPv4Network(ipv4_range(config, tier, slot)) for tier in tiers_of(config) for slot in range(zones)
    }


@settings(derandomize=True, deadline=None, max_examples=50)
@given(vpc_ranges)
def test_subnets_of_six_zones_fit_the_vpc_and_never_overlap(cidr):
    subnets = plan(cidr, 6, intra_subnets=True)
    assert len(subnets) == 18
    assert all(subnet.subnet_of(IPv4Network(cidr)) and subnet.prefixlen <= 28 for subnet in subnets.values())
    assert not any(one.overlaps(other) for one, other in combinations(subnets.values(), 2))
    # A load balancer needs a /27.
    assert all(subnet.prefixlen <= 27 for (tier, _), subnet in subnets.items() if tier != "intra")


@settings(derandomize=True, deadline=None, max_examples=50)
@given(vpc_ranges, st.integers(1, 5), st.sampled_from(["single", "none"]))
def test_adding_a_zone_or_a_tier_renumbers_nothing(cidr, zones, nat):
    assert plan(cidr, zones, nat=nat).items() <= plan(cidr, zones + 1, intra_subnets=True).items()


def test_the_slots_are_those_that_deployed_stacks_have():
    subnets = plan("10.0.0.0/16", 2, intra_subnets=True)
    assert [str(subnet) for subnet in subnets.values()] == [
        *("10.0.0.0/19", "10.0.32.0/19"),
        *("10.0.192.0/22", "10.0.196.0/22"),
        *("10.0.224.0/24", "10.0.225.0/24"),
    ]


def test_every_slot_has_an_ipv6_range_of_its_own():
    ranges = {IPv6Network(ipv6_range("2001:db8:0:100::/56", tier, slot)) for tier in TIERS for slot in range(6)}
    assert len(ranges) == 18
    assert all(each.prefixlen == 64 and each.subnet_of(IPv6Network("2001:db8:0:100::/56")) for each in ranges)

"""The ingress rules against a plain model of who can reach which port.

The model knows nothing of networks or ranges: an address is a string of bits, a source is the bits that it fixes, and
it asks of one packet at a time whether a rule lets it in.
"""

from dataclasses import dataclass
from ipaddress import ip_address
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.policy.cases.model import aws
from tests.policy.harness import UNKNOWN, Declared, judge

WORLD, ADMIN = "no-world-ingress", "admin-ports-restricted"
SPELLINGS = {
    "tcp": ["tcp", "6", "TCP"],
    "udp": ["udp", "17"],
    "icmp": ["icmp", "1", "icmpv6", "58"],
    "other": ["50", "132"],
    "any": ["-1", "all"],
}
PORTS = [0, 21, 22, 23, 79, 80, 81, 442, 443, 444, 3388, 3389, 3390, 65535]
ADDRESSES = "0.0.0.0 2.0.0.0 3.4.5.6 10.1.2.3 11.0.0.0 100.64.0.0 100.128.0.0 172.16.0.0 172.32.0.0 192.168.1.0"
ADDRESSES += " 203.0.113.0 :: 2600:: 2601:: 2001:db8:: fc00:: fd12:: fe00::"


def bits(address, length):
    """The IP version, then the leading bits."""
    parsed = ip_address(address)
    return f"{parsed.version}{int(parsed):0{parsed.max_prefixlen}b}"[: length + 1]


def cidr(source):
    fixed, size = source[1:], 32 if source[0] == "4" else 128
    return f"{ip_address(int(fixed.ljust(size, '0'), 2).to_bytes(size // 8))}/{len(fixed)}"


LENGTHS = [0, 1, 6, 7, 8, 9, 10, 11, 12, 15, 16, 17, 23, 24, 32, 47, 48]
SOURCES = sorted({bits(address, length) for address in ADDRESSES.split() for length in LENGTHS})
PRIVATE = (bits("10.0.0.0", 8), bits("172.16.0.0", 12), bits("192.168.0.0", 16), bits("100.64.0.0", 10))
PRIVATE += (bits("fc00::", 7),)


@dataclass
class Ingress:
    protocol: str
    spelling: str
    first: int
    last: int
    sources: list

    def admits(self, protocol, port):
        if self.protocol in ("tcp", "udp"):
            return protocol == self.protocol and self.first <= port <= self.last
        return self.protocol in (protocol, "any")

    @property
    def public_sources(self):
        return [source for source in self.sources if not source.startswith(PRIVATE)]


def everyone_in(block, sources):
    if block.startswith(tuple(sources)):
        return True
    finer = any(source.startswith(block) for source in sources)
    return finer and everyone_in(block + "0", sources) and everyone_in(block + "1", sources)


def world_gets_in(rule, allowed_ports, allow_icmp, widest):
    # Blocks that are one bit wider than the widest that passes.
    blocks = [source.ljust(200, "0")[: widest[source[0]]] for source in rule.public_sources]
    probes = {near for port in PORTS for near in (port - 1, port, port + 1)} - set(allowed_ports)
    forbidden = [(protocol, port) for protocol in ("tcp", "udp") for port in probes] + [("other", 443)]
    forbidden += [] if allow_icmp else [("icmp", 443)]
    return any(rule.admits(*packet) for packet in forbidden) and any(
        everyone_in(block, rule.public_sources) for block in blocks
    )


def strangers_log_in(rule):
    wide = any(len(source) - 1 < {"4": 24, "6": 48}[source[0]] for source in rule.public_sources)
    return wide and (rule.admits("tcp", 22) or rule.admits("tcp", 3389))


@st.composite
def ingress(draw):
    protocol = draw(st.sampled_from(["tcp", "tcp", "tcp", *SPELLINGS]))
    first = draw(st.sampled_from(PORTS))
    last = max(first, draw(st.sampled_from([first, min(first + 1, 65535)]) | st.sampled_from(PORTS)))
    sources = draw(st.lists(st.sampled_from(SOURCES), min_size=1, max_size=3))
    if draw(st.booleans()) and len(sources[0]) < 32:
        sources[:1] = [sources[0] + "0", sources[0] + "1"]
    return Ingress(protocol, draw(st.sampled_from(SPELLINGS[protocol])), first, last, sources)


def written(rule, extra):
    return {
        "protocol": rule.spelling,
        "fromPort": rule.first,
        "toPort": rule.last,
        "cidrBlocks": extra + [cidr(source) for source in rule.sources if source[0] == "4"],
        "ipv6CidrBlocks": [cidr(source) for source in rule.sources if source[0] == "6"],
    }


def shapes(rule, extra):
    """Each resource that can say this, with the rule as the model should see it."""
    yield Declared("it", aws("ec2.SecurityGroup"), {"ingress": [*extra, written(rule, extra)]}), rule
    yield Declared("it", aws("ec2.DefaultSecurityGroup"), {"ingress": [written(rule, extra)]}), rule
    yield Declared("it", aws("ec2.SecurityGroupRule"), {"type": "ingress", **written(rule, extra)}), rule
    source = rule.sources[-1]
    inputs = {"ipProtocol": rule.spelling, "fromPort": rule.first, "toPort": rule.last}
    single = Declared("it", aws("vpc.SecurityGroupIngressRule"), inputs | {f"cidrIpv{source[0]}": cidr(source)})
    yield single, Ingress(rule.protocol, rule.spelling, rule.first, rule.last, [source])


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(
    rule=ingress(),
    extra=st.sampled_from([[], [UNKNOWN]]),
    allowed_ports=st.sampled_from([[80, 443], [], [79, 80, 81], [22, 443, 444]]),
    allow_icmp=st.booleans(),
    widest=st.sampled_from([{"4": 8, "6": 16}, {"4": 16, "6": 48}]),
)
def test_the_ingress_rules_agree_with_the_model(rule, extra, allowed_ports, allow_icmp, widest):
    for resource, modelled in shapes(rule, extra):
        assert_agreement(resource, modelled, allowed_ports, allow_icmp, widest)


def test_they_agree_at_every_edge():
    """Random rules seldom land where one bit or one port decides, so these vary one thing at a time."""
    wholes = [[source] for source in SOURCES]
    halves = [[source + "0", source + "1"] for source in SOURCES if len(source) <= 17]
    rules = [Ingress("tcp", "tcp", 22, 22, sources) for sources in wholes + halves]
    ranges = [(port, port) for port in PORTS] + list(pairwise(PORTS))
    for protocol, spellings in SPELLINGS.items():
        rules += [Ingress(protocol, spelling, *ports, ["4"]) for spelling in spellings for ports in ranges]
    for rule in rules:
        assert_agreement(*next(shapes(rule, [])), [80, 443], True, {"4": 8, "6": 16})


def assert_agreement(resource, modelled, allowed_ports, allow_icmp, widest):
    options = {"allowedPorts": allowed_ports, "allowIcmp": allow_icmp}
    options |= {"widestIpv4Prefix": widest["4"], "widestIpv6Prefix": widest["6"]}
    verdicts = judge(resource, config={WORLD: options}, only=[WORLD, ADMIN])
    assert bool(verdicts.of(WORLD)) == world_gets_in(modelled, allowed_ports, allow_icmp, widest), resource
    assert bool(verdicts.of(ADMIN)) == strangers_log_in(modelled), resource

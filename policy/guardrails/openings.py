"""Every way to write an ingress rule, read into one shape."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from . import kinds
from .resources import Resource
from .values import UNKNOWN, Unknown, as_text, dig, each, indexed, is_blank

ALL_PORTS = range(65536)
_PROTOCOL_NAMES = {"-1": "all", "6": "tcp", "17": "udp", "1": "icmp", "58": "icmpv6"}


@dataclass(frozen=True)
class Opening:
    """Traffic that a security group lets in. Any field but `label`, and any item of a list, may be UNKNOWN."""

    label: str
    protocol: str | Unknown
    from_port: Any
    to_port: Any
    cidrs: list[Any]
    prefix_lists: list[Any]
    advice: str = ""

    @property
    def ports_are_known(self) -> bool:
        return self.from_port is not UNKNOWN and self.to_port is not UNKNOWN

    @property
    def certain_ports(self) -> range:
        """The ports that are open if the protocol is TCP or UDP, whatever an unknown end turns out to be."""
        ends = [_port(end) for end in (self.from_port, self.to_port) if end is not UNKNOWN]
        if None in ends:
            return ALL_PORTS
        numbers = [end for end in ends if end is not None]
        return range(min(numbers), max(numbers) + 1) if numbers else range(0)

    @property
    def traffic(self) -> str:
        if self.protocol == "all":
            return "all traffic"
        if self.protocol is not UNKNOWN and self.protocol not in ("tcp", "udp"):
            return f"protocol {self.protocol}"
        ports = self.certain_ports
        span = f"port {ports[0]}" if len(ports) == 1 else f"ports {ports[0]}-{ports[-1]}"
        return span if self.protocol is UNKNOWN else f"{self.protocol} {span}"


def openings(resource: Resource) -> Iterator[Opening]:
    if resource.kind in kinds.GROUPS:
        for label, rule in indexed(resource.get("ingress"), "ingress"):
            yield _with_lists(label, rule)
    elif resource.kind == kinds.SECURITY_GROUP_RULE:
        direction = resource.get("type")
        if direction is UNKNOWN:
            yield _with_lists("The rule", UNKNOWN)
        elif str(direction).lower() != "egress":
            yield _with_lists("The rule", resource.inputs)
    elif resource.kind == kinds.INGRESS_RULE:
        yield Opening(
            "The rule",
            _protocol(resource.get("ipProtocol")),
            resource.get("fromPort"),
            resource.get("toPort"),
            cidrs=each([resource.get("cidrIpv4"), resource.get("cidrIpv6")]),
            prefix_lists=each(resource.get("prefixListId")),
        )
    elif resource.kind == kinds.NODE_GROUP:
        yield from _remote_access(resource)


def _with_lists(label: str, rule: Any) -> Opening:
    return Opening(
        label,
        _protocol(dig(rule, "protocol")),
        dig(rule, "fromPort"),
        dig(rule, "toPort"),
        cidrs=each(dig(rule, "cidrBlocks")) + each(dig(rule, "ipv6CidrBlocks")),
        prefix_lists=each(dig(rule, "prefixListIds")),
    )


def _remote_access(group: Resource) -> Iterator[Opening]:
    """Given no source group, EKS opens SSH, or RDP on Windows, to the internet."""
    sources = group.get("remoteAccess", "sourceSecurityGroupIds")
    if is_blank(group.get("remoteAccess")) or not (sources is UNKNOWN or is_blank(sources)):
        return
    port = 3389 if str(group.get("amiType")).startswith("WINDOWS") else 22
    cidr = UNKNOWN if sources is UNKNOWN else "0.0.0.0/0"
    yield Opening("remoteAccess", "tcp", port, port, [cidr], [], advice="Set remoteAccess.sourceSecurityGroupIds.")


def _protocol(value: Any) -> str | Unknown:
    if isinstance(value, Unknown):
        return value
    name = as_text(value).strip().lower()
    return _PROTOCOL_NAMES.get(name, name)


def _port(value: Any) -> int | None:
    """None for -1 and for no port, which mean every port."""
    text = as_text(value)
    return int(text) if text.isdecimal() else None

"""Which address ranges are too wide to trust."""

from collections.abc import Iterable
from ipaddress import IPv4Network, IPv6Network, collapse_addresses, ip_network
from typing import Any

from .rule import Options

Network = IPv4Network | IPv6Network

# Listed, because Python's `is_private` counts the documentation ranges and leaves out 100.64.0.0/10.
_PRIVATE = [ip_network(cidr) for cidr in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7")]


def width_options(ipv4: int, ipv6: int) -> dict[str, dict[str, Any]]:
    return {
        f"widestIpv{version}Prefix": {
            "description": f"The prefix length of the widest public IPv{version} range that passes.",
            "type": "integer",
            "minimum": 0,
            "maximum": bits,
            "default": default,
        }
        for version, bits, default in ((4, 32, ipv4), (6, 128, ipv6))
    }


WORLD_OPTIONS = width_options(ipv4=8, ipv6=16)


def widest_allowed(network: Network, options: Options) -> int:
    return int(options[f"widestIpv{network.version}Prefix"])


def too_wide(cidrs: Iterable[Any], options: Options) -> list[Network]:
    """The public ranges that are wider than the options allow."""
    return [network for network in _public(cidrs) if network.prefixlen < widest_allowed(network, options)]


def world_ranges(cidrs: Iterable[Any], options: Options) -> list[Network]:
    """Like `too_wide`, but also sees a wide range that was cut into narrow ones."""
    public = _public(cidrs)
    joined: list[Network] = [
        *collapse_addresses(network for network in public if isinstance(network, IPv4Network)),
        *collapse_addresses(network for network in public if isinstance(network, IPv6Network)),
    ]
    # The ranges as written, where they suffice, since those are what a reader will search for.
    return too_wide(public, options) or too_wide(joined, options)


def listed(networks: Iterable[Network]) -> str:
    return ", ".join(map(str, networks))


def _public(cidrs: Iterable[Any]) -> list[Network]:
    networks = []
    for cidr in cidrs:
        try:
            networks.append(ip_network(str(cidr).strip(), strict=False))
        except ValueError:
            continue  # unknown, which the caller reports, or no range at all, which AWS refuses
    return [network for network in dict.fromkeys(networks) if not _is_private(network)]


def _is_private(network: Network) -> bool:
    return any(network.network_address in private and network.broadcast_address in private for private in _PRIVATE)

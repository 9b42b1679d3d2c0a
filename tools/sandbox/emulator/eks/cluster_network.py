"""Where a control plane may be, who may reach it, and which addresses its services get."""

from ipaddress import IPv4Network, ip_network

from ..api import Json, Scope
from .rules import check_count, subnets_in_one_vpc
from .state import invalid

_ZONES_WITHOUT_CONTROL_PLANE = {"use1-az3", "usw1-az2", "cac1-az3"}
_PRIVATE = [IPv4Network(cidr) for cidr in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10")]
_DOCUMENTATION = [IPv4Network(cidr) for cidr in ("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24")]
_SPECIAL = ("0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "192.0.0.0/24", "198.18.0.0/15", "224.0.0.0/3")
_RESERVED = [*_PRIVATE, *_DOCUMENTATION, *map(IPv4Network, _SPECIAL)]


def new_vpc_config(scope: Scope, asked: Json) -> Json:
    subnets = subnets_in_one_vpc(scope, asked.get("subnetIds", []))
    if len(_zones(subnets)) < 2:
        raise invalid("Subnets specified must be in at least two different AZs")
    if unsupported := _zones([s for s in subnets if s["AvailabilityZoneId"] in _ZONES_WITHOUT_CONTROL_PLANE]):
        error = invalid(f"EKS does not support creating control plane instances in {', '.join(unsupported)}.")
        error.code = "UnsupportedAvailabilityZoneException"
        raise error
    defaults = {"endpointPublicAccess": True, "endpointPrivateAccess": False, "securityGroupIds": []}
    config = defaults | asked | {"vpcId": subnets[0]["VpcId"]}
    if not config.get("publicAccessCidrs"):
        config["publicAccessCidrs"] = ["0.0.0.0/0"] if config["endpointPublicAccess"] else []
    _check_endpoints(config)
    return config


def updated_vpc_config(scope: Scope, current: Json, asked: Json) -> Json:
    config = current | asked
    before = _zones(subnets_in_one_vpc(scope, current["subnetIds"]))
    after = _zones(subnets_in_one_vpc(scope, config["subnetIds"], current["vpcId"]))
    if after != before:
        raise invalid(
            f"Provided subnets belong to the AZs '{','.join(after)}'. But they should belong to the exact set of AZs "
            f"'{','.join(before)}' in which subnets were provided during cluster creation."
        )
    _check_endpoints(config)
    return config


def new_service_network(scope: Scope, vpc_config: Json, asked: Json) -> Json:
    config = {"ipFamily": "ipv4", "elasticLoadBalancing": {"enabled": False}} | asked
    if config["ipFamily"] == "ipv6":
        if "serviceIpv4Cidr" in asked:
            raise invalid("serviceIpv4Cidr cannot be specified when ipFamily is ipv6.")
        for subnet in subnets_in_one_vpc(scope, vpc_config["subnetIds"]):
            if not subnet.get("Ipv6CidrBlockAssociationSet"):
                raise invalid(f"The subnet {subnet['SubnetId']} has no IPv6 CIDR, which an IPv6 cluster needs.")
        return config | {"serviceIpv6Cidr": "fd5e:7a1c:90b3::/108"}

    (vpc,) = scope.aws("ec2:DescribeVpcs", VpcIds=[vpc_config["vpcId"]])["Vpcs"]
    vpc_ranges = [IPv4Network(block["CidrBlock"]) for block in vpc["CidrBlockAssociationSet"]]
    if "serviceIpv4Cidr" not in asked:
        in_ten = any(block.subnet_of(_PRIVATE[0]) for block in vpc_ranges)
        return config | {"serviceIpv4Cidr": "172.20.0.0/16" if in_ten else "10.100.0.0/16"}
    services = _ipv4_range(asked["serviceIpv4Cidr"])
    if not services or not 12 <= services.prefixlen <= 24 or not any(map(services.subnet_of, _PRIVATE)):
        raise invalid(f"The service CIDR {asked['serviceIpv4Cidr']} must be a private range between /24 and /12.")
    if any(map(services.overlaps, vpc_ranges)):
        raise invalid(f"The service CIDR {services} overlaps the VPC.")
    return config


def _check_endpoints(config: Json) -> None:
    if not config["endpointPublicAccess"] and not config["endpointPrivateAccess"]:
        raise invalid("Private and public endpoint access cannot both be false")
    check_count("publicAccessCidrs", len(config["publicAccessCidrs"]), 40)
    for cidr in config["publicAccessCidrs"]:
        network = _ipv4_range(cidr)
        if network and any(map(network.subnet_of, _RESERVED)):
            raise invalid(f"The following CIDRs are not allowed in publicAccessCidrs: [{cidr}]")


def _ipv4_range(cidr: str) -> IPv4Network | None:
    try:
        network = ip_network(cidr)
    except ValueError as error:
        raise invalid(f"The following CIDRs are invalid: [{cidr}]") from error
    return network if isinstance(network, IPv4Network) else None


def _zones(subnets: list[Json]) -> list[str]:
    return sorted({subnet["AvailabilityZone"] for subnet in subnets})

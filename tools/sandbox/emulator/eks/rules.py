"""Checks that several of EKS's resources share.

Messages avoid the words "does not exist": the Terraform provider takes them for IAM's delay, and retries for minutes.
"""

import re

from ..api import AwsError, Json, Scope
from .state import invalid


def check_name(kind: str, name: str, longest: int) -> None:
    if not re.fullmatch(r"[0-9A-Za-z][A-Za-z0-9_-]*", name) or len(name) > longest:
        raise invalid(
            f"The {kind} name {name!r} is invalid. It starts with a letter or digit, continues with letters, digits, "
            f"hyphens and underscores, and has at most {longest} characters."
        )


def check_count(what: str, count: int, most: int) -> None:
    if count > most:
        raise invalid(f"There are {count} {what}; the most allowed is {most}.")


def minor(version: str) -> int:
    if not re.fullmatch(r"1\.\d+", version):
        raise invalid(f"unsupported Kubernetes version {version}")
    return int(version.partition(".")[2])


def subnets_in_one_vpc(scope: Scope, subnet_ids: list[str], vpc_id: str | None = None) -> list[Json]:
    if not subnet_ids:
        raise invalid("Subnets are required.")
    try:
        subnets: list[Json] = scope.aws("ec2:DescribeSubnets", SubnetIds=subnet_ids)["Subnets"]
    except AwsError as error:
        raise invalid(f"Not all of these subnets were found: {', '.join(subnet_ids)}.") from error
    vpc_id = vpc_id or subnets[0]["VpcId"]
    if strays := [subnet["SubnetId"] for subnet in subnets if subnet["VpcId"] != vpc_id]:
        raise invalid(f"Subnets specified must belong to the VPC {vpc_id}; {', '.join(strays)} do not.")
    return subnets

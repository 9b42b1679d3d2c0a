"""Instances, and everything that launches them."""

import re
from collections.abc import Iterator
from typing import Any

from .. import kinds
from ..resources import Resource
from ..rule import Context, Finding, ResourceRule
from ..values import UNKNOWN, as_bool, dig, each, indexed, is_blank, shown

_VOLUME = "aws:ebs/volume:Volume"
_METADATA_DEFAULTS = "aws:ec2/instanceMetadataDefaults:InstanceMetadataDefaults"
_INSTANCES = (kinds.INSTANCE, kinds.SPOT_INSTANCE)
_ROOT_DEVICE = re.compile(r"(/dev/)?(xvda|sda)1?")

# A setting's path, and its value.
_Setting = tuple[str, Any]


def _check_imdsv2(resource: Resource, context: Context) -> Iterator[Finding]:
    may_be_unset = context.options["accountDefault"]
    if resource.kind in (kinds.LAUNCH_TEMPLATE, kinds.LAUNCH_CONFIGURATION):
        yield from _judge_metadata("metadataOptions.", resource.get("metadataOptions"), may_be_unset)
    elif resource.kind in _INSTANCES:
        yield from _judge_metadata(
            "metadataOptions.", resource.get("metadataOptions"), may_be_unset or _has_template(resource)
        )
    elif resource.kind == kinds.NODE_CLASS:
        # Karpenter's default is "required".
        yield from _judge_metadata("spec.metadataOptions.", resource.get("spec", "metadataOptions"), may_be_unset=True)
    elif resource.kind == _METADATA_DEFAULTS and resource.get("httpTokens") != "no-preference":
        yield from _judge_metadata("", resource.inputs, may_be_unset=True)
    elif resource.kind == kinds.SPOT_FLEET and not may_be_unset:
        for label, launch in _fleet_launches(resource):
            yield UNKNOWN if launch is UNKNOWN else f"{label} cannot require IMDSv2. Use launchTemplateConfigs."
    elif resource.kind == kinds.NODE_GROUP:
        yield from _judge_default_template(resource)


def _judge_metadata(prefix: str, options: Any, may_be_unset: bool) -> Iterator[Finding]:
    tokens, endpoint = dig(options, "httpTokens"), dig(options, "httpEndpoint")
    if tokens == "required" or endpoint == "disabled" or (may_be_unset and is_blank(tokens)):
        return
    yield UNKNOWN if UNKNOWN in (tokens, endpoint) else f'{prefix}httpTokens is {shown(tokens)}. Set it to "required".'


def _judge_default_template(group: Resource) -> Iterator[Finding]:
    """The template that EKS makes for a group without one requires IMDSv2 on AL2023, which is the default."""
    ami_type, template = group.get("amiType"), group.get("launchTemplate")
    if is_blank(ami_type) or str(ami_type).startswith("AL2023") or not (template is UNKNOWN or is_blank(template)):
        return
    if UNKNOWN in (ami_type, template):
        yield UNKNOWN
    else:
        yield f"Nothing makes its {ami_type} nodes require IMDSv2. Give it a launchTemplate that does."


def _check_volumes(resource: Resource, context: Context) -> Iterator[Finding]:
    for path, value in _encryption_settings(resource):
        encrypted = as_bool(value)
        if encrypted is UNKNOWN:
            yield UNKNOWN
        elif encrypted is False or (encrypted is None and not context.options["accountDefault"]):
            yield f"{path} is {shown(value)}. Set it to true."


def _encryption_settings(resource: Resource) -> Iterator[_Setting]:
    """The setting that decides, for each volume that the resource makes. An undeclared root volume is one of them."""
    if resource.kind == _VOLUME:
        yield "encrypted", resource.get("encrypted")
    elif resource.kind == kinds.LAUNCH_TEMPLATE:
        yield from _mapped_volumes("blockDeviceMappings", resource.get("blockDeviceMappings"))
    elif resource.kind == kinds.NODE_CLASS:
        mappings, family = resource.get("spec", "blockDeviceMappings"), resource.get("spec", "amiFamily")
        # Karpenter's own mappings are encrypted. It has none for a custom AMI.
        if not is_blank(mappings) or family == "Custom":
            yield from _mapped_volumes("spec.blockDeviceMappings", mappings)
        elif family is UNKNOWN:
            yield "spec.amiFamily", UNKNOWN
    elif resource.kind in (*_INSTANCES, kinds.LAUNCH_CONFIGURATION):
        root, others = resource.get("rootBlockDevice"), resource.get("ebsBlockDevices")
        if not is_blank(root):
            yield "rootBlockDevice.encrypted", dig(root, "encrypted")
        elif not _has_template(resource):
            yield from _undeclared_root("rootBlockDevice.encrypted", each(others))
        yield from _listed_volumes("ebsBlockDevices", others)
    elif resource.kind == kinds.SPOT_FLEET:
        for label, launch in _fleet_launches(resource):
            roots, others = dig(launch, "rootBlockDevices"), dig(launch, "ebsBlockDevices")
            if is_blank(roots):
                yield from _undeclared_root(f"{label}.rootBlockDevices[0].encrypted", each(others))
            yield from _listed_volumes(f"{label}.rootBlockDevices", roots)
            yield from _listed_volumes(f"{label}.ebsBlockDevices", others)
    elif resource.kind == kinds.NODE_GROUP:
        template = resource.get("launchTemplate")
        if template is UNKNOWN or is_blank(template):
            yield "It has no launchTemplate, so its root volumes' ebs.encrypted", dig(template, "encrypted")


def _listed_volumes(label: str, devices: Any) -> Iterator[_Setting]:
    for path, device in indexed(devices, label):
        if as_bool(dig(device, "noDevice")) is not True:
            yield f"{path}.encrypted", dig(device, "encrypted")


def _mapped_volumes(label: str, mappings: Any) -> Iterator[_Setting]:
    # A mapping without `ebs` is an instance store, or removes a device.
    volumes = [(path, mapping) for path, mapping in indexed(mappings, label) if dig(mapping, "ebs") is not None]
    for path, mapping in volumes:
        yield f"{path}.ebs.encrypted", dig(mapping, "ebs", "encrypted")
    path = f"{label} has no root volume (/dev/xvda or /dev/sda1), so that volume's ebs.encrypted"
    yield from _undeclared_root(path, [mapping for _, mapping in volumes])


def _undeclared_root(path: str, devices: list[Any]) -> Iterator[_Setting]:
    """A setting that is not set, unless one of the devices is the root volume."""
    names = [dig(device, "deviceName") for device in devices]
    if not any(_ROOT_DEVICE.fullmatch(str(name)) for name in names):
        yield path, UNKNOWN if UNKNOWN in names else None


def _check_public_addresses(resource: Resource, _: Context) -> Iterator[Finding]:
    for path, value in _public_address_settings(resource):
        public = as_bool(value)
        if public is UNKNOWN:
            yield UNKNOWN
        elif public:
            yield f"{path} is true. Set it to false, and reach the internet through NAT."


def _public_address_settings(resource: Resource) -> Iterator[_Setting]:
    key = "associatePublicIpAddress"
    if resource.kind == kinds.LAUNCH_TEMPLATE:
        for label, interface in indexed(resource.get("networkInterfaces"), "networkInterfaces"):
            yield f"{label}.{key}", dig(interface, key)
    elif resource.kind == kinds.LAUNCH_CONFIGURATION:
        yield key, resource.get(key)
    elif resource.kind == kinds.SPOT_FLEET:
        for label, launch in _fleet_launches(resource):
            yield f"{label}.{key}", dig(launch, key)
    elif resource.kind == kinds.NODE_CLASS:
        yield "spec.associatePublicIPAddress", resource.get("spec", "associatePublicIPAddress")


def _has_template(instance: Resource) -> bool:
    """What an instance leaves unset comes from its template, which is judged by itself."""
    return not is_blank(instance.get("launchTemplate"))


def _fleet_launches(fleet: Resource) -> list[tuple[str, Any]]:
    return indexed(fleet.get("launchSpecifications"), "launchSpecifications")


def _account_default(what: str) -> dict[str, dict[str, Any]]:
    description = f"Set this if the account {what} by default. A setting that is left out then passes."
    return {"accountDefault": {"description": description, "type": "boolean", "default": False}}


RULES = [
    ResourceRule(
        "imdsv2-required", "Instances must require IMDSv2.", _check_imdsv2, options=_account_default("requires IMDSv2")
    ),
    ResourceRule(
        "volumes-encrypted",
        "EBS volumes must be encrypted.",
        _check_volumes,
        options=_account_default("encrypts volumes"),
    ),
    ResourceRule("no-public-node-addresses", "Nodes must not be given public IP addresses.", _check_public_addresses),
]

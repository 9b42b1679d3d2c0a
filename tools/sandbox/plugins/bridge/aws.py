"""What the `aws` plugin adds to the bridge: it reaches only the emulator, and hands down its region and tags."""

import json
import os
from typing import Any

from google.protobuf.empty_pb2 import Empty

from .. import PluginError
from ..environment import emulator_url
from ..protocol import provider_pb2 as pb
from ..server import Engine
from ..values import UNKNOWN, Properties, Urn, has_unknown
from .provider import Bridge
from .shapes import Shape

# Assumed roles aside, the rest say where AWS is, how to reach it or whose account it must be, and are dropped.
_HONOURED_SETTINGS = ("region", "defaultTags", "ignoreTags")
_ENGINE_SETTINGS = ("version", "pluginDownloadURL")
_FORCED_SETTINGS = {"skipMetadataApiCheck": True, "skipRegionValidation": True, "s3UsePathStyle": True, "maxRetries": 3}
_INHERITED_VARIABLES = (
    "AWS_ACCESS_KEY_ID",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
    "AWS_REGION",
    "AWS_DEFAULT_REGION",
)


class AwsBridge(Bridge):
    replacing_settings = ("region",)

    def __init__(self, package: str, engine: Engine) -> None:
        super().__init__(package, engine)
        self._emulator = emulator_url()

    def provider_environment(self) -> dict[str, str]:
        return {name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ} | {
            "AWS_ENDPOINT_URL": self._emulator,
            # Should a client ever choose another host, its request still goes no further than the emulator.
            "HTTP_PROXY": self._emulator,
            "HTTPS_PROXY": self._emulator,
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "HOME": os.devnull,
            "TF_LOG_PROVIDER_AWS": "off",
            # In the mode in which its tests replay recordings, the provider does not wait between polls.
            "VCR_MODE": "REPLAY_ONLY",
            "VCR_PATH": os.devnull,
        }

    def _setting(self, name: str) -> Any:
        """Settings that are not strings arrive as JSON text."""
        value = self.settings.get(name)
        if name == "region" or not isinstance(value, str):
            return value
        try:
            return json.loads(value)
        except ValueError as error:
            raise PluginError(f"aws:{name} must be a structured value, not plain text.") from error

    def provider_config(self, shape: Shape) -> Properties:
        known = {field.name for field in shape.fields.values()}.union(_ENGINE_SETTINGS)
        for name in sorted(self.settings.keys() - known):
            if not name.startswith("__"):
                from difflib import get_close_matches

                hint = "".join(f" Did you mean aws:{close}?" for close in get_close_matches(name, known, n=1))
                raise PluginError(f"aws:{name} is not a setting of the AWS provider.{hint}")
        config = {name: self._setting(name) for name in _HONOURED_SETTINGS}
        return config | {"assumeRoles": self._assumed_roles()} | _FORCED_SETTINGS

    def _assumed_roles(self) -> Any:
        roles, web_identity = self._setting("assumeRoles") or [], self._setting("assumeRoleWithWebIdentity")
        if isinstance(roles, list) and isinstance(web_identity, dict) and web_identity.get("roleArn"):
            # The caller becomes that role all the same, and no real token is read.
            return [{key: web_identity.get(key) for key in ("roleArn", "sessionName")}, *roles]
        return roles

    def delete(self, request: pb.DeleteRequest) -> Empty:
        if Urn.parse(request.urn).token != "aws:eks/cluster:Cluster":
            return super().delete(request)
        from .cluster_deletion import delete_cluster

        last_role = next((role.get("roleArn") for role in reversed(self._assumed_roles())), None)
        delete_cluster(request.id, request.properties.fields["region"].string_value, last_role)
        return Empty()

    def inherited_inputs(self, shape: Shape, inputs: Properties) -> Properties:
        inherited: Properties = {}
        region, all_tags = shape.fields.get("region"), shape.fields.get("tags_all")
        if region and region.settable and not region.deprecated and "region" not in inputs and self._setting("region"):
            inherited["region"] = self._setting("region")
        # Only the types written with Terraform's older SDK can be given `tags_all`, and only they get it.
        if all_tags and all_tags.settable:
            inherited["tagsAll"] = self._all_tags(inputs.get("tags", {}))
        return inherited

    def _all_tags(self, tags: Any) -> Any:
        if has_unknown(tags):
            return UNKNOWN
        ignored = self._setting("ignoreTags") or {}
        merged = ((self._setting("defaultTags") or {}).get("tags") or {}) | tags
        return {
            key: value
            for key, value in merged.items()
            if key not in (ignored.get("keys") or ()) and not key.startswith(tuple(ignored.get("keyPrefixes") or ()))
        }

    def resource_config(self, shape: Shape, inputs: Properties) -> Properties:
        # The provider works `tags_all` out for itself.
        return super().resource_config(shape, {key: value for key, value in inputs.items() if key != "tagsAll"})

"""Pulumi's gRPC messages, loaded without the rest of its SDK, which would double a plugin's start-up time."""

import importlib
import sys
import types
from typing import TYPE_CHECKING

from .environment import package_directory

if TYPE_CHECKING:
    from pulumi.runtime.proto import engine_pb2, plugin_pb2, provider_pb2, resource_pb2, status_pb2
else:
    # The generated modules import only one another, relatively, so they load under any package name.
    _package = sys.modules["_pulumi_messages"] = types.ModuleType("_pulumi_messages")
    _package.__path__ = [str(package_directory("pulumi") / "runtime" / "proto")]
    engine_pb2, plugin_pb2, provider_pb2, resource_pb2, status_pb2 = (
        importlib.import_module(f"_pulumi_messages.{name}_pb2")
        for name in ("engine", "plugin", "provider", "resource", "status")
    )

__all__ = ["engine_pb2", "plugin_pb2", "provider_pb2", "resource_pb2", "status_pb2"]

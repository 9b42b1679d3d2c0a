"""The engine's resource monitor, with which a component registers itself and its children."""

from typing import Any

import grpc
from google.protobuf.message import Message

from .. import PluginError
from ..protocol import provider_pb2 as pb
from ..protocol import resource_pb2
from ..server import CHANNEL_OPTIONS
from ..values import RESOURCE, SIGNATURE, UNKNOWN, Properties, from_struct, to_struct
from .outputs import Output, Resource


def reference(resource: Resource) -> Output:
    value = {SIGNATURE: RESOURCE, "urn": resource.urn, "id": resource.id or UNKNOWN}
    return Output(value, frozenset([resource.urn]))


def serialize(properties: Properties) -> tuple[Properties, dict[str, list[str]]]:
    """The values that are set, and what each depends on."""
    outputs = {key: output for key, value in properties.items() if (output := Output.of(value)).value is not None}
    values = {key: output.serialize() for key, output in outputs.items()}
    return values, {key: sorted(output.dependencies) for key, output in outputs.items()}


class Monitor:
    def __init__(self, address: str, *, in_preview: bool) -> None:
        self._channel = grpc.insecure_channel(address, CHANNEL_OPTIONS)
        self._in_preview = in_preview

    def _send(self, method: str, request: Message) -> bytes:
        try:
            return bytes(self._channel.unary_unary(f"/pulumirpc.ResourceMonitor/{method}")(request.SerializeToString()))
        except grpc.RpcError as error:
            raise PluginError(error.details()) from error

    def register(self, token: str, name: str, inputs: Properties, **options: Any) -> Resource:
        values, dependencies = serialize(inputs)
        options.setdefault("dependencies", sorted({urn for urns in dependencies.values() for urn in urns}))
        request = resource_pb2.RegisterResourceRequest(
            type=token,
            name=name,
            object=to_struct(values),
            propertyDependencies={
                key: resource_pb2.RegisterResourceRequest.PropertyDependencies(urns=urns)
                for key, urns in dependencies.items()
            },
            acceptSecrets=True,
            acceptResources=True,
            supportsPartialValues=True,
            aliasSpecs=True,
            **options,
        )
        reply = resource_pb2.RegisterResourceResponse.FromString(self._send("RegisterResource", request))
        return Resource(reply.urn, reply.id, from_struct(reply.object), self._in_preview)

    def register_outputs(self, urn: str, outputs: Properties) -> None:
        request = resource_pb2.RegisterResourceOutputsRequest(urn=urn, outputs=to_struct(outputs))
        self._send("RegisterResourceOutputs", request)

    def look_up(self, urn: str) -> Resource:
        """A resource that the program has registered."""
        request = resource_pb2.ResourceInvokeRequest(
            tok="pulumi:pulumi:getResource", args=to_struct({"urn": urn}), acceptResources=True
        )
        found = from_struct(getattr(pb.InvokeResponse.FromString(self._send("Invoke", request)), "return"))
        return Resource(urn, found["id"], found["state"], self._in_preview)

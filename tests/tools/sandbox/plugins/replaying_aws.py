"""An `aws` plugin that answers as AWS did in a recording of pulumi-eks: python replaying_aws.py RECORDING ENGINE"""

import json
import sys
from pathlib import Path

from eks_platform.tools.sandbox.plugins.protocol import provider_pb2 as pb
from eks_platform.tools.sandbox.plugins.server import Engine, Plugin, serve
from eks_platform.tools.sandbox.plugins.values import to_struct


class Replay(Plugin):
    def configure(self, request):
        return pb.ConfigureResponse(supportsPreview=True)

    def check(self, request):
        return pb.CheckResponse(inputs=request.news)

    def create(self, request):
        if request.preview:
            return pb.CreateResponse(properties=request.properties)
        resources = json.loads(Path(sys.argv[1]).read_text())["resources"]
        recorded = next(each for each in resources if each["urn"] == request.urn)
        return pb.CreateResponse(id=recorded["id"], properties=to_struct(recorded["outputs"]))


serve(Replay("aws", Engine(sys.argv[-1])))

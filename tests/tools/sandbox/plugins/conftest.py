"""Two ways to use a plugin: through the real engine, or, much faster, by making the engine's calls ourselves."""

import json
import os
import subprocess
import textwrap
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import grpc
import psutil
import pytest
from google.protobuf import json_format, message_factory
from google.protobuf.empty_pb2 import Empty
from pulumi.runtime.proto import engine_pb2_grpc, provider_pb2


class Project:
    """A Pulumi project with one stack, in the sandbox."""

    def __init__(self, sandbox, folder, name, stack):
        self.sandbox, self.folder, self.stack = sandbox, folder, stack
        (folder / "Pulumi.yaml").write_text(f"name: {name}\nruntime: python\n")
        self.pulumi("stack", "init", stack)

    def write(self, program):
        (self.folder / "__main__.py").write_text(textwrap.dedent(program))

    def pulumi(self, *arguments, succeeds=True, env=None):
        result = self.sandbox.run(["pulumi", *arguments], cwd=self.folder, env=env)
        assert (result.returncode == 0) == succeeds, result.stdout + result.stderr
        return result.stdout if succeeds else result.stdout + result.stderr

    def up(self, **options):
        return self.pulumi("up", "--yes", "--skip-preview", **options)

    def resources(self):
        return json.loads(self.pulumi("stack", "export", "--show-secrets"))["deployment"].get("resources", [])


@pytest.fixture
def new_project(sandbox, tmp_path):
    return lambda name="plugins", stack=None: Project(sandbox, tmp_path, name, stack or f"s{uuid.uuid4().hex[:8]}")


class CallError(Exception):
    pass


class Provider:
    """A plugin's process, and the calls that the engine would make to it, with plain dicts for messages."""

    def __init__(self, process, warnings):
        self.process, self.warnings = process, warnings
        self.channel = grpc.insecure_channel(
            f"127.0.0.1:{int(process.stdout.readline())}", [("grpc.enable_http_proxy", 0)]
        )

    def call(self, method, **fields):
        described = provider_pb2.DESCRIPTOR.services_by_name["ResourceProvider"].methods_by_name[method]
        request = json_format.ParseDict(fields, message_factory.GetMessageClass(described.input_type)())
        send = self.channel.unary_unary(f"/pulumirpc.ResourceProvider/{method}")
        try:
            reply = send(request.SerializeToString(), timeout=300)
        except grpc.RpcError as error:
            raise CallError(error.details()) from None
        return json_format.MessageToDict(message_factory.GetMessageClass(described.output_type).FromString(reply))

    def invoke(self, token, **arguments):
        return self.call("Invoke", tok=token, args=arguments)["return"]

    def resource(self, token, name="it"):
        return Resource(self, f"urn:pulumi:stack::project::{token}::{name}")


class Resource:
    def __init__(self, provider, urn):
        self.provider, self.urn = provider, urn
        self.id, self.inputs, self.outputs = None, {}, {}

    def call(self, method, **fields):
        return self.provider.call(method, urn=self.urn, **fields)

    def check(self, inputs):
        reply = self.call("Check", olds=self.inputs, news=inputs, randomSeed=uuid.uuid4().hex)
        if "failures" in reply:
            raise CallError("\n".join(failure["reason"] for failure in reply["failures"]))
        return reply["inputs"]

    def preview(self, inputs):
        return self.call("Create", properties=self.check(inputs), preview=True)["properties"]

    def create(self, inputs):
        self.inputs = self.check(inputs)
        reply = self.call("Create", properties=self.inputs)
        self.id, self.outputs = reply["id"], reply["properties"]
        return self

    def _change(self, inputs, ignore):
        old = {"id": self.id, "olds": self.outputs, "oldInputs": self.inputs}
        return old | {"news": self.check(inputs), "ignoreChanges": list(ignore)}

    def diff(self, inputs, ignore=()):
        """The kind of change at each path, and under "order" how a replacement goes."""
        reply = self.call("Diff", **self._change(inputs, ignore))
        kinds = {path: each.get("kind", "ADD") for path, each in reply.get("detailedDiff", {}).items()}
        assert reply["changes"] == ("DIFF_SOME" if kinds else "DIFF_NONE")
        if reply.get("replaces"):
            kinds["order"] = "delete first" if reply.get("deleteBeforeReplace") else "create first"
        return kinds

    def update(self, inputs, ignore=()):
        change = self._change(inputs, ignore)
        self.outputs, self.inputs = self.call("Update", **change)["properties"], change["news"]

    def refresh(self):
        reply = self.call("Read", id=self.id, properties=self.outputs, inputs=self.inputs)
        self.id, self.inputs, self.outputs = reply.get("id"), reply.get("inputs"), reply.get("properties")

    def delete(self):
        self.call("Delete", id=self.id, properties=self.outputs)


class _Engine(engine_pb2_grpc.EngineServicer):
    def __init__(self):
        self.warnings = []

    def Log(self, request, context):  # noqa: N802
        self.warnings.append(request.message)
        return Empty()


@pytest.fixture(scope="module")
def start_provider(sandbox):
    def start(package, env=None, **settings):
        engine, server = _Engine(), grpc.server(ThreadPoolExecutor(1))
        engine_pb2_grpc.add_EngineServicer_to_server(engine, server)
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        cleanup.callback(server.stop, None)
        environment = {name: value for name, value in (sandbox.env | (env or {})).items() if value is not None}
        command = [f"pulumi-resource-{package}", f"127.0.0.1:{port}"]
        process = subprocess.Popen(command, env=environment, cwd=os.fspath(sandbox.directory), stdout=subprocess.PIPE)
        cleanup.enter_context(process)
        cleanup.callback(process.kill)
        provider = Provider(process, engine.warnings)
        text = {name: value if isinstance(value, str) else json.dumps(value) for name, value in settings.items()}
        provider.call("Configure", args=text)
        return provider

    with ExitStack() as cleanup:
        yield start


@pytest.fixture
def fails():
    return lambda message: pytest.raises(CallError, match=message)


class Cluster:
    def __init__(self, sandbox, name, region):
        self.sandbox = sandbox
        self.admin_kubeconfig = sandbox.admin_kubeconfig(name, region)
        self._token_command = ["--region", region, "eks", "get-token", "--cluster-name", name]
        self._described = sandbox.client("eks", region).describe_cluster(name=name)["cluster"]

    def kubeconfig(self, role=None):
        """For the caller, who made the cluster, or for another role."""
        arguments = self._token_command + (["--role", role] if role else [])
        address = {
            "server": self._described["endpoint"],
            "certificate-authority-data": self._described["certificateAuthority"]["data"],
        }
        return json.dumps(
            {
                "clusters": [{"name": "it", "cluster": address}],
                "users": [{"name": "it", "user": {"exec": {"command": "aws", "args": arguments}}}],
                "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
                "current-context": "it",
            }
        )

    def run(self, *argv):
        result = self.sandbox.run(argv, env={"KUBECONFIG": str(self.admin_kubeconfig)})
        assert result.returncode == 0, result.stderr
        return result.stdout

    def get(self, *what):
        return json.loads(self.run("kubectl", "get", *what, "--ignore-not-found", "--output=json") or "null")


@pytest.fixture(scope="module")
def cluster(sandbox):
    name, region = f"plugins-{uuid.uuid4().hex[:8]}", "eu-west-3"
    ec2, eks = sandbox.client("ec2", region), sandbox.client("eks", region)
    statement = {"Effect": "Allow", "Principal": {"Service": "eks.amazonaws.com"}, "Action": "sts:AssumeRole"}
    trust = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
    role = sandbox.client("iam", region).create_role(RoleName=name, AssumeRolePolicyDocument=trust)["Role"]["Arn"]
    subnets = [subnet["SubnetId"] for subnet in ec2.describe_subnets()["Subnets"] if subnet["DefaultForAz"]]
    eks.create_cluster(
        name=name, roleArn=role, resourcesVpcConfig={"subnetIds": subnets}, accessConfig={"authenticationMode": "API"}
    )
    yield Cluster(sandbox, name, region)
    eks.delete_cluster(name=name)


@pytest.fixture
def ended():
    def is_running(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    def wait(processes):
        deadline = time.monotonic() + 60
        while any(map(is_running, processes)) and time.monotonic() < deadline:
            time.sleep(0.1)
        return not any(map(is_running, processes))

    return wait

"""Nothing that a laptop is set up with leads out of the sandbox. A decoy on loopback plays everything outside."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from eks_platform.tools.sandbox.programs import cache_directory
from eks_platform.tools.sandbox.session import Sandbox

pytestmark = pytest.mark.sandbox

PROGRAM = """
import boto3, pulumi, pulumi_aws as aws
pulumi.export("provider", aws.get_caller_identity().account_id)
pulumi.export("boto3", boto3.client("sts", "us-east-1").get_caller_identity()["Account"])
"""


class Decoy(BaseHTTPRequestHandler):
    def handle(self):
        self.server.visits.append(self.rfile.readline())
        self.wfile.write(b"HTTP/1.0 403 Forbidden\r\n\r\n")


@pytest.fixture(scope="module")
def decoy():
    with ThreadingHTTPServer(("127.0.0.1", 0), Decoy) as server:
        server.visits, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def laptop(decoy, tmp_path_factory):
    """A sandbox started where every variable and file points at the decoy."""
    home = tmp_path_factory.mktemp("home")
    (home / ".aws").mkdir()
    (home / ".aws" / "config").write_text(f"[profile prod]\nendpoint_url = {decoy.url}\nregion = us-east-1\n")
    (home / ".pulumi").mkdir()
    (home / ".pulumi" / "credentials.json").write_text(json.dumps({"current": decoy.url}))
    addresses = (
        "AWS_ENDPOINT_URL AWS_ENDPOINT_URL_STS AWS_EC2_METADATA_SERVICE_ENDPOINT AWS_CONTAINER_CREDENTIALS_FULL_URI "
        "PULUMI_BACKEND_URL PULUMI_API HTTP_PROXY https_proxy VAULT_ADDR"
    )
    secrets = "AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN PULUMI_ACCESS_TOKEN SOME_FUTURE_TOKEN"
    variables = dict.fromkeys(addresses.split(), decoy.url) | dict.fromkeys(secrets.split(), "production-secret")
    variables |= {"HOME": home, "AWS_PROFILE": "prod", "AWS_CONFIG_FILE": home / ".aws" / "config"}
    variables |= {"PULUMI_HOME": home / ".pulumi", "EKS_PLATFORM_CACHE": cache_directory()}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, str(value))
        with Sandbox() as running:
            yield running


@pytest.fixture(autouse=True)
def the_decoy_gets_no_visit(decoy):
    yield
    visits, decoy.visits = decoy.visits, []
    assert visits == []


def write_project(folder, project=None, stack=None):
    (folder / "Pulumi.yaml").write_text(json.dumps({"name": folder.name, "runtime": "python"} | (project or {})))
    (folder / "Pulumi.dev.yaml").write_text(json.dumps(stack or {}))
    (folder / "__main__.py").write_text(PROGRAM)


def test_no_credential_or_address_is_inherited(laptop, decoy):
    seen = laptop.run(["env"]).stdout
    assert "production-secret" not in seen
    assert decoy.url not in seen
    assert laptop.run(["sh", "-c", "test -e ~/.aws/config"]).returncode == 1


def test_the_sessions_own_client_ignores_the_laptop(laptop):
    assert laptop.client("sts", "us-east-1").get_caller_identity()["Account"] == "123456789012"


def test_a_project_and_a_stack_that_point_elsewhere_deploy_here(laptop, decoy, tmp_path):
    config = {
        "aws:region": "us-east-1",
        "aws:profile": "prod",
        "aws:endpoints": [{"sts": decoy.url, "iam": decoy.url}],
        "aws:httpProxy": decoy.url,
        "aws:httpsProxy": decoy.url,
        "aws:ec2MetadataServiceEndpoint": decoy.url,
        "aws:skipMetadataApiCheck": False,
    }
    write_project(tmp_path, {"backend": {"url": decoy.url}}, {"config": config})
    script = "pulumi stack init dev >&2 && pulumi up --yes --skip-preview >&2 && pulumi stack output --json"
    result = laptop.run(["sh", "-c", script], cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout) == {"provider": "123456789012", "boto3": "123456789012"}
    assert {call.by_provider for call in laptop.calls()} == {True, False}


def test_any_other_host_is_sent_to_a_proxy_that_refuses(laptop, decoy):
    fetch = f"import urllib.request; urllib.request.urlopen('http://localhost:{decoy.server_port}')"
    assert "Connection refused" in laptop.run(["python", "-c", fetch]).stderr


def test_providers_named_in_the_project_are_refused(laptop, tmp_path):
    write_project(tmp_path, {"plugins": {"providers": [{"name": "aws", "path": "."}]}})
    for result in (laptop.run(["pulumi", "preview"], cwd=tmp_path), laptop.run(["pulumi", "-C", tmp_path, "preview"])):
        assert result.returncode == 1
        assert "--plugin NAME=PATH" in result.stderr


def test_a_cloud_secrets_provider_is_refused_for_the_stack_in_play(laptop, decoy, tmp_path):
    provider = f"awskms://alias/prod?region=us-east-1&endpoint={decoy.url}"
    write_project(tmp_path, stack={"secretsprovider": provider, "encryptedkey": "AAAA"})

    def pulumi(*arguments):
        return laptop.run(["pulumi", *arguments], cwd=tmp_path)

    assert "eks-platform rehearse" in pulumi("stack", "init", "dev").stderr
    assert "its own passphrase" in pulumi("stack", "init", "other", f"--secrets-provider={provider}").stderr
    assert pulumi("stack", "init", "other").returncode == 0
    assert "eks-platform rehearse" in pulumi("preview", "--config-file", "Pulumi.dev.yaml").stderr
    (tmp_path / "Pulumi.dev.yaml").replace(tmp_path / "Pulumi.other.yaml")
    assert "eks-platform rehearse" in pulumi("preview").stderr


def test_logging_in_elsewhere_is_refused(laptop, decoy):
    assert "keeps its own state" in laptop.run(["pulumi", "login", decoy.url]).stderr


def test_an_esc_environment_is_not_opened(laptop, tmp_path):
    write_project(tmp_path, stack={"environment": ["production"]})
    result = laptop.run(["sh", "-c", "pulumi stack init dev && pulumi preview"], cwd=tmp_path)
    assert "does not support environments" in result.stderr

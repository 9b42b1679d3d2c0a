"""Reads user data back with programs and schemas that are not ours."""

import email
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import jsonschema
import pytest
import yaml
from filelock import FileLock

from eks_platform.tools.sandbox.programs import cache_directory

_READ_WITH_CLOUD_INIT = """
import json, sys
from cloudinit import user_data, util
def parts(text):
    found = (part for part in user_data.convert_string(text).walk() if not part.is_multipart())
    return [(part.get_content_type(), util.fully_decoded_payload(part)) for part in found]
json.dump([parts(text) for text in json.load(sys.stdin)], sys.stdout, default=bytes.decode)
"""


def parts_of(text, content_type):
    message = email.message_from_string(text)
    assert message.is_multipart()
    assert not any(part.defects for part in message.walk())
    return [part.get_payload() for part in message.get_payload() if part.get_content_type() == content_type]


def scripts_of(text):
    return parts_of(text, "text/x-shellscript")


def node_configs_of(text):
    return [yaml.safe_load(part) for part in parts_of(text, "application/node.eks.aws")]


def node_config_validator(reference):
    """nodeadm ignores unknown fields, so its schema is closed here."""
    crd = yaml.safe_load((reference / "amazon-eks-ami" / "node.eks.aws_nodeconfigs.yaml").read_text())

    def closed(schema):
        if schema.get("additionalProperties", {}).get("x-kubernetes-preserve-unknown-fields"):
            return {"type": "object"}  # The CRD calls each kubelet setting an object; nodeadm takes any JSON there.
        if "properties" not in schema:
            return schema
        properties = {key: closed(child) for key, child in schema["properties"].items()}
        return {**schema, "properties": properties, "additionalProperties": False}

    return jsonschema.Draft4Validator(closed(crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]))


def shellcheck(script):
    """Its complaints, if any."""
    program = Path(sys.executable).with_name("shellcheck")
    done = subprocess.run([program, "-"], input=script, capture_output=True, text=True)
    return done.stdout + done.stderr


def read_with_cloud_init(texts):
    """For each text, the (content type, content) of the parts that Debian's cloud-init finds."""
    done = subprocess.run(
        [sys.executable, "-c", _READ_WITH_CLOUD_INIT],
        input=json.dumps(texts),
        env={**os.environ, "PYTHONPATH": str(_cloud_init())},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return [[tuple(part) for part in parts] for parts in json.loads(done.stdout)]


def _cloud_init():
    """Unpacked into the cache and never installed: installed, it would look for a metadata service at boot."""
    cache = cache_directory() / "tests"
    cache.mkdir(parents=True, exist_ok=True)
    library = cache / "cloud-init/usr/lib/python3/dist-packages"
    with FileLock(cache / "cloud-init.lock"), tempfile.TemporaryDirectory(dir=cache) as scratch:
        if not library.exists():
            download = ["apt-get", "download", "cloud-init"]
            if not shutil.which("apt-get") or subprocess.run(download, cwd=scratch, capture_output=True).returncode:
                (pytest.fail if os.environ.get("CI") else pytest.skip)(
                    "`apt-get download cloud-init` does not work here"
                )
            (package,) = Path(scratch).glob("*.deb")
            subprocess.run(["dpkg-deb", "--extract", package, f"{scratch}/files"], check=True)
            Path(scratch, "files").rename(cache / "cloud-init")
    return library

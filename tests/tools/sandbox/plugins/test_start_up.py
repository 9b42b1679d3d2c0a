"""A preview starts several plugins, so none may load an SDK to answer what it has answered before."""

import re

import pytest

HEAVY = re.compile(r"\| +(pulumi|pulumi_aws|pulumi_random|pulumi_kubernetes|kubernetes|boto3|yaml)$", re.MULTILINE)


@pytest.mark.parametrize(
    ("package", "token", "inputs"),
    [
        ("random", "random:index/randomId:RandomId", {"byteLength": 1}),
        ("aws", "aws:sqs/queue:Queue", {}),
        ("kubernetes", "kubernetes:core/v1:Namespace", {"apiVersion": "v1", "kind": "Namespace"}),
        ("eks", None, None),
    ],
)
def test_plugin_imports_no_sdk(start_provider, capfd, package, token, inputs):
    for env in ({}, {"PYTHONPROFILEIMPORTTIME": "1"}):
        provider = start_provider(package, env=env, region="us-east-1")
        if token:
            provider.resource(token).check(inputs)
    imports = capfd.readouterr().err
    assert "grpc" in imports
    assert HEAVY.findall(imports) == []

"""What a user sees when the real engine runs a stack file that cannot work."""

import pytest

from tests.support.projects import Project, example_config


def refused(sandbox, tmp_path, config):
    stack = Project.platform(tmp_path).stack(sandbox, config)
    run = stack.up()
    assert not run.ok
    assert [step.urn for step in run.changes if step.type.startswith("aws:")] == []
    assert not any("Traceback" in each.message for each in run.diagnostics)
    return run.error_text.replace(stack.name, "NAME")


def test_all_faults_are_reported_together_before_any_resource(sandbox, tmp_path):
    config = example_config("dev")
    config["eks-platform:nodeGroups"]["flox"]["instanceTypes"] = ["t3.medium", "t4g.medium"]
    config["eks-platform:nodeGroups"]["system"]["userData"] = "# padding\n" * 1500
    config["eks-platform:karpentr"] = config.pop("eks-platform:karpenter")
    first, *lines = refused(sandbox, tmp_path, config).splitlines()
    assert first == "Pulumi.NAME.yaml has 3 problems:"
    assert sorted(line.split(":")[0] for line in lines if not line.startswith("    ")) == [
        "  karpentr",
        "  nodeGroups.flox.instanceTypes",
        "  nodeGroups.system.userData",
    ]


@pytest.mark.parametrize(
    ("section", "settings", "complaint"),
    [
        (
            "cluster",
            {"access": [{"principal": "arn:aws:iam::123456789012:role/boss", "level": "admin"}]},
            "cluster.access: you are deploying as",
        ),
        ("network", {"zones": ["us-east-1a", "us-east-1z"]}, "network.zones: there is no us-east-1z"),
        ("network", {"endpoints": ["s3", "ecrr.dkr"]}, "network.endpoints: us-east-1 has no endpoint for ecrr.dkr"),
    ],
    ids=["deployer", "zone", "endpoint"],
)
def test_what_only_aws_can_tell_is_also_refused_before_any_resource(sandbox, tmp_path, section, settings, complaint):
    config = example_config("dev")
    config[f"eks-platform:{section}"] |= settings
    assert complaint in refused(sandbox, tmp_path, config)


def test_a_pool_pinned_to_a_release_older_than_its_kubernetes_is_refused_at_the_preview(sandbox, tmp_path):
    config = example_config("dev")
    config["eks-platform:karpenter"]["nodePools"]["default"]["releaseVersion"] = "v20240101"
    preview = Project.platform(tmp_path).stack(sandbox, config).preview()
    assert (
        "karpenter.nodePools.default.releaseVersion: v20240101 was not published for Kubernetes" in preview.error_text
    )

import pytest

from eks_platform.tools.sandbox.session import Sandbox
from tests.support.projects import Project, example_config


@pytest.mark.sandbox
def test_two_stacks_from_one_file_share_an_account_and_a_region(tmp_path):
    config = example_config("production")
    config["eks-platform:cluster"] = {"version": "1.36", "apiAccess": ["1.2.3.4/32"]}
    with Sandbox() as sandbox:
        project = Project.platform(tmp_path)
        stacks = [project.stack(sandbox, config, name) for name in ("prod", "prod-eu")]
        for stack in stacks:
            stack.up().check()
        # Some creates, such as a queue's or an event rule's, take over a namesake where others would fail.
        first, second = ({each.get("arn") for each in stack.export()} - {None} for stack in stacks)
    assert len(first) > 30
    assert first & second == set()

"""One run of the command over stacks that are broken on purpose, to show that each check can fail."""

from pathlib import Path

import pytest

from tests.support.projects import PACK, Project

pytestmark = pytest.mark.sandbox

PROGRAMS = Path(__file__).parent / "programs"
SUBNETS = ["subnet-0123456789abcdef0", "subnet-0123456789abcdef1"]


@pytest.fixture(scope="module")
def result(tmp_path_factory, rehearse):
    project = Project.program(tmp_path_factory.mktemp("broken"), (PROGRAMS / "broken.py").read_text())
    stacks = ("crowded", "stuck", "refused")
    for name in stacks:
        project.configure(name, {"aws:region": "us-east-1", "test:subnetIds": SUBNETS})
    flags = [flag for name in stacks for flag in ("--stack", name)]
    return rehearse(project.directory, *flags, "--policy-pack", PACK, "--charts", PROGRAMS)


def problems(result, stack, name):
    check = result.check(stack, name)
    assert check["outcome"] == "failed"
    return check["problems"]


def placement(result, workload):
    return next(each for each in result.stack("crowded")["placements"] if each["workload"] == workload)


def test_the_status_is_1_and_the_verdict_opens_the_report(result):
    assert result.status == result.json["exitStatus"] == 1
    assert result.markdown.startswith("## Failed: ")


def test_stacks_deploy_in_order_and_are_destroyed_in_reverse_with_plain_progress(result):
    phases = [line.rpartition(" (")[0] for line in result.stderr.splitlines()]

    assert [phase for phase in phases if phase.endswith((": up", ": destroy"))] == [
        "crowded: up",
        "stuck: up",
        "refused: up",
        "refused: destroy",
        "stuck: destroy",
        "crowded: destroy",
    ]
    assert "\x1b" not in result.stderr + result.stdout


def test_a_policy_violation_names_the_resource(result):
    assert any(each.startswith("untagged ") and "Owner" in each for each in problems(result, "crowded", "policy"))


def test_a_value_that_never_settles_fails_the_second_preview(result):
    (problem,) = problems(result, "crowded", "second preview")

    assert problem.startswith("update log group restless: tag Run: ")


def test_placement_fails_for_exactly_the_pods_that_have_no_node(result):
    homeless = {problem.partition(": ")[0] for problem in problems(result, "crowded", "placement")}

    assert homeless == {"karpenter", "asleep", "greedy-controller", "a plain pod", "a Flox pod"}


def test_two_karpenter_replicas_do_not_fit_one_node_though_coredns_does(result):
    assert placement(result, "karpenter")["problem"].startswith("1 of 2 pods fit nowhere")
    assert placement(result, "CoreDNS")["hosts"] == ["node group single"]


def test_an_empty_group_that_nothing_scales_hosts_a_users_pod_but_no_controller(result):
    assert placement(result, "a pod of runtime class batch")["hosts"] == ["node group empty"]
    assert placement(result, "asleep")["hosts"] == []


def test_the_pods_of_a_rendered_chart_are_its_own_and_only_the_other_charts_are_asked_for(result):
    assert placement(result, "modest-controller")["hosts"] == ["node group single"]
    assert "Insufficient cpu" in placement(result, "greedy-controller")["problem"]
    assert sorted(result.stack("crowded")["chartCommands"]) == [
        f"helm pull oci://registry.example/{name} --version 1.0.0 --destination charts"
        for name in ("asleep", "karpenter")
    ]


def test_a_leak_is_a_leftover_and_what_is_retained_or_made_up_is_not(result):
    assert problems(result, "crowded", "leftovers") == ["logs:log-group leaked"]
    assert "Retained on purpose: logs:log-group kept" in result.check("crowded", "leftovers")["summary"]


def test_protection_that_the_program_sets_itself_is_lifted_for_the_destroy(result):
    assert result.check("crowded", "destroy")["outcome"] == "passed"


def test_a_delete_that_aws_refuses_fails_the_destroy(result):
    assert "BucketNotEmpty" in problems(result, "stuck", "destroy")[0]


def test_an_object_that_a_charts_own_crd_refuses_fails_the_deploy(result):
    (problem,) = problems(result, "refused", "up")

    assert problem.startswith("misshapen ")
    assert ".size" in problem


def test_a_failed_deploy_skips_the_checks_after_it_and_is_still_cleaned_up(result):
    outcomes = [result.check("refused", name)["outcome"] for name in ("second preview", "destroy", "leftovers")]
    assert outcomes == ["skipped", "passed", "passed"]

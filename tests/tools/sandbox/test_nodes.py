"""The figures of a Node object."""

import csv

import pytest

from eks_platform.tools.sandbox.nodes import instance_type, node_object


def test_instance_types_agree_with_karpenters_table(reference):
    with (reference / "karpenter-provider-aws" / "instance-types.csv").open() as table:
        rows = list(csv.DictReader(table))
    wrong = [
        row["instance_type"]
        for row in rows
        if not (found := instance_type(row["instance_type"])) or found.architecture != row["arch"]
    ]
    assert rows
    assert wrong == []


def test_allocatable_is_what_the_eks_ami_leaves():
    allocatable = node_object("n", "m5.large", "us-east-1", "us-east-1a")["status"]["allocatable"]
    assert (allocatable["cpu"], allocatable["pods"]) == ("1930m", "29")
    assert 6900 < int(allocatable["memory"].removesuffix("Mi")) < 7200


def test_a_gpu_type_offers_its_gpus():
    assert node_object("n", "g5.12xlarge", "us-east-1", "us-east-1a")["status"]["allocatable"]["nvidia.com/gpu"] == "4"


def test_a_family_newer_than_the_table_is_estimated_from_its_name():
    future = instance_type("m19g.2xlarge")
    assert (future.architecture, future.cpus) == ("arm64", 8)


@pytest.mark.parametrize("name", ["m5.7xlarge", "large", "M5.large", ""])
def test_a_type_that_cannot_exist_is_refused(name):
    with pytest.raises(ValueError, match="not an EC2 instance type"):
        node_object("n", name, "us-east-1", "us-east-1a")

"""Property paths, and the changes that are described with them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eks_platform.tools.sandbox.plugins.changes import Change, compare, format_path, keep_ignored, parse_path

KEYS = st.text(st.sampled_from('ab1_.[]"\\/ -é'), max_size=6)


@settings(derandomize=True, deadline=None)
@given(st.lists(KEYS | st.integers(0, 20), min_size=1, max_size=4))
def test_any_path_survives_being_written_and_read(steps):
    assert parse_path(format_path(tuple(steps))) == tuple(steps)


def test_each_change_is_at_the_deepest_path_that_both_values_have():
    old = {"same": 1, "list": [1, 2], "flag": 1, "gone": {"a": 1}}
    new = {"same": 1, "list": [1, 3, 4], "flag": True}
    assert list(compare(old, new)) == [
        Change(("flag",), "UPDATE"),
        Change(("gone",), "DELETE"),
        Change(("list", 1), "UPDATE"),
        Change(("list", 2), "ADD"),
    ]


@pytest.mark.parametrize(
    ("path", "old", "new", "kept"),
    [
        ("a.b", {"a": {"b": 1, "c": 1}}, {"a": {"b": 2, "c": 2}}, {"a": {"b": 1, "c": 2}}),
        ("a", {"a": 0}, {}, {"a": 0}),
        ("a", {}, {"a": 1}, {}),
        ("a.b", {"a": {"b": 1}}, {}, {}),
        ("a[*].b", {"a": [{"b": 1}]}, {"a": [{"b": 2}, {"b": 2}]}, {"a": [{"b": 1}, {"b": 2}]}),
        ('tags["x.y"]', {"tags": {"x.y": "1"}}, {"tags": {"z": "2"}}, {"tags": {"x.y": "1", "z": "2"}}),
    ],
)
def test_ignored_path_keeps_the_old_value_or_its_absence(path, old, new, kept):
    assert keep_ignored(old, new, [path]) == kept

import pytest

from eks_platform.cluster.access import plan_access
from eks_platform.config import AccessConfig, ConfigError

ROLES = "arn:aws:iam::123456789012:role"
DEPLOYER = f"{ROLES}/teams/platform/deployer"


def grants(*entries):
    planned = plan_access([AccessConfig(**entry) for entry in entries], DEPLOYER)
    return {grantee.arn: grantee.namespaces_by_level for grantee in planned.values()}


def test_with_no_admin_listed_the_deployer_is_one():
    team = {"principal": f"{ROLES}/team", "level": "edit", "namespaces": ["shop"]}
    assert grants(team) == {f"{ROLES}/team": {"edit": ("shop",)}, DEPLOYER: {"admin": ()}}


@pytest.mark.parametrize("spelling", [DEPLOYER, f"{ROLES}/deployer"])
def test_listing_the_deployer_changes_nothing(spelling):
    assert plan_access([AccessConfig(principal=spelling, level="admin")], DEPLOYER) == plan_access([], DEPLOYER)


@pytest.mark.parametrize(
    "own_entry",
    [[], [{"principal": DEPLOYER, "level": "view"}], [{"principal": DEPLOYER, "level": "admin", "namespaces": ["a"]}]],
    ids=["unlisted", "a viewer", "admin of a namespace"],
)
def test_a_deployer_who_is_not_among_the_admins_is_refused(own_entry):
    with pytest.raises(ConfigError, match=r"(?s)cluster\.access.*deployer.*role/boss"):
        grants({"principal": f"{ROLES}/boss", "level": "admin"}, *own_entry)


def test_a_principal_listed_twice_gets_one_entry_with_all_its_rights():
    entries = [
        AccessConfig(principal=f"{ROLES}/team", level="view", groups=["auditors"]),
        AccessConfig(principal=f"{ROLES}/team", level="edit", namespaces=["shop"], groups=["auditors", "shop"]),
    ]
    team = plan_access(entries, DEPLOYER)["123456789012/role/team"]
    assert (team.namespaces_by_level, team.groups) == ({"view": (), "edit": ("shop",)}, ["auditors", "shop"])


def test_an_sso_role_keeps_its_path():
    sso = f"{ROLES}/aws-reserved/sso.amazonaws.com/eu-west-1/AWSReservedSSO_ReadOnly_0123"
    assert grants({"principal": sso, "level": "view"})[sso] == {"view": ()}

"""The `random` plugin, which is the bridge with nothing added."""

import psutil


def test_changed_keeper_replaces_unless_it_is_ignored(start_provider):
    held = start_provider("random").resource("random:index/randomId:RandomId")
    held.create({"byteLength": 4, "keepers": {"image": "old"}})
    changed = {"byteLength": 4, "keepers": {"image": "new"}}
    assert held.diff(changed) == {"keepers.image": "UPDATE_REPLACE", "order": "create first"}
    assert held.diff(changed, ignore=["keepers"]) == {}


def test_terraform_provider_ends_when_its_plugin_is_killed(start_provider, ended):
    provider = start_provider("random")
    provider.resource("random:index/randomId:RandomId").create({"byteLength": 1})
    children = psutil.Process(provider.process.pid).children(recursive=True)
    assert any("terraform-provider" in child.name() for child in children)
    provider.process.kill()
    assert ended(children)

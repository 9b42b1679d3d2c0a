"""A user's own scripts, NodeConfig documents and Bottlerocket settings."""

import pytest

from tests.components.config.stacks import GROUP, assert_only, cases, load, refused

HEAD = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n"
OLD = '[plugins."io.containerd.grpc.v1.cri".registry]'
NEW = "[plugins.'io.containerd.cri.v1.images']"
SETTINGS = "[settings.kernel.sysctl]\n'vm.max_map_count' = '262144'\n"
FIRST = f"{GROUP}.userData[0]"


def containerd(*tables):
    return f"{HEAD}spec:\n  containerd:\n    config: |\n" + "".join(f"      {table}\n" for table in tables)


def with_data(text, os="al2023"):
    return {"group": {"userData": text, "os": os}}


@pytest.mark.parametrize(
    ("typed", "kind", "text"),
    [
        ("#!/bin/sh\necho hi\n", "shell", "#!/bin/sh\necho hi\n"),
        ("\ufeff\r\n  #!/bin/sh\r\necho hi", "shell", "#!/bin/sh\necho hi\n"),
        ("echo hi", "shell", "#!/bin/bash\necho hi\n"),
        ("[ -e /a ] || touch /a", "shell", "#!/bin/bash\n[ -e /a ] || touch /a\n"),
        ("{\necho hi\n} >/a", "shell", "#!/bin/bash\n{\necho hi\n} >/a\n"),
        (f"cat <<END\n{HEAD}END\n", "shell", f"#!/bin/bash\ncat <<END\n{HEAD}END\n"),
        (HEAD, "node-config", HEAD),
        (f"# Mine\n---\n{HEAD}", "node-config", f"# Mine\n---\n{HEAD}"),
        (containerd(OLD).replace("\n", "\r\n"), "node-config", containerd(OLD)),
        ('{"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig"}\n', "node-config", None),
        ('{\n\t"apiVersion": "node.eks.aws/v1alpha1", "kind": "NodeConfig"}\n', "node-config", None),
        (SETTINGS, "toml", SETTINGS),
        ("settings.motd = 'hi'\n", "toml", None),
    ],
)
def test_the_kind_is_told_from_the_text(typed, kind, text):
    config, _ = load(with_data(typed, "bottlerocket" if kind == "toml" else "al2023"))
    [part] = config.node_groups["web"].user_data
    assert (part.kind, part.text) == (kind, text or typed)


def test_several_texts_keep_their_order():
    config, _ = load(with_data([containerd(NEW), "echo hi", containerd(NEW)]))
    assert [part.kind for part in config.node_groups["web"].user_data] == ["node-config", "shell", "node-config"]


@cases(
    (with_data('MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="B"\n'), FIRST, "whole MIME document"),
    (with_data("#cloud-config\npackages: [jq]\n"), FIRST, "#cloud-config is not supported"),
    (with_data("#!/bin/bash set -e echo hi\n"), FIRST, "not `>`"),
    (with_data("#!/bin/bash\n/etc/eks/bootstrap.sh mine\n"), FIRST, "no bootstrap.sh"),
    (with_data("echo \x00"), FIRST, "not text"),
    (with_data(["echo hi", " "]), f"{GROUP}.userData[1]", "is empty"),
    (with_data({"kind": "NodeConfig"}), f"{GROUP}.userData", "starts with `|`"),
    (with_data(f"{HEAD}spec: [\n"), FIRST, "not valid YAML"),
    (with_data(f"{HEAD}---\n{HEAD}"), FIRST, "another document"),
    (with_data("spec: {}\n"), FIRST, "apiVersion: node.eks.aws/v1alpha1"),
    (with_data(HEAD.replace("v1alpha1", "v1")), FIRST, "apiVersion: node.eks.aws/v1alpha1"),
    (
        with_data(f"{HEAD}spec: {{instance: {{localStore: {{}}}}}}"),
        FIRST,
        "spec.instance.localStore. Did you mean localStorage?",
    ),
    (with_data(f"{HEAD}spec: {{kubelet: {{flags: --v=2}}}}"), FIRST, "spec.kubelet.flags must be a list"),
    (with_data(f"{HEAD}spec: {{instance: {{localStorage: {{strategy: raid0}}}}}}"), FIRST, "Did you mean RAID0?"),
    (with_data(containerd("[plugins")), FIRST, "spec.containerd.config is not valid TOML"),
    (with_data(containerd(OLD, NEW)), f"{GROUP}.userData", "Write them all in one form"),
    (with_data([containerd(OLD), containerd(NEW)]), f"{GROUP}.userData", "silently drop"),
    (with_data(OLD), FIRST, "spec.containerd.config"),
    (with_data(SETTINGS), f"{GROUP}.userData", "for os: bottlerocket"),
    (with_data("echo hi", "bottlerocket"), f"{GROUP}.userData", "runs no script"),
    (with_data(HEAD, "bottlerocket"), f"{GROUP}.userData", "reads no NodeConfig"),
    (with_data("[settings]\na = \n", "bottlerocket"), FIRST, "not valid TOML"),
    (with_data("[kubernetes]\na = 1\n", "bottlerocket"), FIRST, "under [settings]"),
)
def test_user_data_that_a_node_would_ignore_or_choke_on_is_refused(change, path, words):
    assert_only(refused(change), path, words)

"""The `kubernetes` plugin's objects, against a real API server."""

import json
import re

import pytest

from eks_platform.tools.sandbox.plugins.values import UNKNOWN, secret

CONFIG_MAP, DEPLOYMENT = "kubernetes:core/v1:ConfigMap", "kubernetes:apps/v1:Deployment"
WITHOUT_SCHEMAS = {"EKS_PLATFORM_CRDS": None}


@pytest.fixture(scope="module")
def kubernetes(start_provider, cluster):
    return start_provider("kubernetes", env=WITHOUT_SCHEMAS, kubeconfig=cluster.kubeconfig())


def config_map(name=None, data="one", **metadata):
    metadata |= {"name": name} if name else {}
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"key": data}}


def deployment(name, app="web", replicas=0, **container):
    containers = [{"name": "web", "image": "web:1", "resources": {"limits": {"cpu": "1000m"}}} | container]
    template = {"metadata": {"labels": {"app": app}}, "spec": {"containers": containers}}
    spec = {"replicas": replicas, "selector": {"matchLabels": {"app": app}}, "template": template}
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec}


def test_object_is_created_updated_and_deleted(kubernetes, cluster):
    resource = kubernetes.resource(DEPLOYMENT)
    assert resource.preview(deployment("life"))["spec"]["revisionHistoryLimit"] == 10
    assert cluster.get("deployment/life") is None

    resource.create(deployment("life"))
    assert resource.id == "default/life"
    assert resource.diff(deployment("life")) == {}
    assert resource.diff(deployment("life", image="web:2")) == {"spec.template.spec.containers[0].image": "UPDATE"}
    resource.update(deployment("life", image="web:2"))
    assert cluster.get("deployment/life")["spec"]["template"]["spec"]["containers"][0]["image"] == "web:2"

    resource.delete()
    resource.refresh()
    assert resource.id is None


def test_unknown_field_fails_the_preview_and_the_create(kubernetes, fails):
    with fails("imagePolicy"):
        kubernetes.resource(DEPLOYMENT).preview(deployment("typo", imagePolicy="Always"))
    with fails("imagePolicy"):
        kubernetes.resource(DEPLOYMENT).create(deployment("typo", imagePolicy="Always"))


def test_preview_passes_what_the_same_up_may_yet_supply(kubernetes, fails):
    assert kubernetes.resource(CONFIG_MAP).preview(config_map("late", data=UNKNOWN))["data"] == {"key": UNKNOWN}
    kubernetes.resource(CONFIG_MAP).preview(config_map("late", namespace="absent"))
    with fails('namespaces "absent" not found'):
        kubernetes.resource(CONFIG_MAP).create(config_map("late", namespace="absent"))


def test_creating_an_object_that_exists_is_an_error(kubernetes, fails):
    kubernetes.resource(CONFIG_MAP).create(config_map("taken"))
    with fails('ConfigMap "default/taken" already exists'):
        kubernetes.resource(CONFIG_MAP, "again").create(config_map("taken"))


def test_auto_name_is_kept_and_its_replacement_is_made_first(kubernetes):
    resource = kubernetes.resource(CONFIG_MAP, "settings").create(config_map())
    assert re.fullmatch(r"default/settings-[0-9a-f]{8}", resource.id)
    assert resource.diff(config_map()) == {}
    assert resource.diff(config_map(data="two")) == {"data.key": "UPDATE_REPLACE", "order": "create first"}


def test_name_namespace_and_immutable_fields_replace(kubernetes):
    resource = kubernetes.resource(CONFIG_MAP).create(config_map("fixed"))
    assert resource.diff(config_map("fixed", namespace="default")) == {}
    assert resource.diff(config_map("other")) == {"metadata.name": "UPDATE_REPLACE", "order": "create first"}
    moved = resource.diff(config_map("fixed", namespace="kube-system"))
    assert moved == {"metadata.namespace": "UPDATE_REPLACE", "order": "create first"}
    assert kubernetes.resource(DEPLOYMENT).create(deployment("fixed")).diff(deployment("fixed", app="api")) == {
        "spec.selector.matchLabels.app": "UPDATE_REPLACE",
        "spec.template.metadata.labels.app": "UPDATE",
        "order": "delete first",
    }


def test_refresh_finds_drift_but_not_the_servers_own_spelling(kubernetes, cluster, fails):
    resource = kubernetes.resource(DEPLOYMENT).create(deployment("drift"))
    resource.refresh()
    assert resource.diff(deployment("drift")) == {}

    cluster.run("kubectl", "scale", "deployment/drift", "--replicas=2")
    with fails("conflict"):
        resource.update(deployment("drift", image="web:2"))
    resource.update(deployment("drift", image="web:2"), ignore=["spec.replicas"])
    assert resource.outputs["spec"]["replicas"] == 2
    resource.refresh()
    assert resource.diff(deployment("drift", image="web:2"))["spec.replicas"] == "UPDATE"


def test_patch_changes_only_its_fields_and_gives_them_back(kubernetes, cluster):
    kubernetes.resource(CONFIG_MAP).create(config_map("patched"))
    patch = kubernetes.resource(f"{CONFIG_MAP}Patch").create(config_map("patched") | {"data": {"extra": "yes"}})
    assert cluster.get("configmap/patched")["data"] == {"key": "one", "extra": "yes"}
    patch.delete()
    assert cluster.get("configmap/patched")["data"] == {"key": "one"}


def test_existing_object_can_be_read_by_id(kubernetes):
    found = kubernetes.resource("kubernetes:core/v1:Service").call("Read", id="default/kubernetes")
    assert found["properties"]["spec"]["ports"][0]["port"] == 443


def test_awkward_text_arrives_as_it_is(kubernetes, cluster):
    text = 'a: "b"\t\\ \x7f \x85 \u2028 \ufeff é \U0001f600\r\n# c'
    kubernetes.resource(CONFIG_MAP).create(config_map("awkward", data=text))
    assert cluster.get("configmap/awkward")["data"] == {"key": text}


def test_secrets_stay_secret(kubernetes, cluster):
    hidden = kubernetes.resource(CONFIG_MAP).create(config_map("hidden", data=secret("hush")))
    assert hidden.inputs["data"] == hidden.outputs["data"] == {"key": secret("hush")}
    assert cluster.get("configmap/hidden")["data"] == {"key": "hush"}
    body = {"apiVersion": "v1", "kind": "Secret", "stringData": {"key": "hush"}}
    assert kubernetes.resource("kubernetes:core/v1:Secret").create(body).outputs["data"] == secret({"key": "aHVzaA=="})


def test_custom_resources_without_schemas_are_accepted_with_one_warning(kubernetes, cluster, fails):
    for kind in ("Gadget", "GadgetPolicy"):
        body = {"apiVersion": "example.com/v1", "kind": kind, "metadata": {"name": "one"}, "spec": {"any": "thing"}}
        kubernetes.resource(f"kubernetes:example.com/v1:{kind}").create(body)
    assert cluster.get("gadgetpolicies/one")["spec"] == {"any": "thing"}
    assert ["went unchecked" in warning for warning in kubernetes.warnings] == [True]

    for version, kind in (("apps/v1", "Deploymint"), ("node.k8s.io/v1beta1", "RuntimeClass")):
        with fails("no matches for kind"):
            kubernetes.resource(f"kubernetes:{version}:{kind}").create({"apiVersion": version, "kind": kind})


def test_manifests_are_parsed_and_charts_as_components_are_refused(kubernetes, fails):
    text = "apiVersion: v1\nkind: ConfigMap\ndata: {day: 2026-12-01}\n---\n"
    assert [each["data"] for each in kubernetes.invoke("kubernetes:yaml:decode", text=text)["result"]] == [
        {"day": "2026-12-01"}
    ]
    with fails("does not stand in for kubernetes:helm.sh/v4:Chart"):
        kubernetes.call("Construct", type="kubernetes:helm.sh/v4:Chart")


def test_caller_without_an_access_entry_is_refused(start_provider, cluster, fails):
    stranger = start_provider("kubernetes", kubeconfig=cluster.kubeconfig("arn:aws:iam::123456789012:role/stranger"))
    with fails("Unauthorized"):
        stranger.resource(CONFIG_MAP).create(config_map("denied"))
    with fails("Unauthorized"):
        stranger.resource("kubernetes:helm.sh/v3:Release").create({"chart": "any"})


def test_kubeconfig_outside_the_sandbox_is_not_read(start_provider, cluster, fails, tmp_path):
    outside = tmp_path / "config"
    outside.write_text(cluster.kubeconfig())
    for provider in (
        start_provider("kubernetes", kubeconfig=str(outside)),
        start_provider("kubernetes", env={"KUBECONFIG": str(outside)}),
    ):
        with fails("does not read"):
            provider.resource(CONFIG_MAP).create(config_map("outside"))
    start_provider("kubernetes", kubeconfig=str(cluster.admin_kubeconfig)).resource(CONFIG_MAP).create(
        config_map("inside")
    )


def test_server_must_be_the_loopback_address_itself(start_provider, cluster, fails):
    by_name = start_provider("kubernetes", kubeconfig=cluster.kubeconfig().replace("127.0.0.1", "localhost"))
    with fails("reaches only its own clusters"):
        by_name.resource(CONFIG_MAP).create(config_map("elsewhere"))


def test_provider_is_replaced_only_when_its_cluster_may_be_another(kubernetes, cluster):
    def replaces(olds, news):
        return kubernetes.call("DiffConfig", olds=olds, news=news).get("replaces", [])

    here = {"kubeconfig": cluster.kubeconfig()}
    elsewhere = json.loads(cluster.kubeconfig())
    elsewhere["clusters"][0]["cluster"]["certificate-authority-data"] = ""
    assert replaces(here, {"kubeconfig": secret(cluster.kubeconfig("arn:aws:iam::123456789012:role/other"))}) == []
    for changed in ({"kubeconfig": json.dumps(elsewhere)}, {"kubeconfig": UNKNOWN}):
        assert replaces(here, changed) == ["kubeconfig"]
        assert replaces(here | {"clusterIdentifier": "a"}, changed | {"clusterIdentifier": "a"}) == []
    assert replaces(here, here | {"clusterIdentifier": "a"}) == []
    assert replaces(here | {"clusterIdentifier": "a"}, here | {"clusterIdentifier": "b"}) == ["clusterIdentifier"]


def test_whole_life_under_the_engine_from_an_unknown_kubeconfig(new_project, cluster):
    project = new_project()
    project.write(f"""
        import pulumi, pulumi_kubernetes as k8s, pulumi_random as random

        kubeconfig = random.RandomId("late", byte_length=1).hex.apply(lambda _: {cluster.kubeconfig()!r})
        opts = pulumi.ResourceOptions(provider=k8s.Provider("cluster", kubeconfig=pulumi.Output.secret(kubeconfig)))
        namespace = k8s.core.v1.Namespace("engine", opts=opts).metadata.name
        values, metadata = {{"key": pulumi.Output.secret("hush")}}, {{"namespace": namespace}}
        k8s.helm.v3.Release("chart", chart="any", namespace=namespace, values=values, opts=opts)
        k8s.apiextensions.CustomResource("thing", "engine.example.com/v1", "Thing", {{}}, metadata, opts)
    """)
    env = {"EKS_PLATFORM_CRDS": ""}
    assert project.pulumi("up", "--yes", env=env).rpartition("Diagnostics:")[2].count("went unchecked") == 1
    assert "hush" not in project.pulumi("stack", "export")
    project.pulumi("preview", "--refresh", "--expect-no-changes", env=env)
    project.pulumi("destroy", "--yes", "--skip-preview", env=env)
    assert "engine" not in cluster.run("kubectl", "get", "namespaces")

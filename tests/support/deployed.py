"""Questions that tests ask of a deployed stack."""

import base64
import json
import time

NODE_GROUP, SCALING_GROUP = "aws:eks:NodeGroup", "aws:autoscaling:Group"
RELEASE, ADDON, ROLE = "kubernetes:helm.sh:Release", "aws:eks:Addon", "aws:iam:Role"
NODE_POOL, NODE_CLASS = "kubernetes:karpenter.sh:NodePool", "kubernetes:karpenter.k8s.aws:EC2NodeClass"
CLUSTER, TEMPLATE = "aws:eks:Cluster", "aws:ec2:LaunchTemplate"
COMPUTE = (NODE_GROUP, SCALING_GROUP, "aws:eks:FargateProfile")


def addon(graph, name):
    (found,) = (each for each in graph.of_type(ADDON) if each.get("addonName") == name)
    return found


def addon_configuration(graph, name):
    return json.loads(addon(graph, name).get("configurationValues"))


def release(graph, name):
    (found,) = (each for each in graph.of_type(RELEASE) if each.get("name") == name)
    return found


def role_with_arn(graph, arn):
    (found,) = (each for each in graph.of_type(ROLE) if each.get("arn") == arn)
    return found


def policies_of(graph, role):
    """Its attachments and inline policies."""
    kinds = ("aws:iam:RolePolicyAttachment", "aws:iam:RolePolicy")
    return [each for each in graph.of_type(*kinds) if each.get("role") == role.get("name")]


def managed_policy_names(graph, role):
    return {each.get("policyArn").rsplit("/", 1)[1] for each in policies_of(graph, role) if each.get("policyArn")}


def iam_documents(graph):
    """(resource, document text) for every trust, inline and queue policy."""
    texts = ((each, each.inputs.get("assumeRolePolicy") or each.inputs.get("policy")) for each in graph)
    return [(resource, text) for resource, text in texts if text and resource.type.startswith("aws:")]


def user_data_of(template):
    return base64.b64decode(template.get("userData")).decode()


def kubectl(sandbox, cluster, region, *arguments):
    done = sandbox.run(["kubectl", "--kubeconfig", sandbox.admin_kubeconfig(cluster, region), *arguments])
    assert done.returncode == 0, done.stderr
    return done.stdout


def eventually(ask, seconds=120):
    """The first truthy answer."""
    deadline = time.monotonic() + seconds
    while not (answer := ask()):
        assert time.monotonic() < deadline, f"no answer in {seconds} s"
        time.sleep(0.3)
    return answer

"""The authorisations that AWS would ask for, for a call in the sandbox's log.

ARNs come from the call's parameters and from what the emulator reported, never from the code that writes policies.
"""

import re

from eks_platform.tools.deployer.rules.s3 import ACTION_OF_CALL
from tests.support.iam import REFERENCE, Request, resource_types

UUID = "0a1b2c3d-0000-1111-2222-333344445555"
_TAG_ON_CREATE = {
    "autoscaling": "CreateOrUpdateTags",
    "ec2": "CreateTags",
    "eks": "TagResource",
    "events": "TagResource",
    "kms": "TagResource",
    "logs": "TagResource",
    "s3": "TagResource",
    "sqs": "TagQueue",
}
_IAM_KINDS = {"InstanceProfileName": "instance-profile", "RoleName": "role", "PolicyName": "policy"}


class Authorisations:
    def __init__(self, graph, partition, account):
        self.graph, self.partition, self.account = graph, partition, account

    def of(self, call):
        """The call itself, then the tagging and the passing of roles that it implies."""
        action = ACTION_OF_CALL.get(call.action, call.action)
        service, _, name = action.partition(":")
        context = {"aws:RequestedRegion": call.region, **self._context(call)}
        resources = self._resources(action, call) if resource_types(action) else ["*"]
        requests = [Request(action, resource, context) for resource in resources]
        if re.match("Create|Allocate|Run|PutRule|Authorize", name) and self._has_tags(call.params):
            tag = f"{service}:{_TAG_ON_CREATE.get(service) or name.replace('Create', 'Tag')}"
            requests.append(Request(tag, self._resources(tag, call)[0], context))
        requests += [Request("iam:PassRole", role) for role in self._passed_roles(call)]
        return requests

    def _arn(self, service, region, resource):
        return f"arn:{self.partition}:{service}:{region}:{self.account}:{resource}"

    def _iam_arn(self, kind, name):
        made = (each.get("arn", default="") for each in self.graph if each.type.startswith("aws:iam/"))
        own = [arn for arn in made if f":{kind}/" in arn and arn.endswith(f"/{name}")]
        return own[0] if own else self._arn("iam", "", f"{kind}/{name}")

    def _resources(self, action, call):
        service, params = action.partition(":")[0], call.params
        for key in ("ResourceARN", "resourceArn", "ResourceArn", "OpenIDConnectProviderArn"):
            if key in params:
                # The reference omits pod identity associations and node groups from the tagging actions.
                return [self._example(action, call.region) if service == "eks" else params[key]]
        match service:
            case "iam":
                return [self._iam_resource(action, params)]
            case "eks":
                return [self._eks_resource(action, call)]
            case "autoscaling":
                group = self._group_name(params)
                return [self._arn(service, call.region, f"autoScalingGroup:{UUID}:autoScalingGroupName/{group}")]
            case "sqs":
                return [self._arn(service, call.region, params.get("QueueName") or params["QueueUrl"].split("/")[-1])]
            case "events":
                return [self._arn(service, call.region, f"rule/{params.get('Rule') or params['Name']}")]
            case "logs":
                return [self._arn(service, call.region, f"log-group:{params['logGroupName']}")]
            case "ssm":
                owner = "" if params["Name"].startswith("/aws/") else self.account
                return [f"arn:{self.partition}:ssm:{call.region}:{owner}:parameter/{params['Name'].lstrip('/')}"]
            case "s3":
                return [f"arn:{self.partition}:s3:::{params['Bucket']}"]
            case "kms":
                key = params.get("KeyId") or params.get("TargetKeyId") or UUID
                names = [key, *filter(None, [params.get("AliasName")])]
                names = [name if "/" in name else f"key/{name}" for name in names]
                return [name if name.startswith("arn:") else self._arn(service, call.region, name) for name in names]
        return [self._example(action, call.region)]

    def _iam_resource(self, action, params):
        if "AWSServiceName" in params:
            return self._arn("iam", "", f"role/aws-service-role/{params['AWSServiceName']}/AWSServiceRoleForIt")
        if "Url" in params:
            return self._arn("iam", "", f"oidc-provider/{params['Url'].removeprefix('https://')}")
        for key, kind in _IAM_KINDS.items():
            if key in params:
                if action.startswith("iam:Create"):
                    return self._arn("iam", "", f"{kind}{params.get('Path', '/')}{params[key]}")
                return self._iam_arn(kind, params[key])
        return params["PolicyArn"]

    def _eks_resource(self, action, call):
        params = call.params
        cluster = params.get("clusterName") or params["name"]
        kinds = resource_types(action)
        if action == "eks:DescribeUpdate":
            kinds = ["nodegroup" if "nodegroupName" in params else "addon" if "addonName" in params else "cluster"]
        if "cluster" in kinds:
            return self._arn("eks", call.region, f"cluster/{cluster}")
        return self._example(action, call.region, kinds[0], ClusterName=cluster)

    def _example(self, action, region, kind=None, **known):
        """An ARN of the kind that the action takes, with made-up values where AWS would pick them."""
        service = action.partition(":")[0]
        form = REFERENCE.resources.get_resource_type_details(service, kind or resource_types(action)[0])["arn"]
        known |= {"Partition": self.partition, "Region": region, "Account": self.account}
        return re.sub(r"\$\{(\w+)\}", lambda part: known.get(part[1], "example"), form)

    def _context(self, call):
        params = call.params
        if "AWSServiceName" in params:
            return {"iam:AWSServiceName": params["AWSServiceName"]}
        if "PermissionsBoundary" in params:
            return {"iam:PermissionsBoundary": params["PermissionsBoundary"]}
        for role in self.graph.of_type("aws:iam:Role"):
            if role.get("name") == params.get("RoleName") and role.get("permissionsBoundary"):
                return {"iam:PermissionsBoundary": role.get("permissionsBoundary")}
        for group in self.graph.of_type("aws:eks:NodeGroup") if call.action.startswith("autoscaling:") else ():
            if group.get("resources", 0, "autoscalingGroups", 0, "name") == self._group_name(params):
                return {"autoscaling:ResourceTag/eks:cluster-name": group.get("clusterName")}
        return {}

    def _passed_roles(self, call):
        params = call.params
        if call.action == "iam:AddRoleToInstanceProfile":
            return [self._iam_arn("role", params["RoleName"])]
        if call.action == "eks:CreateAccessEntry":
            return [params["principalArn"]] if params.get("type", "STANDARD") != "STANDARD" else []
        return re.findall(r"'\w*(?:[Rr]ole(?:Arn|ARN)?|PermissionArn)': '(arn:[^']+:role/[^']+)'", repr(params))

    @staticmethod
    def _group_name(params):
        return params.get("AutoScalingGroupName") or (params.get("Tags") or [{}])[0].get("ResourceId")

    @staticmethod
    def _has_tags(params):
        return any(params.get(key) for key in ("Tags", "tags", "TagSpecifications"))

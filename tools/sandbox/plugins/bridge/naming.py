"""The inputs that Pulumi fills in, names above all, and what they mean for the order of a replacement."""

from dataclasses import dataclass

from ..values import Properties, unique_name
from .shapes import TerraformType

DEFAULTS = "__defaults"
"""The input that lists which other inputs the plugin filled in."""


@dataclass(frozen=True)
class AutoName:
    field: str = "name"
    limit: int = 255
    prefix: str = ""
    lower_case: bool = False


# Any other type with an input called `name` gets the plain rule.
_AUTO_NAMES = {
    "aws_cloudwatch_event_rule": AutoName(limit=64),
    "aws_cloudwatch_event_target": AutoName("target_id"),
    "aws_cloudwatch_metric_alarm": AutoName("alarm_name"),
    "aws_db_instance": AutoName("identifier"),
    "aws_directory_service_directory": None,
    "aws_efs_file_system": AutoName("creation_token"),
    "aws_eks_fargate_profile": AutoName("fargate_profile_name"),
    "aws_eks_node_group": AutoName("node_group_name"),
    "aws_elasticache_cluster": AutoName("cluster_id", 50, lower_case=True),
    "aws_elasticache_replication_group": AutoName("replication_group_id", 40, lower_case=True),
    "aws_elasticsearch_domain": AutoName("domain_name", 28, lower_case=True),
    "aws_iam_role": AutoName(limit=64),
    "aws_key_pair": AutoName("key_name"),
    "aws_kms_alias": AutoName(limit=238, prefix="alias/"),
    "aws_lambda_function": AutoName("function_name", 64),
    "aws_lambda_permission": AutoName("statement_id", 100),
    "aws_mq_broker": AutoName("broker_name", 55),
    "aws_opensearch_domain": AutoName("domain_name"),
    "aws_route53_record": None,
    "aws_s3_bucket": AutoName("bucket", 63, lower_case=True),
    "aws_sns_topic": AutoName(limit=80),
    "aws_sqs_queue": AutoName(limit=80),
}
_NAMED_AS_THE_RESOURCE = {"aws_s3_object": "key", "aws_s3_bucket_object": "key"}
_MANAGED_BY_PULUMI = {
    "aws_db_parameter_group": "description",
    "aws_db_subnet_group": "description",
    "aws_elasticache_parameter_group": "description",
    "aws_elasticache_subnet_group": "description",
    "aws_rds_cluster_parameter_group": "description",
    "aws_route53_zone": "comment",
    "aws_security_group": "description",
}
# Two of these cannot exist side by side, or deleting the old one would undo the new one.
_ALWAYS_DELETED_FIRST = {
    "aws_api_gateway_integration",
    "aws_cloudwatch_log_subscription_filter",
    "aws_ec2_transit_gateway_vpc_attachment",
    "aws_ecr_lifecycle_policy",
    "aws_efs_mount_target",
    "aws_iam_account_alias",
    "aws_iam_group_policy_attachment",
    "aws_iam_policy_attachment",
    "aws_iam_role_policy_attachment",
    "aws_iam_user_policy_attachment",
    "aws_security_group_rule",
}


def _auto_name(resource: TerraformType) -> tuple[str, AutoName] | None:
    """The input that is auto-named, and how."""
    rule = _AUTO_NAMES.get(resource.name, AutoName())
    field = rule and resource.shape.fields.get(rule.field)
    return (field.name, rule) if rule and field and field.settable else None


def with_defaults(resource: TerraformType, name: str, olds: Properties, news: Properties, seed: bytes) -> Properties:
    defaults = {}
    if key := _MANAGED_BY_PULUMI.get(resource.name):
        defaults[key] = "Managed by Pulumi"
    if key := _NAMED_AS_THE_RESOURCE.get(resource.name):
        defaults[key] = name
    if named := _auto_name(resource):
        key, rule = named
        if key not in news and f"{key}Prefix" not in news:
            defaults[key] = olds[key] if key in olds.get(DEFAULTS, ()) else _generate(rule, name, news, seed)
    defaults = {key: value for key, value in defaults.items() if key not in news}
    return news | defaults | {DEFAULTS: sorted(defaults)}


def _generate(rule: AutoName, name: str, inputs: Properties, seed: bytes) -> str:
    generated = unique_name(f"{name.lower() if rule.lower_case else name}-", seed, digits=7, limit=rule.limit)
    suffix = ".fifo" if True in (inputs.get("fifoQueue"), inputs.get("fifoTopic")) else ""
    return rule.prefix + generated.removeprefix(rule.prefix) + suffix


def deletes_first(resource: TerraformType, inputs: Properties) -> bool:
    """With a name that the program chose, the replacement could collide with what it replaces."""
    named = _auto_name(resource)
    has_own_name = named is not None and named[0] in inputs and named[0] not in inputs.get(DEFAULTS, ())
    return has_own_name or resource.name in _ALWAYS_DELETED_FIRST

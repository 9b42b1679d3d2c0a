"""What a policy may grant, and whom a role may trust."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from ..documents import Condition, Statement, allow_statements
from ..resources import Resource
from ..rule import Context, Finding, ResourceRule
from ..values import UNKNOWN, Unknown, dig, each, indexed, shown

_ROLE = "aws:iam/role:Role"
_DOCUMENT_INPUTS = {
    "aws:iam/policy:Policy": "policy",
    "aws:iam/rolePolicy:RolePolicy": "policy",
    "aws:iam/userPolicy:UserPolicy": "policy",
    "aws:iam/groupPolicy:GroupPolicy": "policy",
    "aws:ssoadmin/permissionSetInlinePolicy:PermissionSetInlinePolicy": "inlinePolicy",
}
_ATTACHMENT_INPUTS = {
    _ROLE: "managedPolicyArns",
    "aws:iam/policyAttachment:PolicyAttachment": "policyArn",
    "aws:iam/rolePolicyAttachment:RolePolicyAttachment": "policyArn",
    "aws:iam/userPolicyAttachment:UserPolicyAttachment": "policyArn",
    "aws:iam/groupPolicyAttachment:GroupPolicyAttachment": "policyArn",
    "aws:iam/rolePolicyAttachmentsExclusive:RolePolicyAttachmentsExclusive": "policyArns",
    "aws:iam/userPolicyAttachmentsExclusive:UserPolicyAttachmentsExclusive": "policyArns",
    "aws:iam/groupPolicyAttachmentsExclusive:GroupPolicyAttachmentsExclusive": "policyArns",
    "aws:ssoadmin/managedPolicyAttachment:ManagedPolicyAttachment": "managedPolicyArn",
    "aws:ssoadmin/managedPolicyAttachmentsExclusive:ManagedPolicyAttachmentsExclusive": "managedPolicyArns",
}
_ADMINISTRATOR_ACCESS = re.compile(r"arn:[^:]+:iam::aws:policy/AdministratorAccess")
_EVERY_ACTION = re.compile(r"\*+(:\*+)?")
_EVERY_RESOURCE = re.compile(r"\*+|arn:(aws[a-z-]*)?[*:]*\*")

_WEB_IDENTITY = "sts:AssumeRoleWithWebIdentity"
_ASSUME_ACTIONS = ("sts:AssumeRole", "sts:AssumeRoleWithSAML", _WEB_IDENTITY)
# Keys whose value a stranger cannot choose. sts:ExternalId is not one: AWS does not treat it as a secret.
_KEYS_IN_EVERY_REQUEST = {"aws:principalaccount", "aws:principalarn", "aws:userid"}
_CALLER_KEYS = _KEYS_IN_EVERY_REQUEST | {
    "aws:principalorgid",
    "aws:principalorgpaths",
    "aws:principalservicename",
    "aws:sourceaccount",
    "aws:sourcearn",
    "aws:sourceorgid",
    "aws:sourceorgpaths",
    "aws:sourceowner",
    "aws:sourcevpc",
    "aws:sourcevpce",
}
# Facebook and Amazon have names of their own for the subject. A Cognito pool's roles are bound by its id, in `aud`.
_SUBJECT_KEY = re.compile(
    r".+:sub|graph\.facebook\.com:id|www\.amazon\.com:user_id|cognito-identity[a-z0-9.-]*\.amazonaws\.com:aud"
)


def _check_admin(resource: Resource, _: Context) -> Iterator[Finding]:
    for label, document in _permission_documents(resource):
        for statement in allow_statements(document, label):
            yield from _judge_grant(statement)
    if key := _ATTACHMENT_INPUTS.get(resource.kind):
        for arn in each(resource.get(key)):
            if arn is UNKNOWN:
                yield UNKNOWN
            elif _ADMINISTRATOR_ACCESS.fullmatch(str(arn)):
                yield f"{key} names {arn}, which allows everything. Attach a policy with only what is needed."


def _permission_documents(resource: Resource) -> Iterator[tuple[str, Any]]:
    if key := _DOCUMENT_INPUTS.get(resource.kind):
        yield key, resource.get(key)
    elif resource.kind == _ROLE:
        for label, inline in indexed(resource.get("inlinePolicies"), "inlinePolicies"):
            yield f"{label}.policy", dig(inline, "policy")


def _judge_grant(statement: Statement) -> Iterator[Finding]:
    actions = _everything(statement, "Action", _EVERY_ACTION)
    resources = _everything(statement, "Resource", _EVERY_RESOURCE)
    if actions is None or resources is None:
        return
    if UNKNOWN in (actions, resources, *statement.get("Effect")):
        yield UNKNOWN
    else:
        yield f"{statement.label} allows {actions} on {resources}. List the actions and resources that are needed."


def _everything(statement: Statement, element: str, wildcard: re.Pattern[str]) -> str | Unknown | None:
    """How the statement says "all", or "all but these", if it does."""
    if excluded := statement.get(f"Not{element}"):
        if any(wildcard.fullmatch(str(value)) for value in excluded):
            return None
        return UNKNOWN if statement.body is UNKNOWN else f"Not{element} {shown(excluded)}"
    for value in statement.get(element):
        if wildcard.fullmatch(str(value)):
            return f"{element} {shown(value)}"
    return UNKNOWN if UNKNOWN in statement.get(element) else None


def _trust_statements(resource: Resource) -> Iterator[Statement]:
    if resource.kind == _ROLE:
        yield from allow_statements(resource.get("assumeRolePolicy"), "assumeRolePolicy")


def _check_public_trust(resource: Resource, _: Context) -> Iterator[Finding]:
    for statement in _trust_statements(resource):
        anyone, assumes = _anyone(statement), statement.covers(*_ASSUME_ACTIONS)
        confined = _confined(statement, _binds_caller)
        if anyone is None or assumes is False or confined is True:
            continue
        if UNKNOWN in (anyone, assumes, confined, *statement.get("Effect")):
            yield UNKNOWN
        else:
            yield (
                f"{statement.label} trusts {anyone}, so any AWS account can assume the role. "
                "Name the principals, or add a condition on aws:PrincipalOrgID or aws:PrincipalAccount."
            )


def _anyone(statement: Statement) -> str | Unknown | None:
    """How the statement says "anyone", if it does."""
    if excluded := statement.get("NotPrincipal"):
        return UNKNOWN if UNKNOWN in excluded else f"everyone but {shown(excluded)}"
    principals = statement.principals("AWS") + statement.principals("Federated")
    for principal in principals:
        if isinstance(principal, str) and not _names_an_owner(principal):
            return shown(principal)
    return UNKNOWN if UNKNOWN in principals else None


def _check_web_identity(resource: Resource, _: Context) -> Iterator[Finding]:
    for statement in _trust_statements(resource):
        assumes = statement.covers(_WEB_IDENTITY)
        for provider in statement.principals("Federated"):
            if assumes is False or ":saml-provider/" in str(provider):
                continue
            issuer = "ISSUER" if provider is UNKNOWN else str(provider).rpartition(":oidc-provider/")[2]
            confined = _confined(statement, _binds_subject(issuer))
            if confined is True:
                continue
            # An unknown provider matters only to conditions that might name its issuer.
            depends_on_issuer = provider is UNKNOWN and _confined(statement, _binds_subject(None)) is not False
            if depends_on_issuer or UNKNOWN in (assumes, confined, *statement.get("Effect")):
                yield UNKNOWN
            else:
                yield (
                    f"{statement.label} trusts any subject of {provider if provider is not UNKNOWN else 'its provider'}"
                    f'. Add a StringEquals condition on "{issuer}:sub".'
                )


def _confined(statement: Statement, binds: Callable[[Condition, str], bool]) -> bool | Unknown:
    """Whether some condition binds the caller, whichever of its values matches."""
    verdict: bool | Unknown = False
    for condition in statement.conditions():
        if isinstance(condition, Unknown):
            verdict = UNKNOWN
        elif condition.demands_a_match and condition.values:
            # An unknown value stands in as a literal, to ask whether the best case would bind.
            if not all(binds(condition, "x" if value is UNKNOWN else str(value)) for value in condition.values):
                continue
            if UNKNOWN not in condition.values or not condition.expands_wildcards:
                return True
            verdict = UNKNOWN
    return verdict


def _binds_caller(condition: Condition, value: str) -> bool:
    if condition.key not in _CALLER_KEYS:
        return False
    if condition.holds_without_the_key and condition.key not in _KEYS_IN_EVERY_REQUEST:
        return False
    return not condition.expands_wildcards or _names_an_owner(value)


def _names_an_owner(pattern: str) -> bool:
    """Whether the part that says whose it is has no wildcard: an ARN's account, or an id's first segment."""
    fields = pattern.split(":")
    if fields[0] == "arn" and len(fields) > 5:
        return not _has_wildcard(fields[4] or fields[5].partition("/")[0])
    return not _has_wildcard(pattern if fields[0] == "arn" else re.split("[:/]", pattern)[0])


def _binds_subject(issuer: str | None) -> Callable[[Condition, str], bool]:
    def binds(condition: Condition, value: str) -> bool:
        if not _SUBJECT_KEY.fullmatch(condition.key):
            return False
        # Every token has a subject, but only under its own issuer's name.
        if condition.holds_without_the_key and issuer and condition.key.rpartition(":")[0] != issuer.lower():
            return False
        return not condition.expands_wildcards or _names_a_subject(value)

    return binds


def _names_a_subject(pattern: str) -> bool:
    """Whether a pattern fixes at least a namespace's start, or a repository's owner, before its first wildcard."""
    if not _has_wildcard(pattern):
        return True
    fixed = re.split(r"[*?]", pattern)[0]
    if fixed.startswith(("repo:", "project_path:")):
        return "/" in fixed
    return not any(common.startswith(fixed) for common in ("system:serviceaccount:", "repo:", "organization:"))


def _has_wildcard(text: str) -> bool:
    return "*" in text or "?" in text


RULES = [
    ResourceRule("no-admin-policy", "No IAM policy may allow every action on everything.", _check_admin),
    ResourceRule("no-public-role", "A role must not let anyone assume it.", _check_public_trust),
    ResourceRule(
        "web-identity-subject", "A role that trusts a web identity must name the subject.", _check_web_identity
    ),
]

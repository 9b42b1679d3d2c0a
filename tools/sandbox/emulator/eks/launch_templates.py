"""Reads the launch template of a node group or an Auto Scaling group."""

import base64

from ..api import Json, Scope


def describe(scope: Scope, template_id: str | None, name: str | None, version: str | None) -> Json:
    which = {"LaunchTemplateId": template_id} if template_id else {"LaunchTemplateName": name}
    reply = scope.aws("ec2:DescribeLaunchTemplateVersions", Versions=[version or "$Default"], **which)
    described: Json = reply["LaunchTemplateVersions"][0]
    return described


def user_data_of(template_data: Json) -> str:
    return base64.b64decode(template_data.get("UserData", "")).decode(errors="replace")

"""The client side of the emulator's own operations, those that AWS does not have."""

import http.client
import json
from typing import Any
from urllib.parse import urlsplit

from . import SandboxError

PREFIX = "/_sandbox/"


def ask(endpoint: str, operation: str, **arguments: Any) -> Any:
    connection = http.client.HTTPConnection(urlsplit(endpoint).netloc, timeout=300)
    try:
        connection.request("POST", PREFIX + operation, json.dumps(arguments))
        response = connection.getresponse()
        body = response.read().decode()
    except OSError as error:
        raise SandboxError(f"The sandbox's emulator does not answer: {error}") from error
    finally:
        connection.close()
    if response.status != 200:
        raise SandboxError(body)
    return json.loads(body)

"""Extracts the status, body and headers from an SDK's exception. The core classifies them, so no SDK is imported."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any


def _find_member(owner: object, path: str) -> Any:
    """Follows a dotted path of attributes and keys. Returns None if a step is missing or raises."""
    # A property may raise, such as `text` of a response whose body is unread.
    with suppress(Exception):
        for name in path.split("."):
            owner = owner[name] if isinstance(owner, Mapping) else getattr(owner, name)
        return owner
    return None


def _find_first(error: Exception, expected_type: Any, *paths: str) -> Any:
    members = (_find_member(error, path) for path in paths)
    return next((member for member in members if isinstance(member, expected_type)), None)


def _extract_body(error: Exception) -> str | None:
    body = _find_first(error, str | dict | list, "body", "details", "error", "response.Error", "response.text")
    return body if body is None or isinstance(body, str) else json.dumps(body, default=str, skipkeys=True)


def _extract_headers(error: Exception) -> dict[str, str]:
    paths = "response.headers", "response.ResponseMetadata.HTTPHeaders", "headers"
    headers: Any = next(filter(None, (_find_member(error, path) for path in paths)), None)
    return {str(name).lower(): str(value) for name, value in headers.items()} if hasattr(headers, "items") else {}


def describe_exception(error: Exception) -> str:
    """Returns the JSON object that runtime/ladder/sdk_exception.hpp specifies."""
    status_paths = "status_code", "response.status_code", "response.ResponseMetadata.HTTPStatusCode", "code", "status"
    dump_completion = _find_member(error, "completion.model_dump")
    description = {
        "names": [base.__name__ for base in type(error).__mro__],
        "message": str(error),
        "status": _find_first(error, int, *status_paths),
        "body": _extract_body(error),
        "headers": _extract_headers(error),
        "response": dump_completion and dump_completion(mode="json", warnings=False),
    }
    # The core requires valid UTF-8, so lone surrogates are replaced.
    return json.dumps(description, ensure_ascii=False).encode(errors="replace").decode()

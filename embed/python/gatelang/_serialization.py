"""Converts objects that are not dicts, lists or scalars to JSON-compatible data. The extension calls these."""

import base64
import dataclasses
import datetime
import enum
import functools
import json
import uuid
from collections import deque
from collections.abc import Mapping
from typing import Any, cast

from ._native import GivenShape
from ._pydantic import dump_selected_fields

_TEMPORAL_TYPES = datetime.date, datetime.time
# The SDKs' helpers repeat the answer so far in these members of each event.
_ACCUMULATED_MEMBERS = {"snapshot", "parsed", "parsed_arguments", "automatic_function_calling_history"}


def to_json_compatible(data: Any, shape: GivenShape | None = None) -> Any:
    """Converts the top level of `data` to a dict, a list or a scalar. Returns `data` itself if it has no JSON form.

    A member that `shape` does not select is not read, and has the value None.
    """
    if isinstance(data, type):
        return data
    if isinstance(data, enum.Enum):
        return data.value
    if isinstance(data, _TEMPORAL_TYPES):
        return data.isoformat()
    if isinstance(data, uuid.UUID):
        return str(data)
    if isinstance(data, Mapping):
        return {key: data[key] if _is_selected(key, shape) else None for key in data}
    if shape is not None and hasattr(type(data), "model_fields"):
        return dump_selected_fields(data, shape)
    if hasattr(data, "model_dump"):
        return data.model_dump()
    if dataclasses.is_dataclass(data):
        names = _get_field_names(cast(type, type(data)))
        return {name: getattr(data, name) if _is_selected(name, shape) else None for name in names}
    if isinstance(data, tuple) and hasattr(data, "_asdict"):
        return data._asdict()
    return list(data) if isinstance(data, list | tuple | deque) else data


@functools.lru_cache(maxsize=256)
def _get_field_names(dataclass_type: Any) -> tuple[str, ...]:
    return tuple(field.name for field in dataclasses.fields(dataclass_type))


def _is_selected(key: object, shape: GivenShape | None) -> bool:
    return shape is None or shape.find_member(key) is not None


def serialize_message(message: object) -> str:
    """Returns the wire-format JSON of a provider's request or response, which is a dict or an SDK's object."""
    return _MESSAGE_ENCODER.encode(message)


def dump_event(event: Any) -> Any:
    """Returns an SDK's stream event as a dict, or `event` itself if it is not a model."""
    return _dump_model(event, exclude=_ACCUMULATED_MEMBERS) if hasattr(event, "model_dump") else event


def _dump_model(model: Any, **options: object) -> Any:
    # The SDKs do not validate responses, so serialization would warn about every field that they do not know.
    return model.model_dump(mode="json", by_alias=True, exclude_none=True, warnings=False, **options)


def _serialize_message_part(part: Any) -> Any:
    if hasattr(part, "model_dump"):
        return _dump_model(part)
    if isinstance(part, bytes):
        return base64.b64encode(part).decode()
    if (converted := to_json_compatible(part)) is part:
        raise TypeError(f"expected JSON text, a dict or an SDK's object, but found a {type(part).__name__}")
    return converted


_MESSAGE_ENCODER = json.JSONEncoder(default=_serialize_message_part, separators=(",", ":"))

"""Guards and validators that are compiled from JSON Schemas or Pydantic models."""

import os
from typing import Any, Literal, Unpack, overload

from . import _native
from ._conversion import Target, TypedResult
from ._definitions import serialize_schema
from ._native import Result
from ._pydantic import ModelValidator, is_model
from ._rules import Rules
from ._settings import Options
from ._source import SourceKind, compile_file, compile_text


def _compile_schema(kind: SourceKind, schema: object, name: str, options: Options, *, as_model: bool = False) -> Rules:
    if as_model and not is_model(schema):
        raise TypeError("as_model needs a Pydantic model or TypeAdapter as the schema; otherwise pass `into` to check")
    if isinstance(schema, os.PathLike):
        return Rules(*compile_file(kind, schema, options))
    if not is_model(schema):
        return Rules(*compile_text(kind, serialize_schema(schema), name, options))
    validator = ModelValidator(schema)
    text = _native.to_json(validator.generate_schema(closes_objects=kind == "schema"), "schema")
    return Rules(*compile_text(kind, text, name, {"formats": True, **options}, validator, schema if as_model else None))


@overload
def from_schema[T](
    schema: Target[T], name: str = "schema", *, as_model: Literal[True], **options: Unpack[Options]
) -> Rules[TypedResult[T]]: ...
@overload
def from_schema(
    schema: object, name: str = "schema", *, as_model: bool = False, **options: Unpack[Options]
) -> Rules: ...
def from_schema(
    schema: object, name: str = "schema", *, as_model: bool = False, **options: Unpack[Options]
) -> Rules[Any]:
    """Compiles one guard that salvages, coerces and checks for junk, and releases only what the schema allows.

    `schema` has the same forms as for `Schema`. With `as_model`, a result's value is an instance of that Pydantic
    model. Raises RuleError, or TypeError for an object that is not a schema.
    """
    return _compile_schema("schema", schema, name, options, as_model=as_model)


class Schema:
    """A JSON Schema as an exact validator: no salvage, coercion or junk list.

    It is made from a dict, JSON text, a `pathlib.Path`, or a Pydantic model or TypeAdapter, whose own validation also
    runs. Raises RuleError, or TypeError for an object that is not a schema.
    """

    def __init__(self, schema: object, **options: Unpack[Options]) -> None:
        self._guard = _compile_schema("validator", schema, "<schema>", options).guard()

    def validate(self, json: str | bytes) -> Result:
        """The outcome is `accepted`, or `rejected` with the first failure."""
        return self._guard.check(json)

    def validate_value(self, value: object) -> Result:
        """Like `validate`, for Python data. A `str` is a JSON string value, not JSON text."""
        return self._guard.check(_native.to_json(value, "value"))

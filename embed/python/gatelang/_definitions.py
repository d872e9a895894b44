"""Converts the host's schemas and tool definitions to JSON, and rejects objects that are not JSON Schemas."""

import dataclasses
from collections.abc import Mapping
from decimal import Decimal

from . import _native
from ._pydantic import ModelValidator, is_model
from ._serialization import serialize_message, to_json_compatible

_SCHEMA_KEYS = frozenset(
    {"parameters", "input_schema", "inputSchema", "parametersJsonSchema", "parameters_json_schema", "json"}
)
# The values of these keywords are instances, not schemas.
_INSTANCE_KEYWORDS = frozenset({"const", "default", "enum", "example", "examples"})
_SCALARS = (str, int, float, Decimal, type(None))
_MAX_DEPTH = 256


def _make_schema_error(value: object, path: str) -> TypeError:
    found = f"the class {value.__name__}" if isinstance(value, type) else f"an instance of {type(value).__name__}"
    return TypeError(
        f"{path}: expected a JSON Schema, but found {found}; pass a dict, or, as the whole schema, a Pydantic model "
        "class or pydantic.TypeAdapter(T) for a dataclass, a TypedDict or another type"
    )


def _require_json_schema(schema: object, path: str, *, is_instance: bool = False, depth: int = 0) -> None:
    """Raises TypeError if `schema` holds a class or a library's schema object, at any depth."""
    if depth > _MAX_DEPTH:
        raise TypeError(f"{path[:80]}…: the schema contains itself, or is nested more than {_MAX_DEPTH} deep")
    if isinstance(schema, Mapping):
        for key, member in schema.items():
            if not isinstance(member, _SCALARS):
                holds_instance = is_instance or key in _INSTANCE_KEYWORDS
                _require_json_schema(member, f"{path}.{key}", is_instance=holds_instance, depth=depth + 1)
    elif isinstance(schema, list | tuple):
        for index, item in enumerate(schema):
            if not isinstance(item, _SCALARS):
                _require_json_schema(item, f"{path}[{index}]", is_instance=is_instance, depth=depth + 1)
    elif not isinstance(schema, _SCALARS):
        is_record = dataclasses.is_dataclass(schema) or hasattr(schema, "model_dump")
        if (is_record and not is_instance) or to_json_compatible(schema) is schema:
            raise _make_schema_error(schema, path)


def serialize_schema(schema: object) -> str | bytes:
    if isinstance(schema, str | bytes):
        return schema
    _require_json_schema(schema, "schema")
    return _native.to_json(schema, "schema")


class ToolSerializer:
    """Replaces each Pydantic model in tool definitions with its JSON Schema, and collects the models by tool name."""

    def __init__(self) -> None:
        self.validators: dict[str, ModelValidator] = {}

    def serialize(self, definitions: object) -> str | bytes:
        if isinstance(definitions, str | bytes):
            return definitions
        return serialize_message(self._convert(definitions, "tools", ""))

    def _convert(self, value: object, path: str, name: str) -> object:
        """`name` is that of the enclosing tool, such as `crm.lookup`, or of the enclosing namespace with a dot."""
        if isinstance(value, _SCALARS):
            return value
        if isinstance(value, type) and is_model(value):
            value = {"name": value.__name__, "input_schema": value}
        if isinstance(value, list | tuple):
            return [self._convert(item, f"{path}[{index}]", name) for index, item in enumerate(value)]
        if not isinstance(value, Mapping):
            if hasattr(value, "args_schema"):
                raise TypeError(
                    f"{path}: expected a definition, but found a LangChain tool; pass convert_to_openai_tool(tool)"
                )
            if to_json_compatible(value) is value:
                raise _make_schema_error(value, path)
            return value
        if isinstance(local_name := value.get("name"), str):
            prefix = name if name.endswith(".") else ""
            name = f"{local_name}." if value.get("type") == "namespace" else prefix + local_name
        # `openai.pydantic_function_tool` returns a dict that keeps its model in this attribute.
        if is_model(model := getattr(value, "model", None)):
            self.validators[name] = ModelValidator(model)
        return {
            key: (self._convert_schema if key in _SCHEMA_KEYS else self._convert)(member, f"{path}.{key}", name)
            for key, member in value.items()
        }

    def _convert_schema(self, schema: object, path: str, name: str) -> object:
        if is_model(schema):
            self.validators[name] = ModelValidator(schema)
            return self.validators[name].generate_schema()
        if isinstance(schema, Mapping) and schema.keys() == {"json"}:
            return self._convert(schema, path, name)  # Bedrock wraps the schema.
        if not type(schema).__module__.startswith("google.genai."):  # Gemini's Schema objects dump as schemas.
            _require_json_schema(schema, path)
        return schema

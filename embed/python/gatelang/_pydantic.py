"""Pydantic models as schemas, validators and given data. Pydantic is optional, so it is never imported here."""

import dataclasses
import sys
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from ._native import GivenShape, to_json


class ValidationError(Exception):
    """A value does not fit a host's type. `location` has the keys and list indexes from the root."""

    def __init__(self, location: list[str], message: str) -> None:
        super().__init__(message)
        self.location = location
        self.message = message


def is_model(candidate: object) -> bool:
    """True for a Pydantic model class or a TypeAdapter, and false for an instance of a model."""
    if isinstance(candidate, type):
        return hasattr(candidate, "model_json_schema")
    pydantic = sys.modules.get("pydantic.type_adapter")
    return pydantic is not None and isinstance(candidate, pydantic.TypeAdapter)


@dataclasses.dataclass(frozen=True)
class ModelValidator:
    """Runs the validation of `model`, a model class or a TypeAdapter, on a value that a guard is about to release."""

    model: Any

    def generate_schema(self, *, closes_objects: bool = False) -> dict[str, Any]:
        """`closes_objects` makes a guard handle unknown keys, which a model would by default discard silently."""
        generate = getattr(self.model, "model_json_schema", None) or self.model.json_schema
        schema: dict[str, Any] = generate()
        if closes_objects:
            for definition in schema, *schema.get("$defs", {}).values():
                if "properties" in definition:
                    definition.setdefault("additionalProperties", False)
        return schema

    def __call__(self, json: bytes) -> tuple[list[str], str] | None:
        """Returns the location and the message of the first error, or None if `json` is valid."""
        try:
            self._validate("model_validate_json", "validate_json", json)
        except ValidationError as error:
            return error.location, error.message
        return None

    def convert(self, value: object) -> Any:
        """Returns the model's instance for a result's value. Raises ValidationError."""
        if _contains_decimal(value):
            # Pydantic's JSON parser would round it to a float. For Python data, only lax mode reads a date from text.
            return self._validate("model_validate", "validate_python", value, strict=False)
        return self._validate("model_validate_json", "validate_json", to_json(value, "value"))

    def _validate(self, model_method: str, adapter_method: str, data: object, **options: object) -> Any:
        validate = getattr(self.model, model_method, None) or getattr(self.model, adapter_method)
        try:
            return validate(data, **options)
        except sys.modules["pydantic_core"].ValidationError as error:
            first_error = error.errors(include_url=False, include_context=False, include_input=False)[0]
            raise ValidationError([str(segment) for segment in first_error["loc"]], first_error["msg"]) from error


def find_validator(annotation: Any) -> ModelValidator | None:
    """Returns None unless `annotation` is a Pydantic model, a TypeAdapter or a Pydantic dataclass."""
    if is_model(annotation):
        return ModelValidator(annotation)
    validator = getattr(annotation, "__pydantic_validator__", None)
    return None if validator is None else ModelValidator(validator)


def _contains_decimal(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(_contains_decimal, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Decimal)


def _get_dump_keys(model: Any) -> dict[str, str]:
    """Maps the name of each field of a Pydantic model to its key in `model_dump()`."""
    model_type = type(model)
    aliases = {name: field.serialization_alias for name, field in model_type.model_fields.items()}
    aliases |= {name: field.alias for name, field in model_type.model_computed_fields.items()}
    aliases |= dict.fromkeys(model.model_extra or ())
    uses_aliases = model.model_config.get("serialize_by_alias")
    return {name: alias if uses_aliases and alias else name for name, alias in aliases.items()}


def _find_unselected(data: Any, shape: GivenShape | None) -> bool | dict[Any, Any]:
    """Returns the `exclude` argument of `model_dump` for what `shape` does not select in `data`."""
    if shape is None:
        return True
    if shape.is_complete:
        return {}
    children: Iterable[tuple[object, object, GivenShape | None]] = ()
    if hasattr(type(data), "model_fields"):
        decorators = data.__pydantic_decorators__
        if decorators.model_serializers:  # A custom serializer can read any field and write any key.
            return {}
        if data.__pydantic_root_model__:
            return _find_unselected(data.root, shape)
        # A field's own serializer can change the structure of its value, so nothing within that value is excluded.
        values = {} if decorators.field_serializers else vars(data)
        children = ((name, values.get(name), shape.find_member(key)) for name, key in _get_dump_keys(data).items())
    elif dataclasses.is_dataclass(data):
        names = [field.name for field in dataclasses.fields(data)]
        children = ((name, getattr(data, name, None), shape.find_member(name)) for name in names)
    elif isinstance(data, dict):
        children = ((key, value, shape.find_member(key)) for key, value in data.items())
    elif type(data) in (list, tuple):
        children = ((index, item, shape.elements) for index, item in enumerate(data))
    return {key: excluded for key, child, selected in children if (excluded := _find_unselected(child, selected))}


def dump_selected_fields(model: Any, shape: GivenShape) -> object:
    excluded = _find_unselected(model, shape)
    dumped = model.model_dump(exclude=excluded)
    _restore_excluded_keys(dumped, excluded)
    return dumped


def _restore_excluded_keys(dumped: Any, excluded: Any) -> None:
    """Adds each excluded key with the value None, so that the guard can report a misspelt key."""
    for key, nested in excluded.items():
        if isinstance(dumped, dict) and nested is True:
            dumped.setdefault(key, None)
        elif isinstance(dumped, dict):
            _restore_excluded_keys(dumped.get(key), nested)
        elif isinstance(dumped, list | tuple) and isinstance(key, int) and key < len(dumped):
            _restore_excluded_keys(dumped[key], nested)

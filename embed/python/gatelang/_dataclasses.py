"""Builds dataclasses from a result's value, by their annotations, without Pydantic."""

import dataclasses
import datetime
import enum
import functools
import typing
import uuid
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from typing import Any, Literal, get_args, get_origin

from ._pydantic import ValidationError, find_validator

_TEXT_PARSERS: dict[object, Callable[[str], object]] = {
    str: str,
    datetime.date: datetime.date.fromisoformat,
    # RFC 3339 allows a lower-case `t` and `z`.
    datetime.datetime: lambda text: datetime.datetime.fromisoformat(text.upper()),
    datetime.time: lambda text: datetime.time.fromisoformat(text.upper()),
    uuid.UUID: uuid.UUID,
}
_COLLECTION_TYPES: dict[object, type] = {list: list, Sequence: list, tuple: tuple, set: set, frozenset: frozenset}


def _make_mismatch(annotation: Any) -> ValidationError:
    return ValidationError([], f"expected {annotation.__name__ if isinstance(annotation, type) else annotation}")


def convert_value(value: Any, annotation: Any) -> Any:
    """Raises ValidationError if `value` does not fit `annotation`, and TypeError if `annotation` is not supported."""
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if annotation is Any or annotation is object:
        return value
    if isinstance(annotation, typing.TypeAliasType):
        return convert_value(value, annotation.__value__)
    if isinstance(annotation, typing.NewType):
        return convert_value(value, annotation.__supertype__)
    if origin is typing.Annotated:
        return convert_value(value, arguments[0])
    if origin is typing.Union:
        return _convert_union(value, annotation)
    if validator := find_validator(annotation):
        return validator.convert(value)
    if dataclasses.is_dataclass(annotation) or typing.is_typeddict(annotation):
        return _convert_record(value, annotation)
    if origin in _COLLECTION_TYPES:
        return _convert_collection(value, annotation)
    if origin in (dict, Mapping):
        if not isinstance(value, dict):
            raise _make_mismatch(annotation)
        key_type, member_type = arguments or (Any, Any)
        return {convert_value(key, key_type): _convert_member(value, key, member_type) for key in value}
    try:
        return _convert_scalar(value, annotation)
    except (ValueError, ArithmeticError) as error:
        raise _make_mismatch(annotation) from error


def _convert_scalar(value: Any, annotation: Any) -> Any:
    """Raises ValueError or ArithmeticError if `value` does not fit."""
    is_number = type(value) in (int, float, Decimal)
    if get_origin(annotation) is Literal:
        options = get_args(annotation)
        keys = [option.value if isinstance(option, enum.Enum) else option for option in options]
        return options[[(key, type(key) is bool) for key in keys].index((value, type(value) is bool))]
    if isinstance(annotation, enum.EnumType):
        return annotation(value)
    if annotation in _TEXT_PARSERS:
        if isinstance(value, str):
            return _TEXT_PARSERS[annotation](value)
    elif annotation in (bool, None, type(None)):
        if type(value) is (annotation or type(None)):
            return value
    elif annotation is int:
        if type(value) is int or (type(value) is float and value.is_integer()):
            return int(Decimal(str(value)))
    elif annotation is float:
        if is_number and abs(float(value)) != float("inf"):
            return float(value)
    elif annotation is Decimal:
        # A result has a float only where its shortest representation is the exact number.
        if (is_number or isinstance(value, str)) and (exact := Decimal(str(value))).is_finite():
            return exact
    else:
        raise TypeError(f"into: the annotation {annotation!r} is not supported; pass a pydantic.TypeAdapter")
    raise ValueError(annotation)


def _convert_member(container: Any, key: str | int, annotation: Any) -> Any:
    try:
        return convert_value(container[key], annotation)
    except ValidationError as error:
        error.location.insert(0, str(key))
        raise


def _convert_collection(value: Any, annotation: Any) -> Any:
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    is_fixed_tuple = origin is tuple and arguments and arguments[-1] is not ...
    if not isinstance(value, list) or (is_fixed_tuple and len(value) != len(arguments)):
        raise _make_mismatch(annotation)
    item_types = arguments if is_fixed_tuple else (arguments[:1] or (Any,)) * len(value)
    return _COLLECTION_TYPES[origin](_convert_member(value, *entry) for entry in enumerate(item_types))


def _convert_union(value: Any, annotation: Any) -> Any:
    """Of the alternatives that fit, the first that discards the fewest keys of `value` wins."""

    def count_discarded_keys(alternative: Any) -> int:
        is_record = dataclasses.is_dataclass(alternative) or typing.is_typeddict(alternative)
        return len(value.keys() - _get_fields(alternative).keys()) if is_record and isinstance(value, dict) else 0

    errors = []
    for alternative in sorted(get_args(annotation), key=count_discarded_keys):
        try:
            return convert_value(value, alternative)
        except ValidationError as error:
            errors.append(error)
    raise next((error for error in errors if error.location), _make_mismatch(annotation))


@functools.lru_cache(maxsize=1024)
def _get_fields(record_type: Any) -> dict[str, tuple[Any, bool]]:
    """Maps each field's name to its annotation and whether it is required. Tags are first, to fail fast in a union."""
    annotations = typing.get_type_hints(record_type)
    if typing.is_typeddict(record_type):
        is_required = {name: name in record_type.__required_keys__ for name in annotations}
    else:
        is_required = {
            field.name: field.default is field.default_factory is dataclasses.MISSING
            for field in dataclasses.fields(record_type)
            if field.init
        }
    names = sorted(is_required, key=lambda name: get_origin(annotations[name]) is not Literal)
    return {name: (annotations[name], is_required[name]) for name in names}


def _convert_record(value: Any, record_type: Any) -> Any:
    if not isinstance(value, dict):
        raise _make_mismatch(record_type)
    members = {}
    for name, (annotation, is_required) in _get_fields(record_type).items():
        if name in value:
            members[name] = _convert_member(value, name, annotation)
        elif is_required:
            try:
                members[name] = convert_value(None, annotation)
            except ValidationError:
                raise ValidationError([], f"the field `{name}` of {record_type.__name__} is missing") from None
    try:
        return record_type(**members)
    except ValueError as error:
        raise ValidationError([], str(error)) from error

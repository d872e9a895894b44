"""The `into` argument of a check."""

import types
import typing
from typing import TYPE_CHECKING, Any, Protocol

from . import _native
from ._dataclasses import convert_value
from ._errors import Error
from ._pydantic import ValidationError, is_model

if TYPE_CHECKING:
    from ._native import NotOkResult, OkResult
else:
    OkResult = NotOkResult = _native.Result


class Adapter[T](Protocol):
    """A `pydantic.TypeAdapter`."""

    def validate_json(self, data: bytes, /) -> T: ...


type Target[T] = type[T] | Adapter[T]
type TypedResult[T] = OkResult[T] | NotOkResult[T]

if not TYPE_CHECKING:
    # The stub declares Guard generic, so annotations must be able to subscript it at run time.
    _native.Guard.__class_getitem__ = classmethod(types.GenericAlias)


class ValueConverter:
    """Converts one result's value. The extension calls it as a host validator, and then calls `get_instance`."""

    _instance: Any

    def __init__(self, into: object) -> None:
        if not (isinstance(into, (type, typing.TypeAliasType)) or typing.get_origin(into) or is_model(into)):
            raise TypeError(f"into must be a type, such as a Pydantic model or a dataclass, not {into!r}")
        self._into = into

    def __call__(self, json: bytes) -> tuple[list[str], str] | None:
        try:
            self._instance = convert_value(_native.from_json(json.decode()), self._into)
        except ValidationError as error:
            return error.location, error.message
        return None

    def get_instance(self, json: bytes) -> Any:
        """A fallback value is not validated first. It is not the model's answer, so a mismatch raises Error."""
        if not hasattr(self, "_instance") and (failure := self(json)):
            location, message = failure
            raise Error(f"into: the `on failure` value does not fit, at {'.'.join(['$', *location])}: {message}")
        return self._instance

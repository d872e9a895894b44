"""The host's functions, typed by their annotations."""

import datetime
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from ._errors import Error

_TYPE_NAMES: dict[object, str] = {
    bool: "bool",
    int: "int",
    float: "number",
    Decimal: "number",
    str: "string",
    datetime.date: "date",
}
_POSITIONAL_KINDS = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def get_type_name(annotation: object) -> str:
    """Returns the rule language's name for a Python type."""
    return _TYPE_NAMES.get(annotation, "any")


def _convert_argument(value: Any, annotation: object) -> Any:
    if annotation is datetime.date:
        return datetime.date.fromisoformat(value)
    if annotation is Decimal:
        return Decimal(str(value))
    return float(value) if annotation is float else value


@dataclass(frozen=True)
class HostFunction:
    name: str
    function: Callable[..., object]
    annotations: tuple[object, ...]
    returns: str

    @property
    def parameters(self) -> list[str]:
        return [get_type_name(annotation) for annotation in self.annotations]

    def __call__(self, *arguments: object) -> object:
        return self.function(*map(_convert_argument, arguments, self.annotations, strict=True))


# Stored pickles of rules with host functions refer to the class by this name.
Declared = HostFunction


def make_host_function(name: str, function: Callable[..., object]) -> HostFunction:
    """Only the positional parameters that have no default receive arguments from the rules."""
    if inspect.iscoroutinefunction(function):
        raise Error(f"host function `{name}` is async, but host functions must be synchronous")
    signature = inspect.signature(function, eval_str=True)
    annotations = tuple(
        parameter.annotation
        for parameter in signature.parameters.values()
        if parameter.kind in _POSITIONAL_KINDS and parameter.default is parameter.empty
    )
    return HostFunction(name, function, annotations, get_type_name(signature.return_annotation))

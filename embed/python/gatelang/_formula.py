"""Formulas that a guard has released."""

import datetime
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from . import _native
from ._functions import get_type_name
from ._records import Evaluation
from ._settings import Settings


def _get_input_type_name(input_type: type | str) -> str:
    if isinstance(input_type, str):
        return input_type
    return "datetime" if input_type is datetime.datetime else get_type_name(input_type)


class Formula:
    """A sandboxed formula, run by the same evaluator that validated it. It is thread-safe. Raises FormulaError.

    Each input's type is a Python type, or a type name such as `number`. `calls` lists the standard functions that the
    formula may call; by default, all of them.
    """

    def __init__(
        self,
        text: str,
        inputs: Mapping[str, type | str] | None = None,
        *,
        calls: Iterable[str] | None = None,
        functions: Mapping[str, Callable[..., object]] | None = None,
        limits: Mapping[str, int] | None = None,
        today: datetime.date | str | None = None,
    ) -> None:
        typed_inputs = [(name, _get_input_type_name(input_type)) for name, input_type in (inputs or {}).items()]
        settings = Settings({"functions": functions or {}, "limits": limits or {}, "today": today})
        self.__setstate__((text, typed_inputs, None if calls is None else list(calls), settings))

    def evaluate(self, inputs: Mapping[str, object] | None = None, /, **keyword_inputs: object) -> Any:
        """Takes a value for each input that the formula uses."""
        return self._native.evaluate({**inputs, **keyword_inputs} if inputs else keyword_inputs)

    def try_evaluate(self, inputs: Mapping[str, object] | None = None, /, **keyword_inputs: object) -> Evaluation:
        """Like `evaluate`, but a failure is returned and not raised."""
        return self._native.try_evaluate({**inputs, **keyword_inputs} if inputs else keyword_inputs)

    def json(self) -> str:
        """Returns the formula with its inputs and limits, for `Formula.fromJSON` in a browser."""
        return self._native.json()

    def __getstate__(self) -> tuple[Any, ...]:
        return self._source

    def __setstate__(self, source: tuple[Any, ...]) -> None:
        self._source = source
        self._native = _native.Formula.compile(*source)


class ReleasedFormula(Formula):
    """A formula of `Result.formulas`, with the inputs and the functions that its guard checked it with.

    `inputs` maps each name to its type. `calls` is None if every standard function is allowed.
    """

    def __init__(self, native: _native.Formula, function_owner: object) -> None:
        self._native = native
        self._function_owner = function_owner
        description = native.describe()
        self.name: str = description["name"]
        self.path: str = description["path"]
        self.text: str = description["text"]
        self.inputs: dict[str, str] = description["inputs"]
        self.calls: list[str] | None = description["calls"]

    def __getstate__(self) -> tuple[Any, ...]:
        raise TypeError("cannot pickle a ReleasedFormula: pickle the guard and the result's value, and check it again")

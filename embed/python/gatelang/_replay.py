"""`Guard.replay`."""

import os
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, TypedDict, Unpack

from . import _native
from ._settings import reject_unknown_options
from ._source import Path

type Amount = str | float | Decimal


class ReplayOptions(TypedDict, total=False):
    """The options of `gatelang replay`. A share is a number from 0 to 1, or text such as "95%"."""

    field: str
    tool: str
    group_by: str
    against: _native.Guard | None
    prices: Mapping[str, Sequence[Amount]]
    jobs: int | None
    min_ok: Amount | None
    min_accepted: Amount | None
    max_escalated: Amount | None
    max_filled: Amount | None
    max_cost: Amount | None
    max_broken: int | None
    max_changed: int | None


def _format_amount(name: str, amount: object) -> str:
    if isinstance(amount, str) and amount:
        return amount
    if isinstance(amount, bool) or not isinstance(amount, int | float | Decimal):
        raise TypeError(f"replay: {name} must be a number or its text, not {amount!r}")
    return format(Decimal(str(amount)), "f")


def _format_price(model: str, amounts: Sequence[Amount]) -> str:
    if not isinstance(amounts, list | tuple):
        raise TypeError(f"replay: prices[{model!r}] must be a tuple such as (input, output), not {amounts!r}")
    return f"{model}={','.join(_format_amount(f'each of prices[{model!r}]', amount) for amount in amounts)}"


def replay_logs(
    guard: _native.Guard, paths: Path | Iterable[Path], given: object = None, **options: Unpack[ReplayOptions]
) -> dict[str, Any]:
    reject_unknown_options(options, ReplayOptions)
    values: dict[str, object] = {"field": "content", "tool": "", "group_by": "", **options}
    for name in "field", "tool", "group_by":
        if not isinstance(values[name], str):
            raise TypeError(f"replay: {name} must be a str, not {values[name]!r}")
    for name in "jobs", "max_broken", "max_changed":
        count = values.setdefault(name, None)
        if count is not None and not (type(count) is int and 0 <= count < 2**63):
            raise TypeError(f"replay: {name} must be a non-negative int, not {count!r}")
    for name in "min_ok", "min_accepted", "max_escalated", "max_filled", "max_cost":
        values[name] = "" if values.get(name) is None else _format_amount(name, values[name])
    values["prices"] = [_format_price(*entry) for entry in options.get("prices", {}).items()]
    if not isinstance(against := options.get("against"), _native.Guard | None):
        raise TypeError(f"replay: against must be a Guard, not {against!r}")
    path_list = [paths] if isinstance(paths, str | bytes | os.PathLike) else paths
    return _native.report_replay(guard, [os.fsencode(path) for path in path_list], given, against, values)

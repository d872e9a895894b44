"""Daily spend and result counters. Both are thread-safe."""

import time
from decimal import Decimal
from typing import Any

from . import _native
from ._native import Result
from ._usage import Usage

Amount = Decimal | float | str
TokenCounts = tuple[int, int]


def make_bill(usage: TokenCounts | None, cost: Amount | None) -> _native.Bill:
    counts = None
    if usage is not None:
        usage = usage if isinstance(usage, Usage) else Usage(*usage)
        counts = usage.input_tokens, usage.output_tokens, usage.cache_read_tokens, usage.cache_write_tokens
    return _native.Bill(counts, None if cost is None else str(cost))


def to_unix_seconds(now: float | None) -> int:
    return int(time.time() if now is None else now)


class Account:
    """The spend of one UTC day, which ladders compare with their budgets. `saved` is the output of `json`."""

    def __init__(self, saved: str | None = None) -> None:
        self._native = _native.Account() if saved is None else _native.Account.restore(saved)

    def spent(self, now: float | None = None) -> Decimal:
        return Decimal(self._native.spent(to_unix_seconds(now)))

    def add(self, amount: Amount, now: float | None = None) -> None:
        """Records money that was spent elsewhere, such as in another process."""
        self._native.add(str(amount), to_unix_seconds(now))

    def json(self) -> str:
        return self._native.json()

    def __reduce__(self) -> tuple[Any, ...]:
        return Account, (self.json(),)


class Counters:
    """Counts answers by guard, tier, model, gate and code, and findings by field. `saved` is the output of `json`."""

    def __init__(self, saved: str | None = None) -> None:
        self._native = _native.Counters()
        if saved is not None:
            self.merge(saved)

    def record(
        self,
        result: Result,
        *,
        tier: str = "",
        model: str = "",
        usage: TokenCounts | None = None,
        cost: Amount | None = None,
    ) -> None:
        """`model` and `usage` default to those of `result`."""
        self._native.record(result, tier, model, make_bill(usage, cost))

    def merge(self, other: Counters | str) -> Counters:
        """Adds the counts of `other` and returns `self`. The result does not depend on the order of merges."""
        self._native.merge_json(other.json() if isinstance(other, Counters) else other)
        return self

    def json(self) -> str:
        return self._native.json()

    def to_dict(self) -> dict[str, Any]:
        counts: dict[str, Any] = _native.from_json(self.json())
        return counts

    def prometheus(self) -> str:
        return self._native.prometheus()

    def __reduce__(self) -> tuple[Any, ...]:
        return Counters, (self.json(),)

"""The state of one request in a ladder."""

import threading
from decimal import Decimal
from typing import Any, NamedTuple

from . import _native
from ._accounts import Amount, TokenCounts, make_bill, to_unix_seconds
from ._exceptions import describe_exception
from ._native import Result, Stream
from ._records import Attempt, Call, Receipt
from ._usage import Usage


class Reply(NamedTuple):
    """The model's text, or a provider's response or stream, with its token usage or cost if the host knows them."""

    content: object
    usage: TokenCounts | None = None
    cost: Amount | None = None


class Climbed(NamedTuple):
    """The final result and receipt of a climb. Its truth value is `result.ok`."""

    result: Result
    receipt: Receipt

    def __bool__(self) -> bool:
        return self.result.ok


def _parse_attempt(fields: dict[str, Any]) -> Attempt:
    call = Call(fields["tier"], fields["model"], fields["attempt"], fields["reason"], fields.get("correction") or "")
    cost = None if fields["cost"] is None else Decimal(fields["cost"])
    usage = Usage(**fields["usage"]) if "usage" in fields else None
    attempt = Attempt(call, fields["outcome"], fields["gate"], fields["code"], cost, usage)
    attempt.estimated = fields.get("estimated", False)
    return attempt


class Climb:
    """The state of one request. Report each call that `next` returns once.

    Use `answer`, `respond`, `report_stream` or `fail`. Leaving its `with` block abandons it, unless it has stopped.
    """

    def __init__(self, native: _native.Climb) -> None:
        self._native = native
        self._lock = threading.Lock()
        self._last_result_json = "null"
        self._result: Result | None = None

    def next(self, now: float | None = None) -> Call | None:
        """Returns the call to make, or None once the climb has stopped."""
        with self._lock:
            return self._native.next(to_unix_seconds(now))

    def answer(self, text: str | bytes, *, usage: TokenCounts | None = None, cost: Amount | None = None) -> None:
        with self._lock:
            self._last_result_json = self._native.answer(text, make_bill(usage, cost))

    def respond(
        self, response: object, *, tool: str = "", usage: TokenCounts | None = None, cost: Amount | None = None
    ) -> None:
        with self._lock:
            self._last_result_json = self._native.respond(response, make_bill(usage, cost), tool)

    def stream(self, *, tool: str = "", starts_in_reasoning: bool = False) -> Stream:
        """Returns a stream for the call in flight. Feed it until it ends or aborts, then call `report_stream`."""
        with self._lock:
            return self._native.stream(tool, starts_in_reasoning)

    def report_stream(self, stream: Stream, *, usage: TokenCounts | None = None, cost: Amount | None = None) -> None:
        """Replaces `stream.finish()`. If another call follows, the stream's patches set its value to None."""
        with self._lock:
            self._last_result_json = self._native.report_stream(stream, make_bill(usage, cost))

    def fail(
        self,
        status: int,
        detail: str = "",
        *,
        retry_after: str | float | None = None,
        usage: TokenCounts | None = None,
        cost: Amount | None = None,
    ) -> None:
        """`status` is the HTTP status, or 0 for a timeout or a lost connection. `detail` is the error body or a
        message, and `retry_after` is the value of the `Retry-After` header."""
        with self._lock:
            self._last_result_json = self._native.fail(status, detail, make_bill(usage, cost), str(retry_after or ""))

    def report_exception(self, error: Exception) -> bool:
        """Reports an SDK or network error as a failed call. Returns False, and reports nothing, for any other."""
        description = describe_exception(error)
        with self._lock:
            result_json = self._native.report_exception(description)
            self._last_result_json = result_json or self._last_result_json
        return result_json is not None

    @property
    def retry_delay(self) -> float | None:
        """The seconds that the provider asked to wait before the next call. None unless that call is a retry."""
        with self._lock:
            delay_ms = self._native.get_retry_delay_ms()
        return None if delay_ms is None else delay_ms / 1000

    def abandon(self, *, usage: TokenCounts | None = None, cost: Amount | None = None) -> None:
        with self._lock:
            self._native.abandon(make_bill(usage, cost))

    @property
    def last(self) -> dict[str, Any] | None:
        """The result of the last call that was reported, as a dict."""
        result: dict[str, Any] | None = _native.from_json(self._last_result_json)
        return result

    @property
    def result(self) -> Result:
        """Once the climb has stopped: the usable or escalated answer, or the last failure with its fallback."""
        with self._lock:
            if self._result is None:
                self._result = self._native.take_result()
            return self._result

    @property
    def receipt(self) -> Receipt:
        with self._lock:
            fields = self._native.receipt()
        attempts = [_parse_attempt(attempt) for attempt in fields["attempts"]]
        return Receipt(fields["stop"], attempts, Decimal(fields["spent"]), Decimal(fields["charged"]))

    def __enter__(self) -> Climb:
        return self

    def __exit__(self, *exception: object) -> None:
        self.abandon()

    def _report(self, reply: Reply, tool: str) -> None:
        content, usage, cost = reply
        if isinstance(content, str | bytes):
            self.answer(content, usage=usage, cost=cost)
        else:
            self.respond(content, tool=tool, usage=usage, cost=cost)

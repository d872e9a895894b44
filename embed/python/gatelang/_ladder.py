"""The model ladder, which calls models in order until the guard accepts an answer."""

import inspect
import time
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable, Generator, Mapping
from contextlib import aclosing, closing
from typing import Any, TypedDict, Unpack

from . import _native
from ._accounts import Account, Counters
from ._climbs import Climb, Climbed, Reply
from ._native import Guard, Result, Stream
from ._records import Call, Patch, Receipt
from ._streams import feed_async_source, feed_source, find_source, report_exceptions


class RunOptions(TypedDict, total=False):
    """`tool` and `starts_in_reasoning` are those of `Guard.stream`. `pause` is 0.5 seconds by default."""

    tool: str
    starts_in_reasoning: bool
    pause: float


class _ClimbRunner:
    """Makes the calls of one climb. Both generators yield a call's stream after each change of its value."""

    def __init__(
        self,
        climb: Climb,
        ask: Callable[[Call], object],
        *,
        tool: str = "",
        starts_in_reasoning: bool = False,
        pause: float = 0.5,
    ) -> None:
        self.climb = climb
        self._ask, self._tool, self._starts_in_reasoning, self._pause = ask, tool, starts_in_reasoning, pause

    def _start_reply(self, answer: object) -> tuple[Reply, Stream | None]:
        """Reports a complete answer. For an SDK's stream, returns it as the content, with the Stream to feed."""
        reply = answer if isinstance(answer, Reply) else Reply(answer)
        if (source := find_source(reply.content)) is None:
            self.climb._report(reply, self._tool)
            return reply, None
        stream = self.climb.stream(tool=self._tool, starts_in_reasoning=self._starts_in_reasoning)
        return reply._replace(content=source), stream

    def _finish_stream(self, stream: Stream, reply: Reply) -> bool:
        """Returns True if the value has changed."""
        self.climb.report_stream(stream, usage=reply.usage, cost=reply.cost)
        return bool(stream.patches)

    def run_calls(self) -> Generator[Stream]:
        with self.climb as climb:
            while call := climb.next():
                with report_exceptions(climb):
                    reply, stream = self._start_reply(self._ask(call))
                    if stream is not None:
                        with closing(feed_source(stream, reply.content)) as changes:
                            yield from (stream for _ in changes)
                        if self._finish_stream(stream, reply):
                            yield stream
                if (delay := climb.retry_delay) is not None:
                    time.sleep(max(self._pause, delay))

    async def run_calls_async(self) -> AsyncGenerator[Stream]:
        import asyncio  # Deferred, because the import is slow and most hosts do not need it.

        with self.climb as climb:
            while call := climb.next():
                with report_exceptions(climb):
                    answer = self._ask(call)
                    reply, stream = self._start_reply(await answer if inspect.isawaitable(answer) else answer)
                    if stream is not None:
                        async with aclosing(feed_async_source(stream, reply.content)) as changes:
                            async for _ in changes:
                                yield stream
                        if self._finish_stream(stream, reply):
                            yield stream
                if (delay := climb.retry_delay) is not None:
                    await asyncio.sleep(max(self._pause, delay))


class StreamedClimb:
    """Iterate over it once, with `for` or `async for`, to run the climb. Each item is `value` after a change.

    `patches` is that change. The value of a failed call is retracted to None, and the last value is the result's.
    """

    def __init__(self, runner: _ClimbRunner) -> None:
        self._runner = runner
        self.value: Any = None
        self.patches: _native.Patches | list[Patch] = []

    @property
    def result(self) -> Result:
        return self._runner.climb.result

    @property
    def receipt(self) -> Receipt:
        return self._runner.climb.receipt

    def __iter__(self) -> Generator[Any]:
        with closing(self._runner.run_calls()) as streams:
            yield from map(self._copy_change, streams)
        if self._apply_result():
            yield self.value

    async def __aiter__(self) -> AsyncGenerator[Any]:
        async with aclosing(self._runner.run_calls_async()) as streams:
            async for stream in streams:
                yield self._copy_change(stream)
        if self._apply_result():
            yield self.value

    def _copy_change(self, stream: Stream) -> Any:
        self.value, self.patches = stream.value, stream.patches
        return self.value

    def _apply_result(self) -> bool:
        """Shows a result that no stream has built, such as a complete answer. Returns True if `value` has changed."""
        value = self.result.to_dict()["value"]
        if value == self.value:
            return False
        self.value, self.patches = value, [{"op": "replace", "path": "", "value": value}]
        return True


class Ladder:
    """A guard with a plan: `plan`, or by default the guard's `ladder` block. Threads and tasks may share it."""

    def __init__(
        self,
        guard: Guard,
        plan: Mapping[str, object] | str | None = None,
        *,
        account: Account | None = None,
        counters: Counters | None = None,
    ) -> None:
        self.guard = guard
        self.account = account or Account()
        self.counters = counters or Counters()
        text = plan if plan is None or isinstance(plan, str) else _native.to_json(plan, "plan")
        self._native = _native.Ladder(guard, text, self.account._native, self.counters._native)

    @property
    def plan(self) -> dict[str, Any]:
        return self._native.plan()

    def climb(self, given: object = None) -> Climb:
        """Starts one request, for the host to drive. Raises GivenError before any money is spent."""
        return Climb(self._native.climb(self.guard, given))

    def run(self, ask: Callable[[Call], object], given: object = None, **options: Unpack[RunOptions]) -> Climbed:
        """Runs one climb. `ask` makes one call, and returns an SDK's response or stream, the model's text or a Reply.

        An SDK or network error that it raises is a failed call; any other exception abandons the climb and is raised
        again. A retry waits for `pause` seconds, or for the provider's `Retry-After` if that is longer.
        """
        climb = self.climb(given)
        for _ in _ClimbRunner(climb, ask, **options).run_calls():
            pass
        return Climbed(climb.result, climb.receipt)

    async def run_async(
        self,
        ask: Callable[[Call], Awaitable[object] | AsyncIterable[object]],
        given: object = None,
        **options: Unpack[RunOptions],
    ) -> Climbed:
        """Like `run`, for an async `ask`. Cancelling it abandons the climb."""
        climb = self.climb(given)
        async for _ in _ClimbRunner(climb, ask, **options).run_calls_async():
            pass
        return Climbed(climb.result, climb.receipt)

    def stream(
        self, ask: Callable[[Call], object], given: object = None, **options: Unpack[RunOptions]
    ) -> StreamedClimb:
        """Like `run` or `run_async`, and shows the checked part of each streamed answer as it arrives."""
        return StreamedClimb(_ClimbRunner(self.climb(given), ask, **options))

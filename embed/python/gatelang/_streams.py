"""The methods of Stream that iterate over an SDK's stream. Importing this module adds them to the native class."""

import inspect
from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable, Mapping
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    AsyncExitStack,
    ExitStack,
    aclosing,
    closing,
    contextmanager,
)
from typing import TYPE_CHECKING, Any, Protocol

from . import _native
from ._exceptions import describe_exception
from ._native import Patches, Stream

type SyncSource = Iterable[object] | AbstractContextManager[Iterable[object]]
type AsyncSource = AsyncIterable[object] | AbstractAsyncContextManager[AsyncIterable[object]]


class _ExceptionReporter(Protocol):
    def report_exception(self, error: Exception) -> bool: ...


def is_async_source(source: object) -> bool:
    if isinstance(source, Iterable):
        return False
    return isinstance(source, AsyncIterable | AbstractAsyncContextManager)


def find_source(content: object) -> Any:
    """Returns the stream that an SDK returned, or None if `content` is text or a whole response."""
    if isinstance(content, Mapping):
        # Bedrock returns its stream in a dict.
        content = content.get("stream")
    if isinstance(content, str | bytes | Mapping | tuple) or hasattr(content, "model_dump"):
        return None
    return content if isinstance(content, Iterable | AbstractContextManager) or is_async_source(content) else None


def _require_source(content: object) -> Any:
    if (source := content if isinstance(content, tuple) else find_source(content)) is None:
        raise TypeError(f"source must be an SDK's stream, or an iterable of chunks, not {type(content).__name__}")
    return source


def _feed_item(stream: Stream[Any, Any], item: object) -> Patches:
    if item is None:
        raise TypeError("each item of source must be text or an event, not None")
    return stream.feed(item) if isinstance(item, str | bytes) else stream.feed_event(item)


def _close_source(source: object) -> object:
    """Returns an awaitable if `source` is asynchronous."""
    close = getattr(source, "aclose", None) or getattr(source, "close", None)
    return close and close()


def _find_gemini_responses(generator: object) -> Generator[object]:
    """google-genai's async stream holds its HTTP response in a reference cycle, so closing it leaves the call open."""
    frame = getattr(generator, "ag_frame", None)
    if frame is not None and frame.f_globals["__name__"].startswith("google.genai."):
        for variable in frame.f_locals.values():
            if response := getattr(variable, "response_stream", None):
                yield response
            yield from _find_gemini_responses(variable)


async def close_async_source(source: object) -> None:
    for resource in [source, *_find_gemini_responses(source)]:
        if inspect.isawaitable(pending := _close_source(resource)):
            await pending


@contextmanager
def report_exceptions(target: _ExceptionReporter) -> Generator[None]:
    """Reports an SDK or network error as a failed call, and raises any other exception again."""
    try:
        yield
    except Exception as error:
        if not target.report_exception(error):
            raise


def feed_source(stream: Stream[Any, Any], source: Any, stop_at_abort: bool = True) -> Generator[None]:
    """Feeds `stream` without finishing it, and yields after each change. `source` is closed on every exit."""
    with report_exceptions(stream), ExitStack() as stack:
        if not isinstance(source, Iterable):
            source = stack.enter_context(source)
        stack.callback(_close_source, source)
        for item in source:
            has_changed = bool(_feed_item(stream, item))
            if is_stopping := stop_at_abort and stream.should_abort:
                stack.close()
            if has_changed:
                yield
            if is_stopping:
                return


async def feed_async_source(stream: Stream[Any, Any], source: Any, stop_at_abort: bool = True) -> AsyncGenerator[None]:
    """Like `feed_source`, which it uses for a synchronous `source`."""
    if not is_async_source(source):
        with closing(feed_source(stream, source, stop_at_abort)) as changes:
            for _ in changes:
                yield
        return
    async with AsyncExitStack() as stack:
        stack.enter_context(report_exceptions(stream))
        if not isinstance(source, AsyncIterable):
            source = await stack.enter_async_context(source)
        stack.push_async_callback(close_async_source, source)
        # An SDK's `__aiter__` is a generator, which the garbage collector may finalize after the event loop closes.
        if inspect.isasyncgen(items := aiter(source)) and items is not source:
            stack.push_async_callback(items.aclose)
        async for item in items:
            has_changed = bool(_feed_item(stream, item))
            if is_stopping := stop_at_abort and stream.should_abort:
                await stack.aclose()
            if has_changed:
                yield
            if is_stopping:
                return


def _consume_sync_source(stream: Stream[Any, Any], source: object, stop_at_abort: bool) -> Generator[Any]:
    with closing(feed_source(stream, source, stop_at_abort)) as changes:
        for _ in changes:
            yield stream.value
    stream.finish()
    if stream.patches:
        yield stream.value


async def _consume_async_source(stream: Stream[Any, Any], source: object, stop_at_abort: bool) -> AsyncGenerator[Any]:
    async with aclosing(feed_async_source(stream, source, stop_at_abort)) as changes:
        async for _ in changes:
            yield stream.value
    stream.finish()
    if stream.patches:
        yield stream.value


def consume(self: Stream[Any, Any], source: object, *, stop_at_abort: bool = True) -> object:
    """Feeds each item of `source`, and yields `value` after each change. It then closes `source` and finishes."""
    source = _require_source(source)
    return (_consume_async_source if is_async_source(source) else _consume_sync_source)(self, source, stop_at_abort)


def fail(self: Stream[Any, Any], status: int, detail: str = "") -> None:
    """Reports that the call failed. `status` is the HTTP status, or 0 for a timeout or a lost connection."""
    _native.fail_stream(self, status, detail)


def report_exception(self: Stream[Any, Any], error: Exception) -> bool:
    """Reports an SDK or network error as a failed call. Returns False, and reports nothing, for any other."""
    return _native.report_stream_exception(self, describe_exception(error))


if not TYPE_CHECKING:
    Stream.consume, Stream.fail, Stream.report_exception = consume, fail, report_exception

"""Replaces the answer in the model events of the OpenAI Agents SDK with the checked text."""

import functools
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from typing import Any

from agents.models.fake_id import FAKE_RESPONSES_ID
from agents.run_internal import run_loop
from agents.run_internal.agent_tool_configuration import _current_run
from openai.types.responses import ResponseCompletedEvent, ResponseOutputMessage, ResponseOutputText

from ._relay import AnswerRelay, RelayOptions

_FILTER_ATTRIBUTE = "_gatelang_filter"
_FINISH_REASONS = {"response.completed": "stop", "response.incomplete": "length", "response.failed": "error"}


def make_text_part(text: str) -> ResponseOutputText:
    return ResponseOutputText(type="output_text", text=text, annotations=[])


class StreamFilter:
    """Filters the events of one model call."""

    def __init__(self, options: RelayOptions, context: object, has_tools: bool, can_retry: bool) -> None:
        self._options, self._context, self._has_tools, self._can_retry = options, context, has_tools, can_retry
        # By `output_index`, in the order of the messages.
        self.relays: dict[int, AnswerRelay] = {}
        self._last_deltas: dict[int, Any] = {}
        # The `done` events of messages. They wait for the next event, which shows whether the call was truncated.
        self._held_events: list[Any] = []
        self._response: Any = None

    def attach_to_run(self) -> None:
        """Makes the current run's next streamed call pass through this filter."""
        setattr(_current_run.get(), _FILTER_ATTRIBUTE, self)

    async def filter_events(self, events: AsyncGenerator[Any]) -> AsyncGenerator[Any]:
        aborted_event = None
        try:
            async with aclosing(events):
                async for event in events:
                    for checked_event in self._filter_event(event):
                        yield checked_event
                    if event.type == "response.output_text.delta" and self._should_cancel(event):
                        aborted_event = event
                        break
        finally:
            for relay in self.relays.values():
                relay.finish(None)
        if aborted_event is not None:
            yield self._make_cancelled_response(aborted_event)

    def _should_cancel(self, event: Any) -> bool:
        """Text may be the preamble of a tool call, and a correction may need the Responses API's stored state."""
        if self._has_tools or (self._can_retry and event.item_id != FAKE_RESPONSES_ID):
            return False
        return self._response is not None and len(self.relays) == 1 and self.relays[event.output_index].should_abort

    def _make_cancelled_response(self, event: Any) -> ResponseCompletedEvent:
        message = ResponseOutputMessage(
            id=event.item_id, type="message", role="assistant", status="incomplete", content=[make_text_part("")]
        )
        response = self._response.model_copy(update={"output": [message], "status": "completed"})
        return ResponseCompletedEvent(
            type="response.completed", response=response, sequence_number=(event.sequence_number or 0) + 1
        )

    def _get_relay(self, index: int) -> AnswerRelay:
        if index not in self.relays:
            self.relays[index] = AnswerRelay(self._options, self._context)
        return self.relays[index]

    def _filter_event(self, event: Any) -> Iterator[Any]:
        holds_text = (
            event.type == "response.output_text.done"
            or isinstance(getattr(event, "part", None), ResponseOutputText)
            or isinstance(getattr(event, "item", None), ResponseOutputMessage)
        )
        if holds_text and event.type.endswith(".done"):
            self._held_events.append(event)
            return
        if event.type in _FINISH_REASONS:
            yield from self._finish_call(event)
            return
        if self._held_events and getattr(event, "output_index", None) not in (None, self._held_events[-1].output_index):
            yield from self._release_held_events("stop")
        self._response = getattr(event, "response", self._response)
        if event.type != "response.output_text.delta":
            yield self._hide_event_text(event, "") if holds_text else event
            return
        self._last_deltas[event.output_index] = event
        yield from self._make_deltas(event.output_index, self._get_relay(event.output_index).feed(event.delta))

    def _make_deltas(self, index: int, text: str) -> list[Any]:
        template = self._last_deltas.get(index)
        return [template.model_copy(update={"delta": text, "logprobs": []})] if template and text else []

    def _finish_message(self, index: int, message: ResponseOutputMessage, finish_reason: str) -> list[Any]:
        relay = self._get_relay(index)
        raw_text = "".join(part.text for part in message.content if isinstance(part, ResponseOutputText))
        text = relay.feed(raw_text.removeprefix(relay.raw_text)) if raw_text.startswith(relay.raw_text) else ""
        return self._make_deltas(index, text + relay.finish(finish_reason))

    def _release_held_events(self, finish_reason: str) -> Iterator[Any]:
        events, self._held_events = self._held_events, []
        for event in events:
            if event.type == "response.output_item.done":
                yield from self._finish_message(event.output_index, event.item, finish_reason)
        for event in events:
            yield self._hide_event_text(event, self._get_relay(event.output_index).checked_text)

    def _finish_call(self, event: Any) -> Iterator[Any]:
        finish_reason = _FINISH_REASONS[event.type]
        yield from self._release_held_events(finish_reason)
        output = list(event.response.output)
        for index, item in enumerate(output):
            if isinstance(item, ResponseOutputMessage):
                yield from self._finish_message(index, item, finish_reason)
                output[index] = _hide_message_text(item, self.relays[index].checked_text)
        # Modified in place, because the SDK keeps its own attributes on these objects.
        event.response.output = output
        yield event

    @staticmethod
    def _hide_event_text(event: Any, text: str) -> Any:
        if hasattr(event, "item"):
            return event.model_copy(update={"item": _hide_message_text(event.item, text)})
        text = text if event.content_index == 0 else ""
        return event.model_copy(
            update={"part": make_text_part(text)} if hasattr(event, "part") else {"text": text, "logprobs": []}
        )


def _hide_message_text(message: ResponseOutputMessage, text: str) -> ResponseOutputMessage:
    refusals = [part for part in message.content if not isinstance(part, ResponseOutputText)]
    has_text = len(refusals) < len(message.content)
    return message.model_copy(update={"content": [make_text_part(text), *refusals] if has_text else refusals})


@functools.cache
def install_stream_filters() -> None:
    """Wraps the SDK's function that every streamed call passes through. A call with no attached filter is unchanged.

    The SDK has no hook for model events, and `agent.model` may be a name that only the RunConfig resolves.
    """
    module: Any = run_loop
    open_stream = module.model_run_context_stream

    def open_checked_stream(*arguments: Any) -> Any:
        stream_filter = getattr(_current_run.get(), "__dict__", {}).pop(_FILTER_ATTRIBUTE, None)
        events = open_stream(*arguments)
        return events if stream_filter is None else stream_filter.filter_events(events)

    module.model_run_context_stream = open_checked_stream

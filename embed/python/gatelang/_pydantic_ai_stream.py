"""Replaces the answer in a pydantic-ai model stream, and in its snapshots, with the checked text."""

from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any, override

from pydantic_ai import (
    ModelResponse,
    ModelResponseRejectedEvent,
    OutputToolCallEvent,
    OutputToolResultEvent,
    PartDeltaEvent,
    PartEndEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
    ToolCallPart,
    ToolCallPartDelta,
)
from pydantic_ai.models import Model, StreamedResponse
from pydantic_ai.models.wrapper import WrapperModel

from ._native import Result
from ._relay import AnswerRelay, RelayOptions

_FEEDBACK_PLACEHOLDER = "The answer failed its checks."


def _replace_text(part: Any, text: str) -> Any:
    """Returns any part other than text or a tool call unchanged."""
    if isinstance(part, ToolCallPart):
        return replace(part, args=text)
    return replace(part, content=text, provider_details=None) if isinstance(part, TextPart) else part


@dataclass
class _AnswerPart:
    relay: AnswerRelay
    is_call: bool
    # The last copy that a snapshot of the response has, and the model's own part.
    checked_part: object = None
    raw_part: object = None

    def hide_text(self, part: Any, text: str | None = None) -> Any:
        return _replace_text(part, self.relay.checked_text if text is None else text)

    def make_events(self, index: int, text: str) -> list[PartDeltaEvent]:
        delta = ToolCallPartDelta(args_delta=text) if self.is_call else TextPartDelta(text)
        return [PartDeltaEvent(index=index, delta=delta)] if text else []


class StreamedAnswers:
    """The answer parts of the model streams of one request."""

    def __init__(self) -> None:
        self.parts: list[_AnswerPart] = []
        # The feedback of every request of the run, which can quote a rejected answer.
        self.feedback_texts: list[str] = []

    def restore_parts(self, response: ModelResponse) -> ModelResponse:
        """Returns `response` with the model's own text, for the final check and the message history."""
        raw_parts: dict[int, Any] = {id(part.checked_part): part.raw_part for part in self.parts}
        return replace(response, parts=[raw_parts.get(id(part), part) for part in response.parts])

    def find_result(self, text: object) -> Result | None:
        return next((part.relay.result for part in reversed(self.parts) if part.relay.raw_text == text), None)

    def filter_run_event(self, event: Any) -> Any:
        """Hides unchecked text in the events that pydantic-ai builds from the message history."""
        match event:
            case OutputToolCallEvent(part=call):
                texts = (part.relay.checked_text for part in self.parts if part.raw_part == call)
                return replace(event, part=_replace_text(call, next(texts, "")))
            case OutputToolResultEvent(part=reply):
                return replace(event, part=self._hide_feedback(reply))
            case ModelResponseRejectedEvent(response=response, reason=reason):
                response = replace(response, parts=[_replace_text(part, "") for part in response.parts])
                return replace(event, response=response, reason=self._hide_feedback(reason))
        return event

    def _hide_feedback(self, part: Any) -> Any:
        content = getattr(part, "content", None)
        has_feedback = isinstance(content, str) and any(feedback in content for feedback in self.feedback_texts)
        return replace(part, content=_FEEDBACK_PLACEHOLDER) if has_feedback else part


class _StreamFilter:
    def __init__(self, stream: StreamedResponse, options: RelayOptions, context: object, answers: StreamedAnswers):
        self._stream, self._options, self._context, self._answers = stream, options, context, answers
        self._events, self._get_raw_response = aiter(stream), stream.get
        self._parts: dict[int, _AnswerPart] = {}
        self._is_cancelled = False

    def get_response(self) -> ModelResponse:
        response = self._get_raw_response()
        parts = list(response.parts)
        for index, part in enumerate(parts):
            if answer := self._parts.get(index):
                answer.raw_part, answer.checked_part = part, (checked := answer.hide_text(part))
                parts[index] = checked
        # pydantic-ai ends a run whose stream was interrupted, and the answer must get its feedback instead.
        return replace(response, parts=parts, state="complete" if self._is_cancelled else response.state)

    async def filter_events(self) -> AsyncGenerator[Any]:
        try:
            async for event in self._events:
                for checked_event in self._filter_event(event):
                    yield checked_event
                if self._should_cancel():
                    self._is_cancelled = True
                    await self._stream.cancel()
                    [(index, answer)] = self._parts.items()
                    answer.relay.finish(None)
                    yield PartEndEvent(index=index, part=self.get_response().parts[index])
                    return
            for index, answer in self._parts.items():
                for checked_event in answer.make_events(index, self._finish_answer(answer)):
                    yield checked_event
        finally:
            for answer in self._parts.values():
                answer.relay.finish(None)
            if isinstance(self._events, AsyncGenerator):
                await self._events.aclose()

    def _should_cancel(self) -> bool:
        """Text may still turn out to be the preamble of a tool call, which the guard does not apply to."""
        if len(self._parts) != 1 or type(self._stream).close_stream is StreamedResponse.close_stream:
            return False
        [answer] = self._parts.values()
        parameters = self._stream.model_request_parameters
        has_tools = parameters.function_tools or parameters.native_tools or parameters.output_tools
        return answer.relay.should_abort and answer.relay.result is None and (answer.is_call or not has_tools)

    def _is_answer(self, part: object) -> bool:
        output_names = (tool.name for tool in self._stream.model_request_parameters.output_tools)
        return isinstance(part, TextPart) or (isinstance(part, ToolCallPart) and part.tool_name in output_names)

    def _finish_answer(self, answer: _AnswerPart) -> str:
        response = self._get_raw_response()
        if response.finish_reason == "tool_call" and response.tool_calls:
            return answer.relay.finish("stop")
        return answer.relay.finish(response.finish_reason, (response.provider_details or {}).get("finish_reason"))

    def _filter_event(self, event: Any) -> Iterator[Any]:
        if isinstance(event, PartStartEvent):
            if previous := self._parts.pop(event.index, None):
                previous.relay.finish(None)
            if self._is_answer(event.part):
                started = _AnswerPart(AnswerRelay(self._options, self._context), isinstance(event.part, ToolCallPart))
                self._parts[event.index] = started
                self._answers.parts.append(started)
        answer = self._parts.get(getattr(event, "index", -1))
        if answer is None:
            yield event
        elif isinstance(event, PartEndEvent):
            text = ""
            if isinstance(event.part, ToolCallPart) and isinstance(event.part.args, dict):
                text = answer.relay.feed(event.part.args_as_json_str())
            text += answer.relay.finish("stop") if event.next_part_kind else self._finish_answer(answer)
            yield from answer.make_events(event.index, text)
            yield replace(event, part=answer.hide_text(event.part))
        elif isinstance(event, PartStartEvent):
            raw_text = getattr(event.part, "args" if answer.is_call else "content")
            text = answer.relay.feed(raw_text) if isinstance(raw_text, str) else ""
            yield replace(event, part=answer.hide_text(event.part, text))
        elif isinstance(raw_text := getattr(event.delta, "args_delta" if answer.is_call else "content_delta"), str):
            yield from answer.make_events(event.index, answer.relay.feed(raw_text))


class CheckedModel(WrapperModel):
    def __init__(self, wrapped: Model, options: RelayOptions, answers: StreamedAnswers) -> None:
        super().__init__(wrapped)
        self._options, self._answers = options, answers

    @override
    @asynccontextmanager
    async def request_stream(
        self, messages: Any, model_settings: Any, model_request_parameters: Any, run_context: Any = None
    ) -> AsyncIterator[StreamedResponse]:
        stream: Any
        async with super().request_stream(messages, model_settings, model_request_parameters, run_context) as stream:
            stream_filter = _StreamFilter(stream, self._options, run_context, self._answers)
            stream._event_iterator, stream.get = stream_filter.filter_events(), stream_filter.get_response
            yield stream

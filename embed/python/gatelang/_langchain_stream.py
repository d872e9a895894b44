"""Shows LangChain's stream consumers a copy of a model's run, in which the checked text replaces the answer."""

import logging
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, override
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager, CallbackManager, CallbackManagerForLLMRun
from langchain_core.messages import AIMessage, AIMessageChunk, AnyMessage, message_chunk_to_message
from langchain_core.messages.ai import add_ai_message_chunks
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, LLMResult
from langchain_core.runnables.config import var_child_runnable_config

from ._native import Result
from ._relay import AnswerRelay, RelayOptions

_REASONING_BLOCK_TYPES = frozenset({"reasoning", "reasoning_content", "thinking"})


class StreamAborted(Exception):
    """Stops the model's stream from a callback."""


# LangChain logs every exception of a callback as a warning, but an abort is not a fault.
logging.getLogger("langchain_core.callbacks.manager").addFilter(
    lambda record: "StreamAborted(" not in record.getMessage()
)


def _is_stream_consumer(handler: object) -> bool:
    """LangChain marks the handlers behind `stream` and `astream_events` with this method."""
    return hasattr(handler, "tap_output_iter")


def _replace_text[M: AIMessage](message: M, text: str, **members: object) -> M:
    """Returns a copy with `text` and the reasoning. Other blocks and members can repeat the model's own answer."""
    content: Any = text
    if not isinstance(message.content, str):
        blocks = (block for block in message.content if isinstance(block, dict))
        content = [block for block in blocks if block.get("type") in _REASONING_BLOCK_TYPES]
        content += [{"type": "text", "text": text}] if text else []
    extras = {key: value for key, value in message.additional_kwargs.items() if key in _REASONING_BLOCK_TYPES}
    metadata = {key: value for key, value in message.response_metadata.items() if key != "logprobs"}
    update = {"content": content, "additional_kwargs": extras, "response_metadata": metadata}
    return message.model_copy(update=update | members)


class StreamFilter(BaseCallbackHandler):
    """Takes the place of the stream consumers' handlers for one attempt."""

    run_inline = raise_error = True

    def __init__(
        self,
        options: RelayOptions,
        context: object,
        output_names: Container[str],
        has_tools: bool,
        corrections: Sequence[AnyMessage],
    ) -> None:
        """`corrections` are the rejected answers and the feedback in the request, which the consumers do not get."""
        self._corrections = corrections
        self._options, self._context, self._output_names, self._has_tools = options, context, output_names, has_tools
        self._consumers: list[BaseCallbackHandler] = []
        self._run: CallbackManagerForLLMRun | None = None
        self._chunks: list[AIMessageChunk] = []
        # The key is None for the text, and otherwise the index of a call of an output tool.
        self._relays: dict[int | None, AnswerRelay] = {}
        # Set if the call was cancelled at an abort.
        self.result: Result | None = None

    @contextmanager
    def intercept_model_run(self) -> Iterator[None]:
        config = var_child_runnable_config.get() or {}
        callbacks = config.get("callbacks")
        manager = (
            callbacks.copy() if isinstance(callbacks, BaseCallbackManager) else CallbackManager.configure(callbacks)
        )
        self._consumers = list(filter(_is_stream_consumer, manager.inheritable_handlers))
        for handler in self._consumers:
            manager.remove_handler(handler)
        if self._consumers or self._options.on_partial is not None:
            manager.add_handler(self)
        token = var_child_runnable_config.set({**config, "callbacks": manager})
        try:
            yield
        finally:
            var_child_runnable_config.reset(token)

    def tap_output_iter[T](self, run_id: UUID, output: T) -> T:
        """Makes the model stream, as the consumers' handlers would."""
        return output

    tap_output_aiter = tap_output_iter

    @override
    def on_chat_model_start(
        self,
        serialized: dict[str, Any],
        messages: Any,
        *,
        run_id: UUID,
        parent_run_id: UUID | None = None,
        tags: list[str] | None = None,
        metadata: dict[str, Any] | None = None,
        **options: Any,
    ) -> None:
        # Other middleware may call a model more than once.
        self.finish_run(AIMessage(""), is_released=False)
        self._chunks, self._relays, self.result = [], {}, None
        manager = CallbackManager(self._consumers, parent_run_id=parent_run_id, tags=tags, metadata=metadata)
        messages = [[message for message in prompt if message not in self._corrections] for prompt in messages]
        [self._run] = manager.on_chat_model_start(serialized, messages, run_id=run_id, **options)

    @override
    def on_llm_new_token(self, token: Any, *, chunk: Any = None, **options: Any) -> None:
        if not isinstance(message := getattr(chunk, "message", None), AIMessageChunk):
            return
        self._chunks.append(message)
        if message.text and None not in self._relays:
            self._relays[None] = AnswerRelay(self._options, self._context)
        calls = []
        for call in message.tool_call_chunks:
            index = call["index"] or 0
            if call["name"] in self._output_names:
                self._relays[index] = AnswerRelay(self._options, self._context)
            relay = self._relays.get(index)
            calls.append(call if relay is None else {**call, "args": relay.feed(call["args"] or "")})
        self._emit_chunk(message, self._relays[None].feed(message.text) if message.text else "", calls)
        for key, relay in self._relays.items():
            # Text may still turn out to be the preamble of a tool call, which the guard does not apply to.
            if relay.should_abort and (key is not None or not self._has_tools):
                relay.finish(None)
                self.result = relay.result
                raise StreamAborted

    @override
    def on_llm_error(self, error: BaseException, **options: Any) -> None:
        for relay in self._relays.values():
            relay.finish(None)
        if self._run is not None and not isinstance(error, StreamAborted):
            self._run.on_llm_error(error)
            self._run = None

    def get_aborted_message(self) -> AIMessage:
        message = message_chunk_to_message(add_ai_message_chunks(*self._chunks))
        assert isinstance(message, AIMessage)
        return message

    def finish_run(self, message: AIMessage, is_released: bool) -> None:
        """Ends the consumers' run. `message` is the model's, and `is_released` is False if its answer has failed."""
        if self._run is None:
            return
        tails = {key: relay.finish("stop" if is_released else None) for key, relay in self._relays.items()}
        text_relay = self._relays.get(None)
        calls = [
            {"name": None, "id": None, "index": key, "args": tail} for key, tail in tails.items() if key is not None
        ]
        if self._chunks:
            self._emit_chunk(AIMessageChunk(content="", id=message.id), tails.get(None, ""), calls, is_last=True)
        # The consumers skip the node's own message if they have seen its id. They need it if they lack a part.
        answers = [relay for key, relay in self._relays.items() if key is not None] or list(self._relays.values())
        is_complete = bool(answers) and all(relay.is_channel_complete for relay in answers)
        is_answer = not message.tool_calls or any(call["name"] in self._output_names for call in message.tool_calls)
        other_calls = [call for call in message.tool_calls if call["name"] not in self._output_names]
        text = text_relay.checked_text if text_relay else ""
        checked = _replace_text(message, text, tool_calls=other_calls, invalid_tool_calls=[])
        if is_answer and not is_complete:
            message.id = None
        self._run.on_llm_end(LLMResult(generations=[[ChatGeneration(message=checked)]]))
        self._run = None

    def _emit_chunk(self, message: AIMessageChunk, text: str, calls: list[Any], is_last: bool = False) -> None:
        assert self._run is not None
        parsed = AIMessageChunk(content="", tool_call_chunks=calls)
        members = {name: getattr(parsed, name) for name in ("tool_call_chunks", "tool_calls", "invalid_tool_calls")}
        checked = _replace_text(message, text, chunk_position="last" if is_last else None, **members)
        self._run.on_llm_new_token(text, chunk=ChatGenerationChunk(message=checked))

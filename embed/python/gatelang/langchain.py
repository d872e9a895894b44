"""Middleware for LangChain: `create_agent(…, middleware=[GuardOutput(guard), GuardTools(rules)])`."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Annotated, Any, NotRequired, override

from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse, ToolCallRequest, hook_config
from langchain.agents.middleware.human_in_the_loop import ActionRequest, HITLRequest, ReviewConfig
from langchain.agents.middleware.types import AgentState, ExtendedModelResponse, PrivateStateAttr
from langchain.agents.structured_output import ProviderStrategy, StructuredOutputValidationError, ToolStrategy
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, RemoveMessage, ToolCall, ToolMessage
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_function
from langgraph.types import Command, interrupt
from pydantic import TypeAdapter, ValidationError

from ._adapters import (
    CheckError,
    check_calls,
    compile_tools,
    format_text_output,
    has_checked_value,
    require_feedback,
    resolve_given,
    serialize_value,
)
from ._langchain_stream import StreamAborted, StreamFilter
from ._native import Guard, Result
from ._relay import PartialCallback, RelayOptions
from ._rules import Rules
from ._tools import Tools

__all__ = ["CheckError", "GuardOutput", "GuardTools"]

# A key of `response_metadata`, which a checkpoint saves and no provider receives.
_CALL_STATES = "gatelang_calls"
# The keys of `additional_kwargs` in which a provider's integration repeats the model's own answer.
_RAW_ANSWER_KEYS = frozenset({"parsed", "tool_calls", "function_call"})

type _Response = ModelResponse[Any] | ExtendedModelResponse[Any]
type _Handler = Callable[[ModelRequest[Any]], ModelResponse[Any]]
type _AsyncHandler = Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]


def _find_last_response(messages: Iterable[object]) -> AIMessage:
    return [message for message in messages if isinstance(message, AIMessage)][-1]


def _make_error_message(call: ToolCall, text: str) -> ToolMessage:
    return ToolMessage(text, tool_call_id=call["id"], name=call["name"], status="error")


def _make_feedback_messages(message: AIMessage, feedback: str) -> list[AnyMessage]:
    """Returns `message` and the reply to it. Providers require a reply to each tool call."""
    replies: list[AnyMessage] = [_make_error_message(call, feedback) for call in message.tool_calls]
    return [message, *replies] if replies else [message, HumanMessage(feedback)]


def _request_approval(actions: list[ActionRequest]) -> list[str | None]:
    """Interrupts as HumanInTheLoopMiddleware does. Returns None for each approval, and else the text for the model."""
    configs = [ReviewConfig(action_name=action["name"], allowed_decisions=["approve", "reject"]) for action in actions]
    decisions = interrupt(HITLRequest(action_requests=actions, review_configs=configs))["decisions"]
    types = [decision["type"] for decision in decisions]
    if len(types) != len(actions) or not set(types) <= {"approve", "reject"}:
        raise ValueError(f"decisions: expected {len(actions)}, each of type 'approve' or 'reject', but found {types}")
    return [
        None if decision["type"] == "approve" else decision.get("message") or "The approver rejected this."
        for decision in decisions
    ]


def _get_output_schemas(response_format: Any) -> dict[str, Any]:
    """Returns the schemas of `response_format`, by the name of their output tool."""
    if response_format is None:
        return {}
    if not isinstance(response_format, ToolStrategy):
        response_format = ToolStrategy(getattr(response_format, "schema", response_format))
    return {spec.name: spec.schema for spec in response_format.schema_specs}


def _parse_output(schema: Any, result: Result) -> Any:
    return result.value if isinstance(schema, dict) else TypeAdapter(schema).validate_json(serialize_value(result))


def _replace_arguments(block: dict[str, Any], call: ToolCall, result: Result) -> dict[str, Any]:
    """Returns a content block with the checked arguments, if it is a provider's copy of `call`."""
    if call["id"] not in (block.get("id"), block.get("call_id")):
        return block
    text = serialize_value(result)
    arguments = {"input": result.value, "args": result.value, "arguments": text, "partial_json": text}
    return {key: arguments.get(key, value) for key, value in block.items()}


def _make_checked_message(
    message: AIMessage, call: ToolCall | None, other_calls: list[ToolCall], result: Result
) -> AIMessage:
    """Returns `message` with the checked answer as its text or as the arguments of `call`, and no unchecked text."""
    update: dict[str, Any] = {
        "content": format_text_output(result) if call is None else "",
        "additional_kwargs": {
            key: value for key, value in message.additional_kwargs.items() if key not in _RAW_ANSWER_KEYS
        },
        "response_metadata": {key: value for key, value in message.response_metadata.items() if key != "logprobs"},
    }
    if call is not None:
        update["tool_calls"] = [{**call, "args": result.value}, *other_calls]
        if not isinstance(message.content, str):
            blocks = (block for block in message.content if isinstance(block, dict) and block.get("type") != "text")
            update["content"] = [_replace_arguments(block, call, result) for block in blocks]
    return message.model_copy(update=update)


def _recover_response(error: BaseException, stream_filter: StreamFilter) -> ModelResponse[Any]:
    if isinstance(error, StructuredOutputValidationError):
        return ModelResponse([error.ai_message])
    return ModelResponse([stream_filter.get_aborted_message()])


class _OutputState(AgentState[Any]):
    gatelang_pending_output: NotRequired[Annotated[dict[str, Any] | None, PrivateStateAttr]]


class GuardOutput(AgentMiddleware[Any, Any, Any]):
    """Checks the agent's final answer, and corrects it with up to `retries` more model calls.

    `given` is data, or a function of the Runtime. A streamed run shows only checked text, and
    `on_partial(runtime, value, patches)` is called after each change.
    """

    state_schema = _OutputState

    def __init__(
        self,
        guard: Guard,
        *,
        given: object = None,
        retries: int = 1,
        on_partial: PartialCallback | None = None,
        starts_in_reasoning: bool = False,
    ) -> None:
        self.guard, self.given, self.retries = guard, given, retries
        self.on_partial, self.starts_in_reasoning = on_partial, starts_in_reasoning

    @override
    def wrap_model_call(
        self, request: ModelRequest[Any], handler: _Handler, attempt: int = 0, corrections: Sequence[AnyMessage] = ()
    ) -> _Response:
        stream_filter = self._make_stream_filter(request, corrections)
        try:
            with stream_filter.intercept_model_run():
                response = handler(request.override(messages=[*request.messages, *corrections]))
        except (StructuredOutputValidationError, StreamAborted) as error:
            response = _recover_response(error, stream_filter)
        step = self._check_output(request, response, stream_filter, attempt)
        if not isinstance(step, list):
            return step
        return self.wrap_model_call(request, handler, attempt + 1, [*corrections, *step])

    @override
    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: _AsyncHandler,
        attempt: int = 0,
        corrections: Sequence[AnyMessage] = (),
    ) -> _Response:
        stream_filter = self._make_stream_filter(request, corrections)
        try:
            with stream_filter.intercept_model_run():
                response = await handler(request.override(messages=[*request.messages, *corrections]))
        except (StructuredOutputValidationError, StreamAborted) as error:
            response = _recover_response(error, stream_filter)
        step = self._check_output(request, response, stream_filter, attempt)
        if not isinstance(step, list):
            return step
        return await self.awrap_model_call(request, handler, attempt + 1, [*corrections, *step])

    def _make_stream_filter(self, request: ModelRequest[Any], corrections: Sequence[AnyMessage]) -> StreamFilter:
        options = RelayOptions(self.guard, self.given, self.on_partial, self.starts_in_reasoning)
        has_tools = bool(request.tools) or not isinstance(request.response_format, ProviderStrategy | None)
        output_names = _get_output_schemas(request.response_format)
        return StreamFilter(options, request.runtime, output_names, has_tools, corrections)

    def _check_output(
        self, request: ModelRequest[Any], response: ModelResponse[Any], stream_filter: StreamFilter, attempt: int
    ) -> _Response | list[AnyMessage]:
        """Returns the response to release, or the messages to add to the next request."""
        message = _find_last_response(response.result)
        schemas = _get_output_schemas(request.response_format)
        call = next((call for call in message.tool_calls if call["name"] in schemas), None)
        result = stream_filter.result
        if result is None and message.tool_calls and call is None:
            stream_filter.finish_run(message, is_released=True)
            return response
        if result is None:
            given = resolve_given(self.given, request.runtime)
            result = self.guard.check_response(message, given, tool=call["name"] if call else "")
        stream_filter.finish_run(message, is_released=result.ok)
        can_retry = attempt < self.retries
        if has_checked_value(result):
            try:
                return self._build_response(message, call, schemas, result)
            except ValidationError as error:
                if not can_retry:
                    raise
                feedback = str(error)
        elif result.feedback is None and result.retry and can_retry:
            return []
        else:
            feedback = require_feedback(result, can_retry=can_retry)
        return _make_feedback_messages(message, feedback)

    def _build_response(
        self, message: AIMessage, call: ToolCall | None, schemas: dict[str, Any], result: Result
    ) -> _Response:
        other_calls = [other for other in message.tool_calls if other["name"] not in schemas]
        response = ModelResponse[Any]([_make_checked_message(message, call, other_calls, result)])
        if call is not None:
            response.result.append(ToolMessage(serialize_value(result), tool_call_id=call["id"], name=call["name"]))
        if schemas:
            response.structured_response = _parse_output(schemas[call["name"] if call else next(iter(schemas))], result)
        if result.ok:
            return response
        # Resuming an interrupt reruns its node, so `after_model` interrupts. Until then the answer is withheld.
        pending = {
            "action": ActionRequest(
                name=self.guard.name, args={"value": result.value}, description=result.feedback or ""
            ),
            "messages": response.result,
            "structured_response": response.structured_response,
        }
        return ExtendedModelResponse(
            ModelResponse([AIMessage("")]), Command(update={"gatelang_pending_output": pending})
        )

    @override
    @hook_config(can_jump_to=["model"])
    def after_model(self, state: Any, runtime: Any) -> dict[str, Any] | None:
        if (pending := state.get("gatelang_pending_output")) is None:
            return None
        [rejection] = _request_approval([pending["action"]])
        removal = RemoveMessage(str(_find_last_response(state["messages"]).id))
        update: dict[str, Any] = {"gatelang_pending_output": None, "messages": [removal, *pending["messages"]]}
        if rejection is not None:
            messages = _make_feedback_messages(pending["messages"][0], rejection)
            update |= {"messages": [removal, *messages], "jump_to": "model"}
        elif pending["structured_response"] is not None:
            update["structured_response"] = pending["structured_response"]
        return update

    @override
    def before_model(self, state: Any, runtime: Any) -> dict[str, Any] | None:
        """Discards a pending answer if the thread has continued without a decision."""
        return {"gatelang_pending_output": None} if state.get("gatelang_pending_output") else None


class GuardTools(AgentMiddleware[Any, Any, Any]):
    """Applies a tool policy to the agent's tool calls. `given` is data, or a function of the Runtime."""

    def __init__(self, policy: Rules | Tools, *, given: object = None) -> None:
        self.policy, self.given = policy, given

    @override
    def wrap_model_call(self, request: ModelRequest[Any], handler: _Handler) -> ModelResponse[Any]:
        return self._check_calls(request, handler(request))

    @override
    async def awrap_model_call(self, request: ModelRequest[Any], handler: _AsyncHandler) -> ModelResponse[Any]:
        return self._check_calls(request, await handler(request))

    def _compile_tools(self, tools: Iterable[object]) -> Tools:
        functions = [convert_to_openai_function(tool) for tool in tools if isinstance(tool, BaseTool)]
        return compile_tools(self.policy, {function["name"]: function["parameters"] for function in functions})

    def _check_calls(self, request: ModelRequest[Any], response: ModelResponse[Any]) -> ModelResponse[Any]:
        message = _find_last_response(response.result)
        # The arguments of an invalid call are its unparsed text, so it gets feedback like any other call.
        calls = [*message.tool_calls, *message.invalid_tool_calls]
        if not calls:
            return response
        tools = self._compile_tools(request.tools)
        converted = {**message.model_dump(), "tool_calls": calls, "invalid_tool_calls": []}
        results = check_calls(tools, converted, resolve_given(self.given, request.runtime))
        names = tools.names
        message.tool_calls += [
            ToolCall(id=call["id"], name=str(call["name"]), args={}, type="tool_call")
            for call in message.invalid_tool_calls
            if call["name"] in names
        ]
        message.invalid_tool_calls = [call for call in message.invalid_tool_calls if call["name"] not in names]
        states = message.response_metadata[_CALL_STATES] = {}
        for call in message.tool_calls:
            result = results[call["id"] or ""]
            if has_checked_value(result):
                call["args"] = result.value
            feedback = None if result.ok else require_feedback(result)
            states[call["id"]] = {"outcome": result.outcome, "feedback": feedback, "args": call["args"]}
        return response

    @override
    def after_model(self, state: Any, runtime: Any) -> dict[str, Any] | None:
        message = _find_last_response(state["messages"])
        states = dict(message.response_metadata.get(_CALL_STATES, {}))
        calls = [call for call in message.tool_calls if states.get(call["id"], {}).get("outcome") == "escalated"]
        if not calls:
            return None
        actions = [
            ActionRequest(name=call["name"], args=call["args"], description=states[call["id"]]["feedback"])
            for call in calls
        ]
        for call, rejection in zip(calls, _request_approval(actions), strict=True):
            states[call["id"]] = {"outcome": "approved" if rejection is None else "rejected", "feedback": rejection}
        metadata = {**message.response_metadata, _CALL_STATES: states}
        return {"messages": [message.model_copy(update={"response_metadata": metadata})]}

    @override
    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        step = self._authorize_call(request)
        return step if isinstance(step, ToolMessage) else handler(step)

    @override
    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Any]) -> Any:
        step = self._authorize_call(request)
        return step if isinstance(step, ToolMessage) else await handler(step)

    def _authorize_call(self, request: ToolCallRequest) -> ToolCallRequest | ToolMessage:
        """Returns the request to execute, or the error message for the model."""
        call = request.tool_call
        metadata = _find_last_response(request.state["messages"]).response_metadata
        state = metadata.get(_CALL_STATES, {}).get(call["id"], {})
        if feedback := state.get("feedback"):
            return _make_error_message(call, feedback)
        if state.get("args") == call["args"]:
            return request
        # The call has waited for an approval, or other middleware has added or edited it.
        tools = self._compile_tools(request.runtime.tools)
        result = tools.check(call["name"], call["args"], given=resolve_given(self.given, request.runtime))
        if result.ok or (result.outcome == "escalated" and state.get("outcome") == "approved"):
            return request.override(tool_call={**call, "args": result.value})
        return _make_error_message(call, require_feedback(result))

"""Guards for the OpenAI Agents SDK: `guard_output(agent, guard)` and `guard_tools(agent, rules)`."""

import copy
import weakref
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any, override

from agents import (
    Agent,
    AgentHooks,
    FunctionTool,
    GuardrailFunctionOutput,
    ItemHelpers,
    ModelResponse,
    OpenAIChatCompletionsModel,
    OutputGuardrail,
    RunContextWrapper,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
)
from agents.tool_context import ToolContext
from agents.util._approvals import evaluate_function_tool_approval
from openai.types.chat import ChatCompletion
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage

from ._adapters import (
    CheckError,
    RawCall,
    check_calls,
    compile_tools,
    format_text_output,
    has_checked_value,
    make_chat_response,
    require_feedback,
    resolve_given,
    serialize_value,
)
from ._native import Guard, Result
from ._openai_agents_stream import StreamFilter, install_stream_filters, make_text_part
from ._relay import AnswerRelay, PartialCallback, RelayOptions
from ._rules import Rules
from ._streams import close_async_source
from ._tools import Tools

__all__ = ["CheckError", "guard_output", "guard_tools"]

type _Context = RunContextWrapper[Any]

_PLACEHOLDER_TOOLS = Tools([{"name": "placeholder", "input_schema": {"type": "object"}}])


def guard_output[T](
    agent: Agent[T],
    guard: Guard,
    *,
    given: object = None,
    retries: int = 1,
    on_partial: PartialCallback | None = None,
    starts_in_reasoning: bool = False,
) -> Agent[T]:
    """Modifies `agent` to check its final answer, and to correct it with up to `retries` more turns. Returns `agent`.

    `given` is data, or a function of the RunContextWrapper. A streamed run shows only checked text, and calls
    `on_partial(context, value, patches)` after each change.
    """
    install_stream_filters()
    agent.hooks = hooks = _OutputHooks(agent, RelayOptions(guard, given, on_partial, starts_in_reasoning), retries)
    agent.output_guardrails = [OutputGuardrail(hooks.require_checked_output, "gatelang"), *agent.output_guardrails]
    _check_finish_reasons(agent)
    return agent


def guard_tools[T](agent: Agent[T], policy: Rules | Tools, *, given: object = None) -> Agent[T]:
    """Modifies `agent` to apply a tool policy to the function tools that it has now. Returns `agent`.

    `given` is data, or a function of the RunContextWrapper.
    """
    schemas = {tool.name: tool.params_json_schema for tool in agent.tools if isinstance(tool, FunctionTool)}
    agent.hooks = hooks = _ToolHooks(agent, compile_tools(policy, schemas), given)
    agent.tools = [hooks.wrap_tool(tool) if isinstance(tool, FunctionTool) else tool for tool in agent.tools]
    _check_finish_reasons(agent)
    return agent


def _check_finish_reasons(agent: Agent[Any]) -> None:
    """The SDK raises for an incomplete Responses call, but discards the `finish_reason` of a Chat Completions call."""
    if not isinstance(agent.model, OpenAIChatCompletionsModel):
        return
    model: Any = copy.copy(agent.model)
    fetch_response = model._fetch_response

    async def fetch_checked_response(*arguments: Any, **options: Any) -> Any:
        response = await fetch_response(*arguments, **options)
        if not isinstance(response, ChatCompletion):
            return response[0], _CheckedStream(response[1])
        for choice in response.choices:
            _require_normal_stop(choice.finish_reason)
        return response

    model._fetch_response = fetch_checked_response
    agent.model = model


def _require_normal_stop(finish_reason: str | None) -> None:
    # Without the placeholder call, the reason `tool_calls` would be a failure.
    check_calls(_PLACEHOLDER_TOOLS, make_chat_response(None, [RawCall("", "placeholder", "{}")], finish_reason), None)


class _CheckedStream:
    """A proxy for a stream of Chat Completions chunks."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    async def __aiter__(self) -> AsyncIterator[Any]:
        has_finish_reason = False
        chunks = aiter(self._stream)
        try:
            async for chunk in chunks:
                for choice in chunk.choices or []:
                    if choice.finish_reason:
                        has_finish_reason = True
                        _require_normal_stop(choice.finish_reason)
                yield chunk
        finally:
            await close_async_source(chunks)
        if not has_finish_reason:
            _require_normal_stop(None)


class _ChainedHooks(AgentHooks[Any]):
    """Forwards each event that a subclass does not override to the agent's previous hooks."""

    def __init__(self, agent: Agent[Any]) -> None:
        self._previous = agent.hooks or AgentHooks[Any]()
        for name in dir(AgentHooks):
            if name.startswith("on_") and name not in vars(type(self)):
                setattr(self, name, getattr(self._previous, name))


@dataclass
class _OutputState:
    retry_count: int = 0
    feedback: str | None = None
    is_checked: bool = False
    # Those of the call in flight.
    relays: dict[int, AnswerRelay] = field(default_factory=dict)
    # The checked text and the model's own, for each streamed message of the run.
    replaced_texts: list[tuple[str, str]] = field(default_factory=list)


def _restore_texts(input_items: list[Any], replaced_texts: list[tuple[str, str]]) -> None:
    """The items of a streamed run hold checked text. This gives the model its own text back."""
    remaining = list(replaced_texts)
    for index, item in reversed(list(enumerate(input_items))):
        content = item.get("content") if item.get("role") == "assistant" else None
        if remaining and isinstance(content, list) and [part.get("text") for part in content] == [remaining[-1][0]]:
            input_items[index] = {**item, "content": [{**content[0], "text": remaining.pop()[1]}]}


class _OutputHooks(_ChainedHooks):
    def __init__(self, agent: Agent[Any], options: RelayOptions, retries: int) -> None:
        super().__init__(agent)
        self._options, self._guard, self._given, self._retries = options, options.guard, options.given, retries
        self._states = weakref.WeakKeyDictionary[_Context, _OutputState]()

    @override
    async def on_llm_start(
        self, context: _Context, agent: Agent[Any], system_prompt: str | None, input_items: list[Any]
    ) -> None:
        state = self._states.setdefault(context, _OutputState())
        has_tools = bool(agent.tools or agent.handoffs or agent.mcp_servers)
        stream_filter = StreamFilter(self._options, context, has_tools, state.retry_count < self._retries)
        stream_filter.attach_to_run()
        state.relays = stream_filter.relays
        if state.replaced_texts:
            _restore_texts(input_items, state.replaced_texts)
        if state.feedback is not None:
            input_items.append({"role": "user", "content": state.feedback})
        state.feedback, state.is_checked = None, False
        await self._previous.on_llm_start(context, agent, system_prompt, input_items)

    @override
    async def on_llm_end(self, context: _Context, agent: Agent[Any], response: ModelResponse) -> None:
        has_calls = any(isinstance(item, ResponseFunctionToolCall) for item in response.output)
        message = response.output[-1] if response.output else None
        is_final = not has_calls and response.end_turn is not False
        state = self._states.setdefault(context, _OutputState())
        relays = list(state.relays.values())
        # The SDK raises ModelRefusalError for a refusal.
        if is_final and isinstance(message, ResponseOutputMessage) and not ItemHelpers.extract_refusal(message):
            result = relays[-1].result if relays else None
            if result is None:
                result = self._guard.check(ItemHelpers.extract_text(message) or "", resolve_given(self._given, context))
            if result.ok:
                text = format_text_output(result) if agent.output_type in (None, str) else serialize_value(result)
                message.content = [make_text_part(text)]
                state.is_checked = True
            else:
                can_retry = result.outcome != "escalated" and state.retry_count < self._retries
                state.feedback = require_feedback(result, can_retry=can_retry)
                state.retry_count += 1
                response.end_turn = False
        state.replaced_texts += [(relay.checked_text, relay.raw_text) for relay in relays if relay.raw_text]
        await self._previous.on_llm_end(context, agent, response)

    def require_checked_output(self, context: _Context, agent: Agent[Any], output: object) -> GuardrailFunctionOutput:
        """A guardrail for output that is not the model's last message, such as a tool's. It cannot repair `output`."""
        if not self._states.get(context, _OutputState()).is_checked:
            result = self._guard.check_value(output, resolve_given(self._given, context))
            if result.outcome != "accepted":
                raise CheckError(result)
        return GuardrailFunctionOutput(None, tripwire_triggered=False)


class _ToolHooks(_ChainedHooks):
    def __init__(self, agent: Agent[Any], tools: Tools, given: object) -> None:
        super().__init__(agent)
        self._tools, self._given = tools, given
        self._results_by_run: dict[int, dict[str, Result]] = {}

    def _get_results(self, context: _Context) -> dict[str, Result]:
        """Returns the results of this run's pending calls, by call id."""
        # Each call has its own ToolContext. They share the run's Usage object, which is unhashable.
        key = id(context.usage)
        if key not in self._results_by_run:
            self._results_by_run[key] = {}
            weakref.finalize(context.usage, self._results_by_run.pop, key)
        return self._results_by_run[key]

    @override
    async def on_llm_end(self, context: _Context, agent: Agent[Any], response: ModelResponse) -> None:
        if calls := [item for item in response.output if isinstance(item, ResponseFunctionToolCall)]:
            raw_calls = [RawCall(call.call_id, call.name, call.arguments) for call in calls]
            converted = make_chat_response(None, raw_calls, "tool_calls")
            results = check_calls(self._tools, converted, resolve_given(self._given, context))
            self._get_results(context).update(results)
        await self._previous.on_llm_end(context, agent, response)

    def _get_result(self, context: _Context, call_id: str, name: str, arguments: object) -> Result:
        """Returns the result from `on_llm_end`. A call that has waited for an approval is checked again."""
        results = self._get_results(context)
        if call_id not in results:
            results[call_id] = self._tools.check(name, arguments, given=resolve_given(self._given, context))
        return results[call_id]

    def wrap_tool(self, tool: FunctionTool) -> FunctionTool:
        async def needs_approval(context: _Context, arguments: dict[str, Any], call_id: str) -> bool:
            result = self._get_result(context, call_id, tool.name, arguments)
            if result.ok:
                approval = await evaluate_function_tool_approval(tool, context, serialize_value(result), call_id)
                is_required = approval.outcome != "invoke"
            else:
                is_required = result.outcome == "escalated"
            if is_required:
                del self._get_results(context)[call_id]
            return is_required

        def reject_invalid_call(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
            context = data.context
            result = self._get_result(context, context.tool_call_id, tool.name, context.tool_arguments)
            if has_checked_value(result):
                return ToolGuardrailFunctionOutput.allow(result.to_dict())
            return ToolGuardrailFunctionOutput.reject_content(require_feedback(result), result.to_dict())

        async def invoke_tool(context: ToolContext[Any], arguments: str) -> Any:
            result = self._get_result(context, context.tool_call_id, tool.name, arguments)
            return await tool.on_invoke_tool(context, serialize_value(result))

        wrapped = copy.copy(tool)
        wrapped.needs_approval, wrapped.on_invoke_tool = needs_approval, invoke_tool
        guardrail = ToolInputGuardrail[Any](reject_invalid_call, "gatelang")
        wrapped.tool_input_guardrails = [guardrail, *(tool.tool_input_guardrails or [])]
        return wrapped

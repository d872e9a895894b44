"""Capabilities for pydantic-ai: `Agent(…, capabilities=[GuardOutput(guard), GuardTools(rules)])`."""

from collections.abc import AsyncIterable
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Self, override

from pydantic_ai import ApprovalRequired, ModelResponse, ModelRetry, RunContext, ToolCallPart, ToolDefinition
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.models import Model, ModelRequestContext
from pydantic_ai.output import OutputContext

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
from ._errors import Error
from ._native import Guard, Result
from ._pydantic_ai_stop_reason import StopReasonModel
from ._pydantic_ai_stream import CheckedModel, StreamedAnswers
from ._relay import PartialCallback, RelayOptions
from ._rules import Rules
from ._tools import Tools

__all__ = ["CheckError", "GuardOutput", "GuardTools"]


def _convert_response(response: ModelResponse, text: str | None, calls: list[RawCall]) -> dict[str, Any]:
    native_reason = (response.provider_details or {}).get("finish_reason")
    return make_chat_response(text, calls, response.finish_reason, native_reason)


@dataclass
class GuardOutput(AbstractCapability[Any]):
    """Checks the agent's output before `output_type` parses it. `given` is data, or a function of the RunContext.

    A streamed run shows only checked text, and calls `on_partial(context, value, patches)` after each change.
    """

    guard: Guard
    _: KW_ONLY
    given: object = None
    on_partial: PartialCallback | None = None
    starts_in_reasoning: bool = False
    _answers: StreamedAnswers = field(default_factory=StreamedAnswers, init=False, repr=False, compare=False)
    _response: ModelResponse | None = field(default=None, init=False, repr=False, compare=False)

    @override
    async def for_run(self, ctx: RunContext[Any]) -> Self:
        return replace(self)  # Each run has its own `_answers` and `_response`.

    @override
    def get_wrapper_model(self, model: Model) -> Model:
        options = RelayOptions(self.guard, self.given, self.on_partial, self.starts_in_reasoning)
        return CheckedModel(StopReasonModel(model), options, self._answers)

    @property
    @override
    def has_wrap_run_event_stream(self) -> bool:
        """True would make `Agent.run` stream its requests. A streamed run calls the wrapper in either case."""
        return False

    @override
    async def wrap_run_event_stream(self, ctx: RunContext[Any], *, stream: AsyncIterable[Any]) -> AsyncIterable[Any]:
        # pydantic-ai closes `stream`.
        async for event in stream:
            yield self._answers.filter_run_event(event)

    @override
    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        self._answers.parts.clear()
        return request_context

    @override
    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        self._response = self._answers.restore_parts(response) if self._answers.parts else response
        return self._response

    @override
    async def before_output_validate(self, ctx: RunContext[Any], *, output_context: OutputContext, output: Any) -> Any:
        if ctx.partial_output:
            return output  # The stream has checked it.
        return serialize_value(self._check_output(ctx, output_context.tool_call, output))

    @override
    async def before_output_process(self, ctx: RunContext[Any], *, output_context: OutputContext, output: Any) -> Any:
        # pydantic-ai skips the validation hooks for plain text.
        is_text = isinstance(output, str) and output_context.object_def is None and output_context.tool_call is None
        if is_text and not ctx.partial_output:
            return format_text_output(self._check_output(ctx, None, output))
        return output

    def _check_output(self, ctx: RunContext[Any], call: ToolCallPart | None, output: Any) -> Result:
        response, can_retry = ctx.messages[-1], not ctx.last_attempt
        if not isinstance(response, ModelResponse):
            # `run_stream` passes the checked text, and makes no further request.
            if self._response is None:
                raise Error("GuardOutput needs the complete response: read the stream to its end")
            response, can_retry = self._response, False
            arguments = {other.tool_call_id: other.args for other in response.tool_calls}
            output = response.text if call is None else arguments[call.tool_call_id]
        if call is None:
            converted = _convert_response(response, output, [])
        else:
            converted = _convert_response(response, None, [RawCall(call.tool_call_id, call.tool_name, output)])
        result = self._answers.find_result(output)
        # A part that another part follows is finished before the stop reason is known.
        if result is None or (result.ok and len(response.parts) > 1):
            result = self.guard.check_response(converted, resolve_given(self.given, ctx))
        if not result.ok:
            feedback = require_feedback(result, can_retry=can_retry and result.outcome != "escalated")
            self._answers.feedback_texts.append(feedback)
            raise ModelRetry(feedback)
        return result


@dataclass
class GuardTools(AbstractCapability[Any]):
    """Applies a tool policy to the agent's tool calls. `given` is data, or a function of the RunContext."""

    policy: Rules | Tools
    _: KW_ONLY
    given: object = None
    _results: dict[str, Result] = field(default_factory=dict, init=False, repr=False, compare=False)

    @override
    async def for_run(self, ctx: RunContext[Any]) -> Self:
        return replace(self)  # Each run has its own `_results`.

    @override
    def get_wrapper_model(self, model: Model) -> Model:
        return StopReasonModel(model)

    @override
    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        self._results = {}
        if calls := [RawCall(call.tool_call_id, call.tool_name, call.args or "") for call in response.tool_calls]:
            converted = _convert_response(response, response.text, calls)
            self._results = check_calls(self._compile_tools(ctx), converted, resolve_given(self.given, ctx))
        for call in response.tool_calls:
            # The approver must see the arguments that the tool will receive.
            if has_checked_value(result := self._results[call.tool_call_id]):
                call.args = serialize_value(result)
        return response

    @override
    async def before_tool_validate(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: Any
    ) -> Any:
        result = self._results.get(call.tool_call_id)
        # After an approval, the arguments and the given data may have changed.
        if result is None or ctx.tool_call_approved:
            result = self._compile_tools(ctx).check(call.tool_name, args, given=resolve_given(self.given, ctx))
            self._results[call.tool_call_id] = result
        if not has_checked_value(result):
            raise ModelRetry(require_feedback(result))
        return serialize_value(result)

    @override
    async def after_tool_validate(
        self, ctx: RunContext[Any], *, call: ToolCallPart, tool_def: ToolDefinition, args: dict[str, Any]
    ) -> dict[str, Any]:
        result = self._results[call.tool_call_id]
        if not result.ok and not ctx.tool_call_approved:
            raise ApprovalRequired({"gatelang": result.to_dict()})
        return args

    def _compile_tools(self, ctx: RunContext[Any]) -> Tools:
        schemas = {name: tool.parameters_json_schema for name, tool in ctx.tools.items() if tool.kind != "output"}
        return compile_tools(self.policy, schemas)

"""What the adapters for agent frameworks share. It imports no framework."""

import functools
import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from . import _native
from ._errors import Error
from ._native import Result
from ._rules import Rules
from ._serialization import serialize_message
from ._tools import Tools


class CheckError(Error):
    """A failed check that ends an agent's run. `result` has the outcome, and any fallback or escalated value."""

    def __init__(self, result: Result) -> None:
        super().__init__(f"the model's response has the outcome {result.outcome} [{result.gate}: {result.code}]")
        self.result = result


class RawCall(NamedTuple):
    id: str
    name: str
    arguments: object


def resolve_given(given: object, context: object) -> object:
    """`given` is the data itself, or a function from the framework's `context` to the data."""
    return given(context) if callable(given) else given


def serialize_value(result: Result) -> str:
    return _native.to_json(result.value, "value")


def format_text_output(result: Result) -> str:
    """Returns the checked value for an agent whose output is text: a string as it is, and any other value as JSON."""
    value = result.value
    return value if isinstance(value, str) else serialize_value(result)


def has_checked_value(result: Result) -> bool:
    return result.ok or result.outcome == "escalated"


def require_feedback(result: Result, *, can_retry: bool = True) -> str:
    """Returns the text for the model. Raises CheckError if the model call failed, or if `can_retry` is false."""
    if result.feedback is None or not can_retry:
        raise CheckError(result)
    return result.feedback


def make_chat_response(
    text: str | None, calls: Iterable[RawCall], finish_reason: str | None, native_reason: str | None = None
) -> dict[str, Any]:
    """Converts the parts of a framework's response to the OpenAI Chat format, which the core reads."""
    tool_calls = [{"id": call.id, "function": {"name": call.name, "arguments": call.arguments}} for call in calls]
    message = {"role": "assistant", "content": text, "tool_calls": tool_calls}
    return {"choices": [{"message": message, "finish_reason": finish_reason, "native_finish_reason": native_reason}]}


def compile_tools(policy: Rules | Tools, schemas: Mapping[str, object]) -> Tools:
    """Returns `policy` if it is a Tools, and otherwise applies it to `schemas`, which are keyed by tool name."""
    return policy if isinstance(policy, Tools) else _compile_cached_tools(policy, serialize_message(schemas))


@functools.lru_cache(maxsize=32)
def _compile_cached_tools(rules: Rules, schemas: str) -> Tools:
    return Tools([{"name": name, "input_schema": schema} for name, schema in json.loads(schemas).items()], rules=rules)


def check_calls(tools: Tools, response: object, given: object) -> dict[str, Result]:
    """Returns the results by call id. Raises CheckError if the response failed as a whole."""
    checked = tools.check_response(response, given=given)
    if checked.failure is not None:
        raise CheckError(checked.failure)
    results = {call.id: call.result for call in checked.calls}
    if len(results) != len(checked.calls):
        raise Error("two tool calls in one response have the same id, so their results cannot be matched to them")
    return results

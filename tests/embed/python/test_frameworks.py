import gatelang
import pytest
from langchain_core.load import dumpd
from langchain_core.messages import AIMessage, message_to_dict
from langchain_core.tools import tool
from langchain_core.utils.function_calling import convert_to_openai_tool

GUARD = gatelang.compile("guard count v1 { output { n: int } }").guard()
TOOLS = gatelang.Tools({"name": "save", "input_schema": {"properties": {"n": {"type": "integer"}, "note": {}}}})
METADATA = {
    "usage_metadata": {"input_tokens": 10, "output_tokens": 2, "total_tokens": 12},
    "response_metadata": {"finish_reason": "stop"},
}


@pytest.mark.parametrize("convert", [lambda message: message, message_to_dict, dumpd])
def test_a_langchain_message(convert):
    content = [{"type": "reasoning", "reasoning": '{"n": 1}'}, {"type": "text", "text": '{"n": 2}'}]
    result = GUARD.check_response(convert(AIMessage(content, **METADATA)))
    assert (result.value, result.usage) == ({"n": 2}, (10, 2))
    truncated = AIMessage('{"n": 2}', response_metadata={"finish_reason": "length"})
    assert GUARD.check_response(convert(truncated)).code == "token_limit"


def test_langchain_tool_calls():
    calls = [{"id": "a", "name": "save", "args": {"n": 1, "note": None}}]
    checked = TOOLS.check_response(AIMessage("", tool_calls=calls, **METADATA))
    assert [(call.id, call.result.value) for call in checked.calls] == [("a", {"n": 1, "note": None})]
    invalid_calls = [{"id": "b", "name": "save", "args": "{'n'", "error": "not JSON"}]
    assert TOOLS.check_response(AIMessage("", invalid_tool_calls=invalid_calls, **METADATA)).failure.code == "garbled"


def test_a_langchain_tool_must_be_converted():
    @tool
    def save(n: int) -> None:
        """Saves a number."""

    with pytest.raises(TypeError, match="pass convert_to_openai_tool"):
        gatelang.Tools([save])
    assert gatelang.Tools([convert_to_openai_tool(save)]).check("save", {"n": "1"}).value == {"n": 1}


def test_a_langchain_message_in_the_ladder():
    ladder = gatelang.Ladder(GUARD, {"steps": [{"tier": "small", "model": "small-1"}]})
    result, receipt = ladder.run(lambda call: AIMessage('{"n": 2}', **METADATA))
    assert (result.value, receipt.attempts[0].usage) == ({"n": 2}, (10, 2))

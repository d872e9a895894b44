import pickle

import anthropic
import gatelang
import pytest
from google.genai import types as gemini
from support import make_completion

PARAMETERS = {"type": "object", "properties": {"n": {"type": "integer"}, "note": {}}, "required": ["n"]}
SAVE = {"type": "function", "function": {"name": "save", "parameters": PARAMETERS}}


@pytest.mark.parametrize(
    "definition",
    [SAVE, gemini.Tool(function_declarations=[{"name": "save", "parameters_json_schema": PARAMETERS}])],
)
def test_one_call(definition):
    tools = pickle.loads(pickle.dumps(gatelang.Tools([definition])))
    assert tools.names == ["save"]
    assert tools.check("save", '{"n": "3"}').value == tools.check("save", {"n": 3}).value == {"n": 3}
    assert tools.check("sav\ud800", "{}").code == "unknown_tool"
    assert gatelang.Tools([definition], exact=True).check("save", {"n": "3"}).gate == "schema"


def test_the_calls_in_a_response():
    blocks = [
        {"type": "tool_use", "id": "a", "name": "save", "input": {"n": 1, "note": None}},
        {"type": "tool_use", "id": "b", "name": "save", "input": {}},
    ]
    message = anthropic.types.Message.construct(
        type="message", role="assistant", content=blocks, stop_reason="tool_use"
    )
    checked = gatelang.Tools(SAVE).check_response(message)
    assert not checked and checked.failure is None
    assert [(call.id, bool(call), call.result.value) for call in checked.calls] == [
        ("a", True, {"n": 1, "note": None}),
        ("b", False, None),
    ]


def test_responses_with_no_call():
    tools = gatelang.Tools(SAVE)
    assert tools.check_response(make_completion("Hello.")) == (True, None, [])
    assert tools.check_response({}).failure.code == "unknown_response"


def test_a_bad_definition():
    with pytest.raises(gatelang.Error, match="bad tool definition"):
        gatelang.Tools([{"type": "function", "function": {}}])

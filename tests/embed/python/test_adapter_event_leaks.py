"""The frameworks repeat an answer in events other than its deltas. Those must not have unchecked text either."""

import asyncio
import json

import pytest
from framework_drivers import LangChainDriver, PydanticAiDriver, make_driver_factory
from framework_drivers import start_streamed_driver as start_streamed_driver
from gatelang.langchain import GuardOutput
from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from support import make_tool_completion
from test_adapter_streams import CHAT, JUNK, NOTE, TEXT, Note, run_stream

EXPECTED = {"body": TEXT, "minutes": 15}
RAW_ANSWER = {**EXPECTED, "internal": "UNDECLARED"}
TOOL_OPTIONS = {"guard": NOTE, "output_type": Note, "uses_output_tool": True}


@pytest.mark.parametrize("driver_class", [PydanticAiDriver, LangChainDriver])
def test_an_output_tool_shows_only_its_checked_arguments(start_streamed_driver, driver_class):
    accepted = make_tool_completion(("Note", RAW_ANSWER))
    accepted["choices"][0]["message"]["content"] = JUNK
    rejected = make_tool_completion(("Note", {"body": JUNK}))
    output, shown, deltas = run_stream(start_streamed_driver(driver_class, rejected, accepted, **TOOL_OPTIONS))
    assert output == Note(**EXPECTED) and "As an AI" not in shown and "UNDECLARED" not in shown
    assert json.loads("{" + "".join(deltas).split("{")[-1]) == EXPECTED


def test_pydantic_ai_output_tool_event_has_the_checked_arguments(start_streamed_driver):
    driver = start_streamed_driver(PydanticAiDriver, make_tool_completion(("Note", RAW_ANSWER)), **TOOL_OPTIONS)
    asyncio.run(driver.stream(events := [], []))
    assert [event.part.args_as_dict() for event in events if event.event_kind == "output_tool_call"] == [EXPECTED]


def test_pydantic_ai_run_makes_no_streamed_request():
    with make_driver_factory(False) as start_driver:
        driver = start_driver(PydanticAiDriver, TEXT, guard=CHAT)
        driver.run()
    assert driver.output == TEXT and not driver.requests[0].get("stream")


def test_langchain_events_omit_the_correction_from_the_model_input(start_streamed_driver):
    driver = start_streamed_driver(LangChainDriver, JUNK, TEXT, guard=CHAT)

    async def collect_events():
        config = {"configurable": {"thread_id": "1"}}
        return [event async for event in driver.agent.astream_events({"messages": "Go."}, config)]

    assert "As an AI" not in repr(asyncio.run(collect_events()))
    assert "As an AI" in json.dumps(driver.requests[1]["messages"])


class ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


def test_langchain_message_has_no_provider_copy_of_the_raw_answer():
    thinking = {"type": "thinking", "thinking": "Brush it.", "signature": "s"}
    tool_use = {"type": "tool_use", "id": "call_1", "name": "Note", "input": RAW_ANSWER}
    message = AIMessage(
        [thinking, {"type": "text", "text": JUNK}, tool_use],
        tool_calls=[{"id": "call_1", "name": "Note", "args": RAW_ANSWER}],
        additional_kwargs={"parsed": RAW_ANSWER},
        response_metadata={"stop_reason": "tool_use", "logprobs": [{"token": "UNDECLARED"}]},
    )
    model = ScriptedModel(messages=iter([message]))
    agent = create_agent(model, response_format=ToolStrategy(Note), middleware=[GuardOutput(NOTE)])
    state = agent.invoke({"messages": "Go."})
    assert state["messages"][1].content == [thinking, {**tool_use, "input": EXPECTED}]
    assert "UNDECLARED" not in repr(state)

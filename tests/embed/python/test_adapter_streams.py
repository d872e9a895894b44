"""What each framework's own streaming interface shows."""

import asyncio
import copy
import gc
import json

import agents
import gatelang
import pydantic
import pytest
from framework_drivers import DRIVERS, LangChainDriver, OpenAiAgentsDriver, PydanticAiDriver, make_client
from framework_drivers import start_streamed_driver as start_streamed_driver
from gatelang.pydantic_ai import CheckError
from provider_mock import server as server
from support import apply_patches, make_completion, make_tool_completion
from test_stream_sdks import Caller

CHAT = gatelang.compile("""
junk Disclaimers { disclaimer: /As an AI language model/ }
guard chat v1 {
  junk Disclaimers
  output text
}""").guard()
NOTE = gatelang.compile("guard note v1 { output { body: string, minutes: int in 1..60 } }").guard()
TEXT = 'Switch the "café" sign off, and wait until the plate has cooled. Brush each pin from the base to the tip.'
JUNK = "As an AI language model, I cannot clean anything. " + TEXT + " UNREAD"


class Note(pydantic.BaseModel):
    body: str
    minutes: int


def run_stream(driver, **options):
    """Returns the output or the CheckError, everything that the consumer received as text, and the text deltas."""
    events, deltas = [], []
    try:
        output = asyncio.run(driver.stream(events, deltas, **options))
    except CheckError as error:
        output = error
    return output, repr(events), list(filter(None, deltas))


@pytest.mark.parametrize("driver_class", DRIVERS)
def test_checked_text_flows_and_junk_is_never_shown(start_streamed_driver, driver_class):
    driver = start_streamed_driver(driver_class, JUNK, TEXT, guard=CHAT)
    output, shown, deltas = run_stream(driver)
    assert output == "".join(deltas) == TEXT and len(deltas) > 3 and "language model" not in shown
    # The model gets its own text back, as far as it was read before the call was cancelled.
    history = json.dumps([message for message in driver.requests[1]["messages"] if message["role"] == "assistant"])
    assert "As an AI language" in history and "UNREAD" not in history


@pytest.mark.parametrize(
    ("driver_class", "uses_tool"),
    [*((driver_class, False) for driver_class in DRIVERS), (PydanticAiDriver, True), (LangChainDriver, True)],
)
def test_json_flows_as_checked_json_and_as_partial_values(start_streamed_driver, driver_class, uses_tool):
    answers = [{"body": TEXT, "minutes": 98765}, {"body": TEXT, "minutes": "15", "internal": "UNDECLARED"}]
    script = [make_tool_completion(("Note", answer)) if uses_tool else json.dumps(answer) for answer in answers]
    values = [None]

    def on_partial(context, value, patches):
        assert apply_patches(copy.deepcopy(values[-1]), patches) == value
        values.append(copy.deepcopy(value))

    options = {"uses_output_tool": True} if uses_tool else {}
    driver = start_streamed_driver(
        driver_class, *script, guard=NOTE, output_type=Note, on_partial=on_partial, **options
    )
    output, _, deltas = run_stream(driver)
    expected = {"body": TEXT, "minutes": 15}
    assert (output, values[-1], values[1:].count(None)) == (Note(**expected), expected, 1)
    _, retracted, released = "".join(deltas).split("{")
    assert json.loads("{" + released) == expected and released.startswith(retracted) and len(deltas) > 6


@pytest.mark.parametrize("driver_class", DRIVERS)
@pytest.mark.parametrize(
    ("script", "gate"), [([JUNK, JUNK], "junk"), ([make_completion(TEXT + " As an A", "length")], "call")]
)
def test_a_final_failure_raises_and_shows_no_held_back_text(start_streamed_driver, driver_class, script, gate):
    error, shown, _ = run_stream(start_streamed_driver(driver_class, *script, guard=CHAT))
    assert error.result.gate == gate and "As an A" not in shown


@pytest.mark.parametrize("driver_class", DRIVERS)
def test_a_preamble_does_not_cancel_its_tool_call(start_streamed_driver, driver_class):
    calls = []

    def look_up() -> str:
        """Returns the manual."""
        calls.append("look_up")
        return "the manual"

    response = make_tool_completion(("look_up", {}))
    response["choices"][0]["message"]["content"] = JUNK
    output, _, deltas = run_stream(start_streamed_driver(driver_class, response, TEXT, guard=CHAT, tools=[look_up]))
    assert (output, calls) == (TEXT, ["look_up"]) and "language model" not in "".join(deltas)


@pytest.mark.parametrize("method", ["stream_text", "stream_output", "stream_response"])
def test_pydantic_ai_run_stream(start_streamed_driver, method):
    async def collect_items(answer, items):
        async with start_streamed_driver(PydanticAiDriver, answer, guard=CHAT).agent.run_stream("Go.") as result:
            async for item in getattr(result, method)(debounce_by=None):
                items.append(getattr(item, "text", item))

    asyncio.run(collect_items(TEXT, items := []))
    assert items[-1] == TEXT and len(set(items)) > 3
    with pytest.raises(CheckError, match="junk"):
        asyncio.run(collect_items(TEXT + " " + JUNK, items := []))
    assert items and "language model" not in repr(items)


def test_langchain_sync_stream_and_events(start_streamed_driver):
    arguments = {"messages": "Go."}, {"configurable": {"thread_id": "1"}}
    agent = start_streamed_driver(LangChainDriver, JUNK, TEXT, guard=CHAT).agent
    assert "".join(message.text for message, _ in agent.stream(*arguments, stream_mode="messages")) == TEXT

    async def collect_events():
        agent = start_streamed_driver(LangChainDriver, JUNK, TEXT, guard=CHAT).agent
        return [event async for event in agent.astream_events(*arguments)]

    events = asyncio.run(collect_events())
    assert "".join(event["data"]["chunk"].text for event in events if event["event"] == "on_chat_model_stream") == TEXT
    assert "language model" not in repr([event["data"].get("output") for event in events])


@pytest.mark.parametrize(("value", "is_valid"), [({"body": TEXT, "minutes": 15}, True), ({"body": JUNK}, False)])
def test_openai_agents_with_a_model_name_and_the_responses_api(start_streamed_driver, server, value, is_valid):
    Caller("openai_responses", "sync", server).serve(value)
    driver = start_streamed_driver(OpenAiAgentsDriver)
    driver.agent = gatelang.openai_agents.guard_output(agents.Agent("support", model="m"), NOTE)
    provider = agents.OpenAIProvider(openai_client=make_client(server.url))
    output, shown, deltas = run_stream(driver, run_config=agents.RunConfig(model_provider=provider))
    if is_valid:
        assert json.loads(output) == json.loads("".join(deltas)) == value
    else:
        assert (output.result.gate, server.request_count) == ("junk", 2) and "language model" not in shown


@pytest.mark.parametrize("driver_class", DRIVERS)
def test_an_abort_closes_the_connection(server, driver_class):
    Caller("openai_chat", "sync", server).serve({"body": "As an AI, I cannot.", "unread": TEXT}, ending="keep_open")

    async def run_until_closed():
        with pytest.raises(CheckError, match="junk"):
            await driver_class(server.url, True, guard=NOTE).stream([], [])
        return await asyncio.to_thread(server.client_closed.wait, 10)

    # A connection that only the garbage collector closes stays open for an unknown time.
    gc.disable()
    try:
        assert asyncio.run(run_until_closed())
    finally:
        gc.enable()

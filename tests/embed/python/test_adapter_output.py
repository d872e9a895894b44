import json

import agents
import gatelang
import pydantic
import pytest
from framework_drivers import DRIVERS, LangChainDriver, OpenAiAgentsDriver, PydanticAiDriver
from framework_drivers import start_driver as start_driver
from gatelang.pydantic_ai import CheckError
from support import make_completion, make_tool_completion

GUARD = gatelang.compile("""
given limit: int
guard ticket v1 {
  output {
    cents: int
    rule within_limit: cents <= limit message "refund at most ${limit}"
    rule small_refund: cents <= 100 else escalate
  }
}""").guard()
OPTIONS = {"guard": GUARD, "given": lambda context: {"limit": 500}}
INVALID, ESCALATED, REPAIRABLE = '{"cents": 900}', '{"cents": 300}', 'Here it is: {"cents": "50"}'


class Ticket(pydantic.BaseModel):
    cents: int


@pytest.mark.parametrize("driver_class", DRIVERS)
@pytest.mark.parametrize(("output_type", "expected"), [(Ticket, Ticket(cents=50)), (None, '{"cents":50}')])
def test_feedback_corrects_an_answer(start_driver, driver_class, output_type, expected):
    driver = start_driver(driver_class, INVALID, REPAIRABLE, output_type=output_type, **OPTIONS)
    driver.run()
    *_, answer, feedback = [message for message in driver.requests[1]["messages"] if message["role"] != "system"]
    assert INVALID in json.dumps(answer).replace("\\", "") and "refund at most 500" in feedback["content"]
    assert driver.output == expected


@pytest.mark.parametrize("driver_class", [PydanticAiDriver, LangChainDriver])
def test_feedback_corrects_a_call_of_the_output_tool(start_driver, driver_class):
    script = [make_tool_completion(("Ticket", arguments)) for arguments in (INVALID, {"Cents": "50"})]
    driver = start_driver(driver_class, *script, output_type=Ticket, uses_output_tool=True, **OPTIONS)
    driver.run()
    feedback = driver.requests[1]["messages"][-1]
    assert feedback["role"] == "tool" and "refund at most 500" in feedback["content"]
    assert driver.output == Ticket(cents=50)


@pytest.mark.parametrize("driver_class", DRIVERS)
@pytest.mark.parametrize(
    ("script", "code"),
    [([INVALID, INVALID], "within_limit"), ([make_completion('{"cents": 5}', "length")], "token_limit")],
)
def test_a_final_failure_raises(start_driver, driver_class, script, code):
    driver = start_driver(driver_class, *script, **OPTIONS)
    with pytest.raises(CheckError) as raised:
        driver.run()
    assert (raised.value.result.code, len(driver.requests)) == (code, len(script))


@pytest.mark.parametrize("driver_class", [PydanticAiDriver, OpenAiAgentsDriver])
def test_an_escalated_answer_raises_if_the_framework_only_approves_tools(start_driver, driver_class):
    with pytest.raises(CheckError) as raised:
        start_driver(driver_class, ESCALATED, output_type=Ticket, **OPTIONS).run()
    assert (raised.value.result.outcome, raised.value.result.value) == ("escalated", {"cents": 300})


@pytest.mark.parametrize(("is_approved", "cents", "request_count"), [(True, 300, 1), (False, 50, 2)])
def test_langchain_interrupts_for_an_escalated_answer(start_driver, is_approved, cents, request_count):
    driver = start_driver(LangChainDriver, ESCALATED, REPAIRABLE, output_type=Ticket, **OPTIONS)
    driver.run()
    assert (driver.pending, driver.output) == ([{"value": {"cents": 300}}], "")
    driver.resume(is_approved)
    assert (driver.output, len(driver.requests)) == (Ticket(cents=cents), request_count)


def test_openai_agents_checks_final_output_from_a_tool(start_driver):
    def make_ticket() -> str:
        return INVALID

    driver = start_driver(OpenAiAgentsDriver, make_tool_completion(("make_ticket", {})), tools=[make_ticket], **OPTIONS)
    driver.agent.tool_use_behavior = "stop_on_first_tool"
    with pytest.raises(CheckError, match="within_limit"):
        driver.run()


def test_openai_agents_keeps_existing_hooks(start_driver):
    events = []

    class Hooks(agents.AgentHooks):
        async def on_llm_end(self, context, agent, response):
            events.append("response")

        async def on_end(self, context, agent, output):
            events.append(output)

    driver = start_driver(OpenAiAgentsDriver, REPAIRABLE)
    driver.agent.hooks = Hooks()
    gatelang.openai_agents.guard_output(driver.agent, **OPTIONS)
    driver.run()
    assert events == ["response", '{"cents":50}']

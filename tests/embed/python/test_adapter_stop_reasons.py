"""A call with no stop reason, such as a stream that a proxy ends early, releases no answer and runs no tool."""

import gatelang
import pytest
from framework_drivers import DRIVERS
from framework_drivers import start_driver as start_driver
from gatelang.pydantic_ai import CheckError
from support import make_completion, make_tool_completion

CHAT = gatelang.compile("guard chat v1 { output text }").guard()
POLICY = gatelang.compile("guard refund v1 { output { cents: int } }")


@pytest.mark.parametrize("driver_class", DRIVERS)
def test_an_answer_with_no_stop_reason_raises(start_driver, driver_class):
    driver = start_driver(driver_class, *[make_completion("Take the tablets, but do not", None)] * 2, guard=CHAT)
    with pytest.raises(CheckError, match="call: unfinished"):
        driver.run()


@pytest.mark.parametrize("driver_class", DRIVERS)
def test_a_tool_call_with_no_stop_reason_does_not_run(start_driver, driver_class):
    calls = []

    def refund(cents: int) -> str:
        """Refunds an order."""
        calls.append(cents)
        return "refunded"

    response = make_tool_completion(("refund", {"cents": 5}), finish_reason=None)
    with pytest.raises(CheckError, match="call: unfinished"):
        start_driver(driver_class, response, "Done.", policy=POLICY, tools=[refund]).run()
    assert calls == []

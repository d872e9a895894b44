import agents
import gatelang
import pytest
from framework_drivers import DRIVERS, OpenAiAgentsDriver
from framework_drivers import start_driver as start_driver
from gatelang.pydantic_ai import CheckError
from support import make_tool_completion

POLICY = gatelang.compile("""
given balance: int
given earlier_calls: [{ name: string, arguments: { cents?: int } }]
guard refund v1 {
  output {
    cents: int in 1..400 else clamp
    let remaining = balance - sum(earlier_calls, call => call.arguments.cents ?? 0)
    rule within_balance: cents <= remaining message "at most ${remaining} remains"
    rule small_refund: cents <= 100 else escalate
  }
}""")


def request_refunds(*amounts, **options):
    return make_tool_completion(*[("refund", {"cents": cents}) for cents in amounts], **options)


def get_tool_replies(driver, index):
    return [message["content"] for message in driver.requests[index]["messages"] if message["role"] == "tool"]


class Ledger:
    def __init__(self, balance):
        self.balance, self.refunds = balance, []

        def refund(cents: int) -> str:
            """Refunds an order."""
            self.refunds.append(cents)
            return "refunded"

        self.options = {
            "policy": POLICY,
            "tools": [refund],
            "given": lambda context: {"balance": self.balance - sum(self.refunds)},
        }


@pytest.mark.parametrize(
    ("driver_class", "arguments", "feedback"),
    [(driver_class, {"cents": 90}, "at most 80 remains") for driver_class in DRIVERS]
    + [(driver_class, '{"cents": 5 5}', "JSON") for driver_class in DRIVERS if driver_class is not OpenAiAgentsDriver],
)
def test_feedback_corrects_a_call(start_driver, driver_class, arguments, feedback):
    ledger = Ledger(80)
    script = make_tool_completion(("refund", arguments)), request_refunds(-5), "Done."
    driver = start_driver(driver_class, *script, **ledger.options)
    driver.run()
    assert feedback in get_tool_replies(driver, 1)[0]
    assert (ledger.refunds, driver.output) == ([1], "Done.")


@pytest.mark.parametrize("driver_class", DRIVERS)
def test_a_limit_holds_across_the_calls_of_one_response(start_driver, driver_class):
    ledger = Ledger(100)
    driver = start_driver(driver_class, request_refunds(60, 60, 40), "Done.", **ledger.options)
    driver.run()
    assert sorted(ledger.refunds) == [40, 60]
    assert sum("at most 40 remains" in reply for reply in get_tool_replies(driver, 1)) == 1


@pytest.mark.parametrize("driver_class", DRIVERS)
@pytest.mark.parametrize(
    ("is_approved", "balance", "expected"), [(True, 450, [50, 400]), (False, 450, [50]), (True, 200, [50])]
)
def test_an_escalated_call_needs_approval_and_is_checked_again(
    start_driver, driver_class, is_approved, balance, expected
):
    ledger = Ledger(450)
    driver = start_driver(driver_class, request_refunds(50, 9000), "Done.", **ledger.options)
    driver.run()
    # The OpenAI Agents SDK does not allow the arguments of a pending call to change.
    assert (
        driver.pending == [{"cents": 9000 if driver_class is OpenAiAgentsDriver else 400}] and 400 not in ledger.refunds
    )
    ledger.balance = balance
    driver.resume(is_approved)
    assert (sorted(ledger.refunds), driver.output) == (expected, "Done.")


@pytest.mark.parametrize("driver_class", DRIVERS)
def test_no_call_of_a_truncated_response_runs(start_driver, driver_class):
    ledger = Ledger(100)
    with pytest.raises(CheckError, match="token_limit"):
        start_driver(driver_class, request_refunds(10, finish_reason="length"), **ledger.options).run()
    assert ledger.refunds == []


@pytest.mark.parametrize("driver_class", DRIVERS)
def test_output_and_tools_are_guarded_together(start_driver, driver_class):
    ledger = Ledger(100)
    guard = gatelang.compile("guard summary v1 { output { count: int in 1..9 } }").guard()
    driver = start_driver(
        driver_class, request_refunds(-5), '{"count": 0}', '{"count": "1"}', guard=guard, **ledger.options
    )
    driver.run()
    assert (ledger.refunds, driver.output) == ([1], '{"count":1}')


def test_openai_agents_keeps_a_tools_own_approval(start_driver):
    ledger = Ledger(100)
    tools = [agents.function_tool(*ledger.options["tools"], needs_approval=True)]
    driver = start_driver(OpenAiAgentsDriver, request_refunds(90, 20), "Done.", **ledger.options | {"tools": tools})
    driver.run()
    assert (driver.pending, ledger.refunds) == ([{"cents": 90}], [])
    driver.resume(True)
    assert ledger.refunds == [90]

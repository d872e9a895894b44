import dataclasses
import pickle
import threading

import gatelang
import pydantic
import pytest
from support import EXAMPLES, make_tool_completion

POLICY = """
given balance: number
guard refund v1 { output { amount: number, rule covered: amount <= balance, rule small: amount <= 100 else escalate } }
"""


def test_a_pickled_policy_checks_calls_against_given_data():
    rules = gatelang.compile(POLICY)
    tools = pickle.loads(pickle.dumps(gatelang.Tools(rules.export_tools().tools, rules=rules)))
    outcomes = [tools.check("refund", {"amount": amount}, {"balance": 200}).outcome for amount in (50, 150, 250)]
    assert outcomes == ["accepted", "escalated", "rejected"]


def test_a_response_is_checked_with_the_policy():
    directory = EXAMPLES / "support"
    tools = gatelang.Tools((directory / "tools.json").read_bytes(), rules=gatelang.load(directory / "support.guard"))
    checked = tools.check_response((directory / "response.json").read_bytes(), (directory / "given.json").read_bytes())
    assert "rule" in {call.result.gate for call in checked.calls}


def test_a_call_that_its_model_rejects_is_not_an_earlier_call():
    class Refund(pydantic.BaseModel):
        amount: int

        @pydantic.model_validator(mode="after")
        def require_even_amount(self):
            assert self.amount % 2 == 0
            return self

    rules = gatelang.compile("""given earlier_calls: [{ name: string }]
        guard refund v1 { output { amount: int, rule once: len(earlier_calls) == 0 } }""")
    tools = gatelang.Tools([{"name": "refund", "input_schema": Refund}], rules=rules)
    calls = [{"type": "tool_use", "id": f"c{n}", "name": "refund", "input": {"amount": n}} for n in (1, 2, 4)]
    checked = tools.check_response(
        {"type": "message", "role": "assistant", "content": calls, "stop_reason": "tool_use"}
    )
    assert [call.result.code for call in checked.calls] == ["model_validation", None, "once"]


def test_only_the_members_that_the_policy_reads_are_converted():
    rules = gatelang.compile(
        POLICY + "given user: { name: string }\nguard greet v1 { output { to: string, rule own: to == user.name } }"
    )
    given = {"balance": 200, "user": {"name": "Ann", "lock": threading.Lock()}, "client": object()}
    tools = gatelang.Tools(rules.export_tools(given=given).tools, rules=rules)
    assert tools.check("refund", {"amount": 50}, given).ok
    assert tools.check_response(make_tool_completion(("greet", {"to": "Ann"})), given).ok


def test_a_response_converts_each_call_into_its_type():
    @dataclasses.dataclass
    class Refund:
        amount: int

    rules = gatelang.compile("""given earlier_calls: [{ name: string }]
        guard refund v1 { output { amount: number, rule once: len(earlier_calls) == 0 } }""")
    tools = gatelang.Tools(rules.export_tools().tools, rules=rules)
    response = make_tool_completion(("refund", {"amount": 1.5}), ("refund", {"amount": 2}))
    results = [call.result for call in tools.check_response(response, into={"refund": Refund}).calls]
    assert [(result.code, result.value) for result in results] == [("model_validation", None), (None, Refund(2))]
    with pytest.raises(gatelang.Error, match="'refnud' is not the name of a tool"):
        tools.check_response(response, into={"refnud": Refund})

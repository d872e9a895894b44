import asyncio
import copy

import gatelang
from support import INVALID_TICKET, VALID_TICKET, split_text

RULES = """guard ticket v1 {
  output { team: string, refund_cents: int, rule only_billing: team == "billing" || refund_cents == 0 }
  on failure degrade { team: "triage", refund_cents: 0 }
}"""
PLAN = {"steps": [{"tier": "small", "model": "small-1"}, {"tier": "large", "model": "large-1"}]}
LADDER = gatelang.Ladder(gatelang.compile(RULES).guard(), PLAN)


def test_run_and_run_async_take_streams():
    def ask(call):
        return iter(split_text(INVALID_TICKET if call.tier == "small" else VALID_TICKET, 5))

    async def ask_async(call):
        for chunk in ask(call):
            yield chunk

    for result, receipt in (LADDER.run(ask, pause=0), asyncio.run(LADDER.run_async(ask_async, pause=0))):
        assert (result.value["team"], receipt.attempts[0].code) == ("billing", "only_billing")


def test_a_complete_answer_is_shown_once():
    climb = LADDER.stream(lambda call: VALID_TICKET)
    assert list(climb) == [climb.result.value]
    assert climb.patches == [{"op": "replace", "path": "", "value": {"team": "billing", "refund_cents": 500}}]


def test_the_fallback_is_shown_only_after_the_last_call():
    climb = LADDER.stream(lambda call: split_text(INVALID_TICKET, 5), pause=0)
    *earlier, last = [copy.deepcopy(value) for value in climb]
    assert last == climb.result.value == {"team": "triage", "refund_cents": 0} and last not in earlier


def test_leaving_the_loop_closes_the_source_and_abandons_the_climb():
    source = (chunk for chunk in split_text(VALID_TICKET, 5))
    climb = LADDER.stream(lambda call: source)
    for _ in climb:
        break
    assert (next(source, None), climb.receipt.stop) == (None, "abandoned")

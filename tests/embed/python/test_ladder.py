import asyncio
import pickle
import sys
from decimal import Decimal

import gatelang
import openai
import pytest
from google.genai import errors as gemini_errors
from support import EXAMPLES, INVALID_TICKET, VALID_TICKET, assert_example_runs, serve_mock_provider

GUARD = gatelang.load(EXAMPLES / "ladder" / "ticket.guard").guard()
NOON = 1_772_366_400


def test_example_program():
    assert_example_runs(sys.executable, EXAMPLES)


def test_run_async_with_the_openai_client(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    async def climb(url):
        async with openai.AsyncOpenAI(base_url=url, api_key="unused", max_retries=0) as client:
            ladder = gatelang.Ladder(GUARD)
            return await ladder.run_async(
                lambda call: client.chat.completions.create(model=call.model, messages=[]), pause=0
            )

    with serve_mock_provider(None, 429, VALID_TICKET) as (url, requests):
        result, receipt = asyncio.run(climb(url))
    assert [request["model"] for request in requests] == ["small-1", "small-1", "large-3"]
    assert [attempt.code for attempt in receipt.attempts] == ["timeout", "rate_limited", None]
    assert (result.ok, receipt.charged, receipt.attempts[-1].usage) == (True, Decimal("0.006"), (1000, 200))


@pytest.mark.parametrize(
    ("error", "code"), [(TimeoutError(), "timeout"), (gemini_errors.ClientError(400, {}), "request_error")]
)
def test_errors_of_other_clients_are_failed_calls(error, code):
    def ask(call):
        raise error

    climbed = gatelang.Ladder(GUARD).run(ask, pause=0)
    assert not climbed
    assert (climbed.result.code, climbed.result.posture, climbed.receipt.charged) == (code, "escalate", 0)


def test_a_bug_or_a_cancellation_abandons_the_climb():
    ladder = gatelang.Ladder(GUARD)
    with pytest.raises(ZeroDivisionError):
        ladder.run(lambda call: 1 / 0)
    with pytest.raises(asyncio.TimeoutError):
        asyncio.run(asyncio.wait_for(ladder.run_async(lambda call: asyncio.Future()), 0.01))
    ladder.climb().next()
    assert 'stop="abandoned"} 3' in ladder.counters.prometheus()


def test_an_exhausted_budget_stops_the_ladder():
    plan = {"steps": [{"tier": "only", "model": "m"}], "budget": Decimal("0.3")}
    ladder = gatelang.Ladder(GUARD, plan)
    stops = [ladder.run(lambda call: gatelang.Reply(VALID_TICKET, cost=0.1)).receipt.stop for _ in range(4)]
    assert stops == ["answered"] * 3 + ["budget"]
    assert ladder.plan["budget"] == "0.3"
    with pytest.raises(gatelang.Error, match="stepz"):
        gatelang.Ladder(GUARD, {"stepz": []})


def test_host_driven_climb():
    account = gatelang.Account()
    with gatelang.Ladder(GUARD, account=account).climb() as climb:
        assert climb.next(NOON) == ("cheap", "small-1", 1, "first", "")
        with pytest.raises(gatelang.Error, match="has not stopped"):
            _ = climb.result
        climb.answer(INVALID_TICKET, usage=(1000, 200))
        assert climb.last["code"] == "only_billing_refunds"
        assert climb.next(NOON).reason == "correction"
        climb.answer(VALID_TICKET, cost="0.001")
        assert climb.next(NOON) is None
    assert climb.result.value == climb.result.to_dict()["value"] == {"team": "billing", "refund_cents": 500}
    account.add(1, NOON)
    assert pickle.loads(pickle.dumps(account)).spent(NOON) == Decimal("1.00127")
    with pytest.raises(gatelang.Error):
        account.add(-1)


def test_counters_merge_in_any_order():
    total, parts = gatelang.Counters(), [gatelang.Counters(), gatelang.Counters()]
    for part, text in zip(parts, [VALID_TICKET, INVALID_TICKET], strict=True):
        for counters in total, part:
            counters.record(GUARD.check(text), model="m", usage=(3, 4), cost=0.1)
    assert pickle.loads(pickle.dumps(parts[1])).merge(parts[0]).to_dict() == total.to_dict()
    assert 'model="m"} 0.2' in total.prometheus()

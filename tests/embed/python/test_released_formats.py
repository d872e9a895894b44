"""Files that a released revision stored must still load, with all their content."""

import json
import pickle
from datetime import UTC, datetime
from decimal import Decimal

import gatelang
import pytest
from support import INVALID_TICKET, ROOT, VALID_TICKET

RELEASE_DIRECTORY = ROOT / "tests" / "data" / "released" / "cd71c83"


def read_json(name):
    return (RELEASE_DIRECTORY / f"{name}.json").read_text(encoding="utf-8")


def load_pickle(name):
    return pickle.loads((RELEASE_DIRECTORY / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize(
    "load_account",
    [lambda: gatelang.Account(read_json("account")), lambda: load_pickle("account")],
    ids=["json", "pickle"],
)
def test_an_unversioned_account_loads(load_account):
    account = load_account()
    assert json.loads(account.json()) == {"format": 1, **json.loads(read_json("account"))}
    assert account.spent(datetime(2027, 1, 6, 12, tzinfo=UTC).timestamp()) == Decimal("0.00054")


def test_an_account_of_a_later_format_is_an_error():
    with pytest.raises(gatelang.Error, match="reads only format 1, but the account has format 2"):
        gatelang.Account('{"format": 2, "days": []}')


def test_counters_load():
    expected = json.loads(read_json("counters"))
    [guard] = expected["guards"]
    guard["climbs"]["escalated"] = guard["models"][0]["outcomes"]["escalated"] = 0
    assert gatelang.Counters(read_json("counters")).to_dict() == expected
    assert load_pickle("counters").to_dict() == expected


def is_even(number: int) -> bool:
    return number % 2 == 0


def test_a_host_function_loads_under_its_released_class_name():
    rules = gatelang.compile("guard g v1 { output int where is_even(it) }", functions={"is_even": is_even})
    saved = pickle.dumps(rules.guard(), protocol=0)
    assert b"\nHostFunction\n" in saved
    guard = pickle.loads(saved.replace(b"\nHostFunction\n", b"\nDeclared\n"))
    assert (guard.check("2").ok, guard.check("3").ok) == (True, False)


def test_a_guard_loads_with_its_rule_fallback_and_ladder():
    guard = load_pickle("guard")
    assert (guard.name, guard.version) == ("ticket", 1)
    assert guard.check(VALID_TICKET).value == json.loads(VALID_TICKET)
    failed = guard.check(INVALID_TICKET)
    assert (failed.code, failed.posture) == ("only_billing_refunds", "escalate")
    assert failed.value == {"team": "triage", "refund_cents": 0}
    plan = gatelang.Ladder(guard).plan
    assert ([step["model"] for step in plan["steps"]], plan["budget"]) == (["small-1", "large-3"], "0.01")

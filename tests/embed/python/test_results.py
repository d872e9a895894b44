"""Feedback, escalation, declared functions and masking."""

import threading

import gatelang
import pytest

REFUND = gatelang.compile("""
guard refund v1 {
  output {
    cents: int in 1.. else parse_number(it)
    days: int in 1..30
    rule small: cents <= 100 else escalate
  }
  ladder { step a "small" price 1 per call, step b "large" price 2 per call }
}""").guard()
SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


def test_feedback_names_every_failure():
    result = REFUND.check_value({"cents": True, "days": 99})
    assert [finding.path for finding in result.findings] == ["$.cents", "$.days"]
    assert "$.cents" in result.feedback and "$.days" in result.feedback
    assert result.to_dict()["feedback"] == result.feedback
    assert REFUND.check_value({"cents": 5, "days": 1}).feedback is None
    assert REFUND.call_failed(503).feedback is None


def test_an_escalated_answer_has_its_value_and_stops_the_ladder():
    ladder = gatelang.Ladder(REFUND)
    result, receipt = ladder.run(lambda call: '{"cents": "$500", "days": 1}')
    assert (bool(result), result.outcome, result.posture) == (False, "escalated", "escalate")
    assert result.value == {"cents": 500, "days": 1}
    assert [finding.action for finding in result.findings] == ["converted", "escalated"]
    assert (receipt.stop, len(receipt.attempts), receipt.charged) == ("escalated", 1, 1)
    assert 'outcome="escalated"' in ladder.counters.prometheus()


def test_an_extern_function_is_checked_against_its_registration():
    def is_known(item: str) -> bool:
        return item == "lamp"

    def count_stock(item: str) -> int:
        return len(item)

    rules = "extern fn known(item: string): bool\nguard g v1 { output string where known(it) }"
    assert gatelang.compile(rules, functions={"known": is_known}).guard().check('"lamp"').ok
    for functions in ({}, {"known": count_stock}):
        with pytest.raises(gatelang.RuleError, match="known"):
            gatelang.compile(rules, functions=functions)


@pytest.mark.parametrize(
    ("output", "valid", "invalid"),
    [
        ("{ n: int, rule r: is_page(n) }", '{"n": 1}', '{"n": 2}'),
        ("{ n: int, let first = pages[0].id, rule r: n == first }", '{"n": 1}', '{"n": 2}'),
        ("{ q: quote from pages[0].text }", '{"q": "blue door"}', '{"q": "red door"}'),
        ("text links in map(pages, page => page.url)", "[a](https://a.test/)", "[a](https://b.test/)"),
        ("text cites pages by id", "It is blue [1].", "It is blue [2]."),
        ("{ q: sql over pages[0].ddl }", '{"q": "SELECT n FROM t"}', '{"q": "SELECT m FROM t"}'),
    ],
)
def test_given_members_are_selected_for_each_construct_that_reads_them(output, valid, invalid):
    guard = gatelang.compile(f"""
given pages: [{{ id: int, text: string, url: string, ddl: string }}]
fn is_page(n: int): bool = any(pages, page => page.id == n)
guard g v1 {{ output {output} }}""").guard()
    page = {"id": 1, "text": "a blue door", "url": "https://a.test/", "ddl": "CREATE TABLE t (n INT);"}
    given = {"pages": [page | {"lock": threading.Lock()}], "lock": threading.Lock()}
    for data in (given, guard.prepare(given)):
        assert (guard.check(valid, data).ok, guard.check(invalid, data).ok) == (True, False)


def test_a_secret_is_in_no_attribute_repr_or_exception():
    def reject(text: str) -> bool:
        raise ValueError(text)

    guard = gatelang.compile(
        "given limit: int\n"
        "guard g v1 { output { a: string without Secrets, b?: int else limit, c?: string where reject(it) } }",
        functions={"reject": reject},
    ).guard()
    ladder = gatelang.Ladder(guard, {"steps": [{"tier": "a", "model": "m", "correct": 1}]})
    for answer in (f'{{"a": "{SECRET}", "b": "{SECRET}"}}', f'{{"a": "fine", "c": "{SECRET}"}}'):
        result, receipt = ladder.run(lambda call, answer=answer: answer, {"limit": 1})
        outputs = [result, result.findings, result.feedback, result.json(), receipt, ladder.counters.json()]
        assert not result.ok
        assert SECRET[:12] not in repr(outputs)
    with pytest.raises(gatelang.GivenError) as raised:
        guard.check("{}", {"limit": SECRET})
    assert SECRET[:12] not in repr(raised.value)

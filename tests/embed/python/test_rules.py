import datetime
import gc
import os
import pickle
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import gatelang
import pytest
from support import EXAMPLES, ORDER, run_process

IMPORTING_RULES = 'import "sizes.guard"\nguard shirt v1 { output { size: Size } }'
HOST_FUNCTION_RULES = "guard stock v1 { output { item: string\n rule stocked: in_stock(item) } }"


def in_stock(item: str) -> bool:
    return item == "kettle"


def test_compile_errors_have_diagnostics():
    with pytest.raises(gatelang.RuleError, match="a.guard:1:26: error") as raised:
        gatelang.compile("guard a v1 { output { n: integr } }", "a.guard")
    (diagnostic,) = pickle.loads(pickle.dumps(raised.value)).diagnostics
    assert (diagnostic.file, diagnostic.line, diagnostic.column) == ("a.guard", 1, 26)


@pytest.mark.parametrize(
    ("action", "error", "message"),
    [
        (lambda path: gatelang.load(path.with_name("none")), gatelang.RuleError, "none: error: cannot read the file"),
        (lambda path: gatelang.load(path).guard("ordre"), gatelang.Error, "has no guard `ordre`"),
        (lambda path: gatelang.load(path, limit={}), TypeError, "no option 'limit'"),
        (lambda path: gatelang.load(path, limits={"bytes": 1}), gatelang.Error, "no limit `bytes`"),
        (lambda path: gatelang.load(path, limits={"steps": -1}), gatelang.Error, "limits.steps must be an int"),
        (lambda path: gatelang.load(path, limits={"rule_file_bytes": 9}), gatelang.RuleError, "9 bytes"),
        (lambda path: gatelang.load(path, today="soon"), gatelang.Error, "YYYY-MM-DD"),
        (lambda path: gatelang.compile(IMPORTING_RULES), gatelang.RuleError, "sizes.guard"),
        (lambda path: gatelang.compile(IMPORTING_RULES, read_import={}.__getitem__), KeyError, "sizes.guard"),
    ],
)
def test_invalid_arguments_raise(action, error, message):
    with pytest.raises(error, match=message):
        action(EXAMPLES / "order" / "order.guard")


def test_options():
    text = "guard day v1 { output { day = today() } }"
    rules = gatelang.compile(text, today=datetime.date(2026, 3, 1), limits={"answer_bytes": 2})
    assert rules.guard_names == ["day"]
    for guard in rules.guard(), pickle.loads(pickle.dumps(rules)).guard():
        assert guard.check("{}").value == {"day": "2026-03-01"}
        assert guard.check("{ }").gate == "limit"


def test_a_failed_call_falls_back():
    guard = gatelang.load(EXAMPLES / "ranking" / "ranking.guard").guard()
    result = guard.call_failed(503, "busy \ud800", {"products": []})
    assert (result.code, result.retry, result.posture, result.value) == (
        "server_error",
        True,
        "degrade",
        {"matches": []},
    )
    with pytest.raises(gatelang.GivenError, match="products"):
        guard.check("{}")


def test_a_guard_pickles_without_its_files(tmp_path):
    (tmp_path / "shirt.guard").write_text(IMPORTING_RULES)
    (tmp_path / "sizes.guard").write_text("set Size { small }")
    from_callback = gatelang.compile(IMPORTING_RULES, read_import=lambda path: (tmp_path / path).read_text())
    saved = pickle.dumps([gatelang.load(tmp_path / "shirt.guard").guard(), from_callback.guard()])
    (tmp_path / "sizes.guard").unlink()
    for guard in pickle.loads(saved):
        assert [result.ok for result in guard.check_many(['{"size": "small"}', '{"size": "big"}'])] == [True, False]


def test_host_functions_pickle_and_run_on_any_thread():
    guard = pickle.loads(pickle.dumps(gatelang.compile(HOST_FUNCTION_RULES, functions={"in_stock": in_stock}).guard()))
    answers = ['{"item": "kettle"}', '{"item": "lamp"}' + " " * 50_000] * 50
    with ThreadPoolExecutor(4) as pool:
        for results in *pool.map(guard.check_many, [answers] * 8), pool.map(guard.check, answers):
            assert [result.code for result in results] == [None, "stocked"] * 50


def test_host_function_arguments_have_the_annotated_types():
    def types(day: datetime.date, exact: Decimal, real: float, other, unused=0) -> str:
        return repr([day, exact, real, other])

    text = "guard a v1 { output { day: date\n seen = types(day, 0.1, 2, [1]) } }"
    seen = gatelang.compile(text, functions={"types": types}).guard().check('{"day": "2026-03-01"}').value["seen"]
    assert seen == "[datetime.date(2026, 3, 1), Decimal('0.1'), 2.0, [1]]"


@pytest.mark.parametrize(
    ("body", "message"), [(lambda: 1 / 0, "ZeroDivisionError"), (lambda: 1, "but its declared return type is")]
)
def test_a_failing_host_function_rejects_the_answer(body, message):
    def broken(item: str) -> bool:
        return body()

    result = gatelang.compile(HOST_FUNCTION_RULES, functions={"in_stock": broken}).guard().check('{"item": "kettle"}')
    assert (result.gate, result.code) == ("limit", "host_function")
    assert message in result.findings[0].message


def test_keyboard_interrupt_propagates_through_a_check():
    def interrupted(item: str) -> bool:
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        gatelang.compile(HOST_FUNCTION_RULES, functions={"in_stock": interrupted}).guard().check_many(
            ['{"item": "kettle"}']
        )


def test_a_cycle_through_a_bound_host_function_is_collected():
    class Shop:
        def has(self, item: str) -> bool:
            return True

    shop = Shop()
    shop.guard = gatelang.compile(HOST_FUNCTION_RULES, functions={"in_stock": shop.has}).guard()
    result = shop.guard.check('{"item": "kettle"}')
    reference = weakref.ref(shop)
    del shop
    gc.collect()
    assert reference() is None and result.value == {"item": "kettle"}


def test_the_interpreter_exits_while_daemon_threads_check():
    script = f"""
import gatelang, threading, time
started = threading.Semaphore(0)
def in_stock(item: str) -> bool:
    started.release()
    time.sleep(0)
    return True
guard = gatelang.compile({HOST_FUNCTION_RULES!r}, functions={{"in_stock": in_stock}}).guard()
def check_forever():
    while True:
        guard.check_many(['{{"item": "kettle"}}'] * 5)
for _ in range(4):
    threading.Thread(target=check_forever, daemon=True).start()
for _ in range(200):
    started.acquire()
print(guard.check('{{"item": "kettle"}}').outcome)
"""
    assert run_process(sys.executable, "-c", script, timeout=60) == "accepted\n"


@pytest.mark.parametrize(
    "check", [lambda guard: guard.check(ORDER + " " * 10**6), lambda guard: guard.check_many([ORDER])]
)
def test_other_threads_run_during_large_checks(check):
    guard = gatelang.load(EXAMPLES / "order" / "order.guard").guard()
    start, runs = threading.Event(), []
    interval = sys.getswitchinterval()
    # With this switch interval, the other thread runs only if a check releases the GIL.
    sys.setswitchinterval(1000)
    try:
        threading.Thread(target=lambda: start.wait() and runs.append(True)).start()
        start.set()
        assert any(check(guard) and runs for _ in range(1_000_000))
    finally:
        sys.setswitchinterval(interval)


def test_live_rules(tmp_path, monkeypatch):
    path = tmp_path / "live.guard"
    path.write_text("guard count v1 { output { n: int } }")
    monkeypatch.chdir(tmp_path)
    live = gatelang.LiveRules("live.guard")
    first = live.guard("count")
    os.chdir(EXAMPLES)
    path.write_text("guard count v2 { output { n: int } }")
    live.reload()
    for broken in "guard count v3 {", "guard other v3 { output { n: int } }":
        path.write_text(broken)
        with pytest.raises(gatelang.RuleError):
            live.reload()
    assert (first.version, live.guard("count").version) == (1, 2)
    live.replace(gatelang.compile("guard count v4 { output { n: int } }"))
    assert live.current.guard().version == 4


def test_live_rules_with_an_import_reader_keep_a_relative_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "live.guard").write_text(IMPORTING_RULES)
    imports = {"sizes.guard": "set Size { small }"}
    live = gatelang.LiveRules("live.guard", read_import=imports.__getitem__)
    imports["sizes.guard"] = "set Size { large }"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: live.reload(), range(8)))
    assert live.guard().check('{"size": "large"}').ok
    imports.clear()
    with pytest.raises(KeyError):
        live.reload()


def test_live_rules_without_a_path_cannot_reload():
    with pytest.raises(gatelang.Error, match="not loaded from a file"):
        gatelang.LiveRules(gatelang.compile("guard count v1 { output int }")).reload()


def test_formulas():
    def double(number: float) -> float:
        return 2 * number

    bmi = pickle.loads(pickle.dumps(gatelang.Formula("round(kg / m ^ 2, 1)", {"kg": float, "m": "number"})))
    assert bmi.evaluate({"kg": 70}, m=1.75) == 22.9
    assert gatelang.Formula("double(0.1 + 0.2)", functions={"double": double}).evaluate() == 0.6
    for code, action in [
        ("syntax", lambda: gatelang.Formula("1 +")),
        ("bad_input", lambda: bmi.evaluate(kg=70)),
        ("bad_input", lambda: bmi.evaluate(kg=70, m=float("nan"))),
        ("not_evaluable", lambda: bmi.evaluate(kg=70, m=0)),
    ]:
        with pytest.raises(gatelang.FormulaError) as raised:
            action()
        assert raised.value.code == code
    with pytest.raises(gatelang.FormulaError, match="abs"):
        gatelang.Formula("abs(1)", calls=["round"])


def test_the_package_runs_the_command():
    assert gatelang.__version__ in run_process(sys.executable, "-m", "gatelang", "--version")

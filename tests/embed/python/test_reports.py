import json
import threading

import gatelang
from support import EXAMPLES, run_cli


def test_reports_equal_those_of_the_command():
    path, log = EXAMPLES / "order" / "order.guard", EXAMPLES / "order" / "answers.jsonl"
    rules = gatelang.load(path)
    assert rules.test() == json.loads(run_cli("test", path, "--json"))
    assert rules.lint(explain=True) == json.loads(run_cli("lint", path, "--explain", "--json"))
    expected = run_cli("replay", path, log, "--json", "--min-ok", "0.01", "--price", "*=1,2.5", "--against", path)
    assert rules.guard().replay(log, min_ok=0.01, prices={"*": (1, 2.5)}, against=rules.guard()) == json.loads(expected)


def test_replay_calls_host_functions_on_the_calling_thread(tmp_path):
    thread_ids = []

    def in_stock(item: str) -> bool:
        thread_ids.append(threading.get_ident())
        return item == "tea"

    text = "guard pick v1 { output { item: string, rule stocked: in_stock(item) } }"
    log = tmp_path / "log.jsonl"
    log.write_text('{"content": {"item": "tea"}}\n' * 2000)
    report = gatelang.compile(text, functions={"in_stock": in_stock}).guard().replay([log], jobs=4, min_ok="100%")
    assert report["lines"] == 2000 and report["thresholds"][0]["met"]
    assert set(thread_ids) == {threading.get_ident()}

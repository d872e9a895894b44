"""Run by `run --spark`, since it needs Java."""

import json
import os
import sys

from support import EXAMPLES, make_completion, read_json_lines, run_cli, run_process


def test_merged_counters_equal_replay_counters(tmp_path):
    rules, given = EXAMPLES / "invoices" / "invoices.guard", EXAMPLES / "invoices" / "given.json"
    answers = [entry["content"] for entry in read_json_lines(EXAMPLES / "invoices" / "answers.jsonl")]
    parts = [tmp_path / f"part-{number}.jsonl" for number in range(4)]
    for number, part in enumerate(parts):
        bill = {"tier": "cheap", "cost": 0.001 * number, "usage": {"input_tokens": 90, "output_tokens": number}}
        entries = [{"content": text, "model": f"model-{number % 3}", **bill} for text in answers * (number + 1)]
        entries += [{"response": make_completion(answers[0]) | {"temperature": 0.7}}, {"content": {"verdicts": [0.5]}}]
        entries += [{"content": answers[0], "given": {"invoices": 1}}]
        part.write_text("\ufeff" + "\r\n".join([*map(json.dumps, entries), "", "{broken"]), encoding="utf-8")

    local = {
        "PYSPARK_PYTHON": sys.executable,
        "PYSPARK_SUBMIT_ARGS": "--master local[2] --conf spark.ui.enabled=false pyspark-shell",
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    example = EXAMPLES / "spark" / "replay.py"
    merged = run_process(sys.executable, example, rules, tmp_path, given, env=os.environ | local, cwd=tmp_path)

    report = json.loads(run_cli("replay", rules, *parts, "--given", given, "--json"))
    assert (report["answers"], report["broken"]) == (10 * len(answers) + 8, 8)
    assert json.loads(merged) == report["counters"]

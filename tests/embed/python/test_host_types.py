"""The examples' generated types pass `mypy --strict` with real results, and a misspelt field does not."""

import json
import os
import subprocess
import sys

import gatelang
from support import EXAMPLES, ROOT, read_json_lines, run_cli

USAGE = """import gatelang, order_types
from typing import assert_type
result = order_types.get_order_guard(gatelang.load("order.guard")).check("")
if result.ok:
    print(result.value["quantity"] + 1)
    print(result.value["quantty"])
stream = order_types.get_order_guard(gatelang.load("order.guard")).stream()
for partial in stream.consume(["{"]):
    assert_type(partial, order_types.OrderPartial | None)
assert_type(stream.finish(), order_types.OrderResult)
"""


def test_real_results_satisfy_the_types(tmp_path):
    for log in EXAMPLES.glob("*/answers.jsonl"):
        name, given_path = log.parent.name, log.with_name("given.json")
        rules_path = log.with_name(f"{name}.guard")
        guard = gatelang.load(rules_path).guard()
        given = json.loads(given_path.read_bytes()) if given_path.exists() else None
        results = [guard.check(line["content"], given) for line in read_json_lines(log) if "content" in line]
        values = [result.value for result in results if result.ok]
        output_type = guard.name.title().replace("_", "") + "Output"
        source = run_cli("types", rules_path, "--for", "python") + f"values: list[{output_type}] = {values!a}\n"
        exec(source, {"__name__": name})
        (tmp_path / f"{name}_types.py").write_text(source, encoding="utf-8")
    (tmp_path / "usage.py").write_text(USAGE, encoding="utf-8")
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "."]
    environment = {**os.environ, "MYPYPATH": str(ROOT / "embed" / "python")}
    process = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")
    errors = [line for line in process.stdout.splitlines() if ": error:" in line]
    assert len(errors) == 1, process.stdout + process.stderr
    assert errors[0].startswith("usage.py:6:")

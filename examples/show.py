"""Prints the result of each example's saved answers, and fails if an outcome differs from the saved `outcome`.

python3 examples/show.py build/gatelang
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

MAX_WIDTH = 110


def truncate_text(text: str) -> str:
    return text if len(text) <= MAX_WIDTH else text[: MAX_WIDTH - 1] + "…"


def print_result(saved: dict[str, Any], result: dict[str, Any]) -> None:
    print(f"\n  {result['outcome'].upper():9} {saved['note']}")
    print(f"    answer     {truncate_text(repr(saved['content'])[1:-1])}")
    for finding in result["findings"]:
        print(f"    {finding['action']:10} {truncate_text(finding['path'] + ': ' + finding['message'])}")
    if result["outcome"] != "rejected":
        print(f"    value      {truncate_text(json.dumps(result['value'], ensure_ascii=False))}")


def run_example(program: str, log: Path) -> bool:
    rules = log.with_name(log.parent.name + ".guard")
    given = log.with_name("given.json")
    command = [program, "replay", str(rules), str(log), "--each", *(["--given", str(given)] if given.exists() else [])]
    results = map(json.loads, subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines())
    print(f"\n{rules.relative_to(log.parents[2])}")
    matches_expected = True
    for saved, result in zip(map(json.loads, log.read_bytes().splitlines()), results, strict=True):
        print_result(saved, result)
        if result["outcome"] != saved["outcome"]:
            print(f"    but the saved outcome is {saved['outcome']}")
            matches_expected = False
    return matches_expected


if __name__ == "__main__":
    successes = [
        run_example(sys.argv[1], log) for log in sorted(Path(__file__).resolve().parent.glob("*/answers.jsonl"))
    ]
    sys.exit(0 if successes and all(successes) else 1)

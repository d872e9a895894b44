"""train.py COMMAND NPM_PACKAGE: runs instrumented binaries on typical work, for profile-guided optimisation.

Code that this does not reach is optimised as in a build with no profile.
"""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gatelang

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
SAVED_ANSWER_REPEATS = 30
GENERATED_ANSWER_COUNTS = {"order": 3000, "recipe": 400, "invoices": 400}
STREAM_INTERVAL = 10
CHUNK_LENGTH = 12

type Sample = dict[str, Any]


def read_saved_answers() -> Iterator[Sample]:
    for log in sorted(EXAMPLES.glob("*/answers.jsonl")):
        given_path = log.with_name("given.json")
        defaults = {"rules": str(log.with_name(f"{log.parent.name}.guard")), "guard": log.parent.name}
        if given_path.exists():
            defaults["given"] = json.loads(given_path.read_bytes())
        for line in log.read_bytes().splitlines() * SAVED_ANSWER_REPEATS:
            yield defaults | json.loads(line)


def generate_answers() -> Iterator[Sample]:
    for name, count in GENERATED_ANSWER_COUNTS.items():
        command = [ROOT / "tests/bench/workloads/generate", name, str(count), "--seed=1", "--faults=0.2", "--size=5"]
        for line in subprocess.check_output(command).splitlines():
            yield {"rules": str(EXAMPLES / name / f"{name}.guard"), "guard": name} | json.loads(line)


def check_samples(samples: list[Sample]) -> None:
    rule_files = {path: gatelang.load(path) for path in {sample["rules"] for sample in samples}}
    for index, sample in enumerate(samples):
        guard, text = rule_files[sample["rules"]].guard(sample["guard"]), sample["content"]
        _ = guard.check(text, given=sample.get("given")).value
        if index % STREAM_INTERVAL == 0:
            stream = guard.stream(sample.get("given"))
            for start in range(0, len(text), CHUNK_LENGTH):
                stream.feed(text[start : start + CHUNK_LENGTH])
            stream.finish()


def main(command: str, npm_package: str) -> None:
    samples = [*read_saved_answers(), *generate_answers()]
    check_samples(samples)
    node_command = [
        "node",
        str(Path(__file__).with_suffix(".js")),
        npm_package,
        str(STREAM_INTERVAL),
        str(CHUNK_LENGTH),
    ]
    subprocess.run(node_command, input=json.dumps(samples).encode(), check=True)
    subprocess.run([command, "test", EXAMPLES, ROOT / "tests/cases/passing"], stdout=subprocess.DEVNULL, check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""worker.py IMPLEMENTATION RULES LOG: the Python side of the requests that harness/workers.py describes.

An IMPLEMENTATION such as `stream-4` takes each answer as a list of chunks of that many bytes.
"""

import gc
import json
import sys
import time
from typing import Any

from implementations import IMPLEMENTATIONS
from rules import Guard

Sample = tuple[Guard, Any, Any]


def measure_nanoseconds_per_line(samples: list[Sample], seconds: float) -> float:
    start, processor_start = time.perf_counter(), time.process_time()
    passes = 0
    while passes == 0 or time.perf_counter() - start < seconds:
        for guard, text, given in samples:
            guard(text, given)
        passes += 1
    return 1e9 * min(time.perf_counter() - start, time.process_time() - processor_start) / passes / len(samples)


def build_fields(record: Any) -> dict[str, Any]:
    return {name: getattr(record, name) for name in type(record).__annotations__}


def split_content(content: str, chunk_bytes: int) -> list[bytes]:
    data = content.encode()
    return [data[start : start + chunk_bytes] for start in range(0, len(data), chunk_bytes)]


def main(implementation: str, rules_path: str, log_path: str) -> None:
    with open(log_path, "rb") as log:
        lines = list(map(json.loads, log))
    if (suffix := implementation.rpartition("-")[2]).isdigit():
        implementation = implementation.removesuffix(f"-{suffix}")
        lines = [line | {"content": split_content(line["content"], int(suffix))} for line in lines]
    guards = {name: IMPLEMENTATIONS[implementation](name, rules_path) for name in {line["guard"] for line in lines}}
    samples = [(guards[line["guard"]], line["content"], line.get("given")) for line in lines]
    # Collections should not have to walk the log.
    gc.freeze()
    for verb, *arguments in map(str.split, sys.stdin):
        if verb == "results":
            results = [
                dict(zip(("outcome", "gate", "value"), guard(text, given), strict=False))
                for guard, text, given in samples
            ]
            print(json.dumps(results, default=build_fields), flush=True)
        else:
            print(measure_nanoseconds_per_line(samples, float(arguments[0])), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])

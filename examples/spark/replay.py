"""spark-submit replay.py RULES LOG [GIVEN]: replays a partitioned log, and prints the merged counters.

LOG is a file, directory or glob of JSON Lines. Each line has `content` or `response`, and may have `given`, `model`,
`tier`, `cost` and `usage` as {"input_tokens", "output_tokens"}. The counters are those of `gatelang replay --json`.
The workers need the gatelang package, but no rule file: the guard is pickled with its imports.
"""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import gatelang
from pyspark import SparkContext


def count_entry(guard: gatelang.Guard, entry: dict[str, Any], given: object, counters: gatelang.Counters) -> None:
    given = entry.get("given", given)
    if "response" in entry:
        result = guard.check_response(entry["response"], given)
    else:
        result = guard.check_value(entry["content"], given)
    tokens = entry.get("usage")
    usage = (tokens["input_tokens"], tokens["output_tokens"]) if tokens else None
    counters.record(
        result, tier=entry.get("tier", ""), model=entry.get("model", ""), usage=usage, cost=entry.get("cost")
    )


def replay(spark: SparkContext, guard: gatelang.Guard, log: str, given: bytes | None) -> tuple[gatelang.Counters, int]:
    """Returns the counters and the number of invalid lines, which are attributed to no model."""

    def replay_partition(lines: Iterable[str]) -> Iterator[tuple[gatelang.Counters, int]]:
        counters, invalid_count = gatelang.Counters(), 0
        prepared = guard.prepare(given) if given else None
        for line in filter(str.strip, lines):
            try:
                count_entry(guard, json.loads(line), prepared, counters)
            except ValueError, KeyError, TypeError, AttributeError, RecursionError, gatelang.Error:
                invalid_count += 1
        yield counters, invalid_count

    counters, invalid_count = (
        spark.textFile(log).mapPartitions(replay_partition).reduce(lambda a, b: (a[0].merge(b[0]), a[1] + b[1]))
    )
    return counters, invalid_count


def main(rules: str, log: str, given: str | None = None) -> None:
    guard = gatelang.load(rules).guard()
    with SparkContext(appName="gatelang replay") as spark:
        counters, invalid_count = replay(spark, guard, log, Path(given).read_bytes() if given else None)
    print(f"broken lines: {invalid_count}", file=sys.stderr)
    print(counters.json())


if __name__ == "__main__":
    main(*sys.argv[1:])

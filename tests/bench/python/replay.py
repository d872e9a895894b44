"""replay.py GUARD LOG: streams a log through jsonschema and the hand-written rules, and counts each outcome."""

import json
import sys

from implementations import make_jsonschema_guard


def main(name: str, log_path: str) -> None:
    guard = make_jsonschema_guard(name, "")
    outcomes = dict.fromkeys(("accepted", "repaired", "fallback", "rejected"), 0)
    with open(log_path, "rb") as log:
        for line in map(json.loads, log):
            outcomes[guard(line["content"], line.get("given"))[0]] += 1
    print(json.dumps({"outcomes": outcomes}))


if __name__ == "__main__":
    main(*sys.argv[1:])

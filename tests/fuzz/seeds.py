"""Writes a first corpus for each fuzz target, from the project's own tests and examples."""

import json
import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def read_cases(name):
    return [json.loads(line) for line in (ROOT / "tests" / "data" / name).read_bytes().splitlines()]


def build_event_bodies():
    """Returns a body of server-sent events for each API's text answer and tool call."""
    apis = json.loads((ROOT / "tests" / "data" / "stream_sdk_events.json").read_bytes())["apis"]
    parts = ['{"name": "a", ', '"count": 1, "minutes": 5}']

    def format_event(event, text):
        return f"data: {json.dumps(event).replace('$TEXT', json.dumps(text)[1:-1])}\n\n"

    bodies = []
    for api in apis.values():
        for call in (api["text"], api["tool"]):
            events = [format_event(event, "") for event in call["start"]]
            events += [format_event(call["delta"], part) for part in parts if call["delta"]]
            bodies.append("".join(events + [format_event(event, "".join(parts)) for event in call["end"]]))
        bodies.append("".join(events) + format_event(api["error"], ""))
    return bodies


def build_corpora():
    rules = [
        path.read_text() for directory in ("tests/cases", "examples") for path in (ROOT / directory).rglob("*.guard")
    ]
    rules += re.findall(r"```guard\n(.*?)```", "".join(p.read_text() for p in (ROOT / "docs").glob("*.md")), re.S)
    junk = (ROOT / "stdlib" / "modules" / "junk.guard").read_text()
    functions = re.findall(r"`([^`]+)` →", (ROOT / "docs" / "standard-library.md").read_text())
    schema = {
        "$defs": {"n": {"$dynamicAnchor": "n", "anyOf": [{"type": "integer", "multipleOf": 0.5}, {"type": "null"}]}},
        "type": "object",
        "properties": {"a": {"$ref": "#/$defs/n"}, "b": {"items": {"$ref": "#"}, "uniqueItems": True, "contains": {}}},
        "patternProperties": {"^x(?=y)": {"format": "email", "maxLength": 3, "enum": ["a", 1]}},
        "if": {"required": ["a"]},
        "then": {"oneOf": [{"not": {"const": 1}}, {"$dynamicRef": "#n"}], "dependentRequired": {"a": ["b"]}},
        "unevaluatedProperties": False,
    }
    parts = [{key: value} for key, value in schema.items()]
    return {
        "rules": [text + '\0{"n": "1", "a": [1, {"b": null}]}' for text in rules],
        "formulas": [*functions, *(ROOT / "tests" / "data" / "formula_seeds.txt").read_text().splitlines()],
        "salvage": [case["content"][:2000] for case in read_cases("salvage.jsonl")],
        "responses": [json.dumps(case.get("response", case)) for case in read_cases("responses.jsonl")],
        "patterns": [source + "\0I cannot, é." for source in re.findall(r": +/(.{1,300}?)/[imsu]*\s", junk)],
        "schemas": [json.dumps(document) + '\0{"a": "3", "b": [{}], "xy": "a"}' for document in (schema, *parts)],
        "queries": [
            "SELECT note, sum(total) FROM orders a JOIN orders b USING (id, note, total) GROUP BY 1;",
            "Here:\n```sql\nWITH n(x) AS (VALUES (1)) SELECT trim(note, 'é') FROM n, orders, json_each('[1]')\n```",
        ],
        "replies": [
            "See [this](https://example.org/b 'title') [1, 7], <https://example.com/a> and a@example.org.",
            "| a |\n|---|\n| ![x][r] `[9]` |\n\n[r]: www.example.org\n<a href='//example.org'>+1 202 555 0100</a>",
        ],
        "events": build_event_bodies(),
        "streams": [
            *("\0\3" + case["content"][:2000] for case in read_cases("salvage.jsonl")),
            '\1\0{"tree": {"parts": [{"kind": "leaf", "id": 1, "note": "\\u00e9"}, 3], "kind": "pair"}, "count": 12}',
            '\1\7{"extra": {"a/b": [1.5e3, {"c": "As an AI, I"}]}}',
            "\2\0<think>Be brief.</think>See [this](https://example.org/b 'title') [1, 7] and `www.example.org`.<eos>",
            "\3\2Call +1 202 555 0100, or see <a href='https://example.com/a'>[1]</a>.\n\n```\n[7]\n```\n",
        ],
        "framing": ["Content-Length: 2\r\nContent-Type: x\r\n\r\n{}Content-Length: 1\r\n\r\n1"],
    }


if __name__ == "__main__":
    for target, inputs in build_corpora().items():
        directory = Path(sys.argv[1]) / target
        directory.mkdir(parents=True, exist_ok=True)
        for index, text in enumerate(inputs):
            (directory / f"seed-{index}").write_bytes(text.encode(errors="surrogatepass"))

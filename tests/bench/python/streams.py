"""Guards that take an answer as a list of chunks, and keep a checked partial value up to date."""

from dataclasses import dataclass
from typing import Any, Literal

from rules import Guard, Result, is_unusable


def make_gatelang_stream(name: str, rules_path: str) -> Guard:
    import gatelang

    guard = gatelang.load(rules_path).guard(name)

    def check(chunks: Any, given: Any) -> Result:
        stream = guard.stream(given)
        # After the first read, each patch updates the Python objects. A string that is still open is buffered until
        # it ends or `value` is read, as in the peer.
        _ = stream.value
        for chunk in chunks:
            stream.feed(chunk)
            if stream.should_abort:
                break
        result = stream.finish()
        return result.outcome, None if result.ok else result.gate, stream.value

    return check


@dataclass
class Step:
    heading: str
    body: str


@dataclass
class Recipe:
    title: str
    summary: str
    difficulty: Literal["easy", "moderate", "hard"]
    steps: list[Step]
    tips: list[str]


def make_ijson_stream(_name: str, _rules_path: str) -> Guard:
    """The recipe guard. It shows each step once that is complete, and the other fields at the end."""
    import ijson
    import pydantic

    backend = ijson.get_backend("yajl2_c")
    validate_step = pydantic.TypeAdapter(Step).validator.validate_python
    validate_recipe = pydantic.TypeAdapter(Recipe).validator.validate_python

    def check(chunks: Any, _given: Any) -> Result:
        events = ijson.sendable_list()
        parser = backend.parse_coro(events)
        recipe: dict[str, Any] = {"steps": [], "tips": []}
        fields: dict[str, Any] = {}
        for chunk in chunks:
            parser.send(chunk)
            if not events:
                continue
            for prefix, event, value in events:
                if event == "string":
                    if is_unusable(value):
                        return "rejected", "junk", None
                    if prefix.startswith("steps.item."):
                        fields[prefix[11:]] = value
                    elif prefix == "tips.item":
                        recipe["tips"].append(value)
                    else:
                        recipe[prefix] = value
                elif event == "end_map" and prefix == "steps.item":
                    recipe["steps"].append(validate_step(fields))
                    fields = {}
            events.clear()
        parser.close()
        return "accepted", None, validate_recipe(recipe)

    return check

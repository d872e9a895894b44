"""Each implementation loads only its own library, and makes the guard of a given name."""

import dataclasses
import functools
import json
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any, Literal

from free_text_peer import make_markdown_it_guard
from rules import SHAPES, Codec, Guard, Record, Result, make_guard
from streams import make_gatelang_stream, make_ijson_stream

# A name, a type and perhaps a default.
Field = tuple[Any, ...]
SCALARS = {"string": str, "integer": int, "number": float, "boolean": bool}
CONSTRAINTS = {"minimum": "ge", "maximum": "le", "pattern": "pattern"}


def typed(shape: Record, record: Callable[[list[Field]], Any], constraint: Callable[..., Any]) -> Any:
    """The type that a user of the library would declare for a shape."""
    if "enum" in shape:
        return Literal[tuple(shape["enum"])]
    if shape["type"] == "array":
        return list[typed(shape["items"], record, constraint)]  # type: ignore[misc]
    if shape["type"] == "object":
        fields: list[Field] = [
            (key, typed(inner, record, constraint), *([] if key in shape["required"] else [()]))
            for key, inner in shape["properties"].items()
        ]
        is_evidence = "field" in shape["properties"]
        return record([*fields, ("quote", str, "")] if is_evidence else fields)
    limits = {ours: shape[theirs] for theirs, ours in CONSTRAINTS.items() if theirs in shape}
    return Annotated[SCALARS[shape["type"]], constraint(**limits)] if limits else SCALARS[shape["type"]]


def make_msgspec_guard(name: str, _rules_path: str) -> Guard:
    import msgspec

    def struct(fields: list[Field]) -> Any:
        return msgspec.defstruct("Record", fields, forbid_unknown_fields=True, gc=False)

    kind = typed(SHAPES[name], struct, msgspec.Meta)
    decode = msgspec.json.Decoder(kind).decode
    errors = (msgspec.MsgspecError,)
    return make_guard(name, Codec(decode, msgspec.json.decode, lambda plain: msgspec.convert(plain, kind), errors))


def make_pydantic_guard(name: str, _rules_path: str) -> Guard:
    import pydantic
    import pydantic_core

    # Dataclasses are quicker to make and to change than BaseModel.
    def record(fields: list[Field]) -> Any:
        config = pydantic.ConfigDict(extra="forbid", strict=True)
        return pydantic.with_config(config)(dataclasses.make_dataclass("Record", fields))

    decode = pydantic.TypeAdapter(typed(SHAPES[name], record, pydantic.Field)).validator.validate_json
    # Strict dataclasses are made from JSON, but not from dictionaries.
    codec = Codec(decode, pydantic_core.from_json, lambda plain: decode(pydantic_core.to_json(plain)), (ValueError,))
    return make_guard(name, codec)


def convert_to_attributes(plain: Any) -> Any:
    if isinstance(plain, dict):
        return SimpleNamespace(**{key: convert_to_attributes(value) for key, value in plain.items()})
    return list(map(convert_to_attributes, plain)) if isinstance(plain, list) else plain


def make_jsonschema_guard(name: str, _rules_path: str) -> Guard:
    import jsonschema

    fits = jsonschema.Draft202012Validator(SHAPES[name]).is_valid

    def convert(plain: Any) -> Any:
        if not fits(plain):
            raise ValueError("the answer does not fit its schema")
        return convert_to_attributes({"tips": []} | plain if name == "recipe" else plain)

    return make_guard(name, Codec(lambda text: convert(json.loads(text)), json.loads, convert, (ValueError,)))


def make_gatelang_guard(name: str, rules_path: str) -> Guard:
    import gatelang

    guard_check = gatelang.load(rules_path).guard(name).check

    def check(text: str, given: Any) -> Result:
        result = guard_check(text, given)
        return result.outcome, None if result.ok else result.gate, result.value

    return check


def make_tool_calls_guard(_name: str, rules_path: str) -> Guard:
    import gatelang

    tools = gatelang.Tools(Path(rules_path).with_name("tools.json").read_bytes(), rules=gatelang.load(rules_path))

    def check(text: str, given: Any) -> Result:
        return "accepted" if tools.check_response(text, given).ok else "rejected", None, None

    return check


def make_sqlglot_guard(name: str, rules_path: str) -> Guard:
    import sqlglot
    from sqlglot.optimizer.qualify import qualify

    @functools.cache
    def load_schema(tables: str) -> Any:
        definitions = [statement.this for statement in sqlglot.parse(tables, read="sqlite")]
        columns = {table.this.name: {column.name: column.kind for column in table.expressions} for table in definitions}
        return sqlglot.MappingSchema(columns, dialect="sqlite")

    def check(text: str, given: Any) -> Result:
        answer = json.loads(text)
        qualify(sqlglot.parse_one(answer["sql"], read="sqlite"), schema=load_schema(given["tables"]), dialect="sqlite")
        return "accepted", None, answer

    return check


IMPLEMENTATIONS = {
    "gatelang": make_gatelang_guard,
    "ijson": make_ijson_stream,
    "jsonschema": make_jsonschema_guard,
    "markdown-it-py": make_markdown_it_guard,
    "msgspec": make_msgspec_guard,
    "pydantic": make_pydantic_guard,
    "stream": make_gatelang_stream,
    "sqlglot": make_sqlglot_guard,
    "tool_calls": make_tool_calls_guard,
}

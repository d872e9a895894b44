import dataclasses
import datetime
import pickle
import typing
from decimal import Decimal

import gatelang
import openai
import pydantic
import pytest
from support import make_completion


class Line(pydantic.BaseModel):
    price: Decimal = pydantic.Field(gt=0)
    code: str = "a1"

    @pydantic.field_validator("code")
    @classmethod
    def require_lower_case(cls, code):
        if code == "crash":
            raise KeyError(code)
        if code != code.lower():
            raise ValueError("the code must be lower case")
        return code


class Order(pydantic.BaseModel):
    lines: list[Line]
    dry_run: bool = False


class Appointment(pydantic.BaseModel):
    start: datetime.datetime
    reminder: datetime.time
    booked: pydantic.AwareDatetime | None = None


VALID = '{"lines": [{"price": "1.50"}]}'
INVALID = '{"lines": [{"price": "1.50"}, {"price": "-5"}]}'
PLAN = {"steps": [{"tier": "small", "model": "small-1", "correct": 1}]}


def copy_by_pickle(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("model", [Order, pydantic.TypeAdapter(Order)])
@pytest.mark.parametrize(
    "check",
    [
        lambda model, text: gatelang.from_schema(model).guard().check(text),
        lambda model, text: gatelang.from_schema(model).guard().check_response(make_completion(text)),
        lambda model, text: gatelang.from_schema(model).guard().check_many([text])[0],
        lambda model, text: copy_by_pickle(gatelang.from_schema(model).guard()).check(text),
        lambda model, text: copy_by_pickle(gatelang.from_schema(model)).guard().check(text + " " * 20_000),
        lambda model, text: gatelang.LiveRules(gatelang.from_schema(model)).guard().check(text),
        lambda model, text: copy_by_pickle(gatelang.Schema(model)).validate(text),
        lambda model, text: copy_by_pickle(gatelang.Tools({"name": "buy", "input_schema": model})).check("buy", text),
    ],
)
def test_the_model_validates_every_released_value(model, check):
    assert check(model, VALID).value == {"lines": [{"price": "1.50"}]}
    result = check(model, INVALID)
    assert (result.outcome, result.gate, result.code, result.value) == ("rejected", "schema", "model_validation", None)
    assert (result.findings[-1].path, result.findings[-1].message) == (
        "$.lines[1].price",
        "Input should be greater than 0",
    )


def test_a_validator_rejects_a_value_or_raises():
    guard = gatelang.from_schema(Line).guard()
    assert "the code must be lower case" in guard.check_value({"price": 1, "code": "A1"}).findings[-1].message
    result = guard.check_value({"price": 1, "code": "crash"})
    assert (result.ok, result.gate, result.code) == (False, "limit", "host_function")


def test_the_ladder_corrects_and_counts_a_validation_failure():
    ladder = gatelang.Ladder(gatelang.from_schema(Order).guard(), PLAN)
    result, receipt = ladder.run(lambda call: VALID if "greater than 0" in call.correction else INVALID)
    assert result.ok
    assert [attempt.code for attempt in receipt.attempts] == ["model_validation", None]
    assert 'code="model_validation"' in ladder.counters.prometheus()


@pytest.mark.parametrize(
    ("definition", "name"),
    [
        (Order, "Order"),
        (openai.pydantic_function_tool(Order, name="buy"), "buy"),
        ({"type": "function", "function": {"name": "buy", "parameters": Order}}, "buy"),
        ({"toolSpec": {"name": "buy", "inputSchema": {"json": Order}}}, "buy"),
        (
            {"type": "namespace", "name": "shop", "tools": [{"type": "function", "name": "buy", "parameters": Order}]},
            "shop.buy",
        ),
    ],
)
def test_the_model_validates_tool_calls(definition, name):
    namespace, _, local_name = name.rpartition(".")
    call = {"type": "function_call", "call_id": "a", "name": local_name, "namespace": namespace or None}
    for price, expected_code in ("1", None), ("-1", "model_validation"):
        arguments = f'{{"lines": [{{"price": "{price}", "code": "a"}}], "dry_run": true}}'
        response = {"object": "response", "status": "completed", "output": [{**call, "arguments": arguments}]}
        checked = gatelang.Tools([definition]).check_response(response)
        assert (checked.ok, checked.calls[0].result.code) == (expected_code is None, expected_code)
        assert checked.calls[0].namespace == (namespace or None)


def test_naive_times_pass_unless_the_model_requires_an_offset():
    naive = {"start": "2026-03-01T09:30:00", "reminder": "09:00:00"}
    for check in (
        gatelang.from_schema(Appointment).guard().check_value,
        gatelang.Schema(Appointment).validate_value,
        lambda value: gatelang.Tools([Appointment]).check("Appointment", value),
    ):
        assert check(naive).value == naive
        assert check({**naive, "booked": "2026-03-01T09:30:00Z"}).ok
        assert not check({**naive, "booked": "2026-03-01T09:30:00"}).ok
        assert not check({**naive, "start": "2026-02-30T09:30:00"}).ok


def test_a_key_that_the_model_would_discard_is_not_lost():
    guard = gatelang.from_schema(Order).guard()
    assert guard.check('{"lines": [], "dryRun": true}').value == {"lines": [], "dry_run": True}


@dataclasses.dataclass
class Point:
    x: int


class Movie(typing.TypedDict):
    title: str


@pytest.mark.parametrize("value", [Point, Point(1), Movie, list[int], Line(price=1), {"properties": {"x": Line}}, len])
@pytest.mark.parametrize(
    "compile_schema",
    [gatelang.from_schema, gatelang.Schema, lambda schema: gatelang.Tools([{"name": "f", "input_schema": schema}])],
)
def test_an_object_that_is_not_a_schema_is_an_error(value, compile_schema):
    with pytest.raises(TypeError, match=r"expected a JSON Schema, but found .*pydantic\.TypeAdapter"):
        compile_schema(value)

import collections
import dataclasses
import datetime
import enum
import json
import random
import types
import uuid
from decimal import Decimal

import gatelang
import pydantic
import pytest

ANY_GUARD = gatelang.compile("guard anything v1 { output { x: any } }").guard()
ECHO = gatelang.compile("given x: any\nguard echo v1 { output { copy = x } }").guard()


def parse_value(text):
    return ANY_GUARD.check(f'{{"x": {text}}}').value["x"]


def echo_given(data):
    return ECHO.check("{}", given={"x": data}).value["copy"]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("-9223372036854775808", -(2**63)),
        ("123456789012345678901234567890", 123456789012345678901234567890),
        ("0.1", 0.1),
        ("2.0", 2.0),
        ("1e300", 1e300),
        ("5e-324", 5e-324),
        ("0.30000000000000004", 0.30000000000000004),
        ("0.30000000000000005", Decimal("0.30000000000000005")),
        ("9007199254740993.0", Decimal("9007199254740993.0")),
        ("1e999999999", Decimal("1e999999999")),
        ("1e-999999999", Decimal("1e-999999999")),
        pytest.param("7" * 1_000_000, Decimal("7" * 1_000_000), id="a million digits"),
    ],
)
def test_a_number_is_never_rounded(text, number):
    assert (type(parse_value(text)), parse_value(text)) == (type(number), number)
    assert echo_given(number) == number


def test_a_number_outside_the_decimal_range_is_an_error():
    with pytest.raises(gatelang.Error, match="outside the range of Decimal"):
        parse_value("1e99999999999999999999")


@pytest.mark.parametrize("text", ["300", "300.0", "3e2", '"300"'])
def test_an_int_field_returns_an_int(text):
    guard = gatelang.compile("guard count v1 { output { n: int } }").guard()
    assert repr(guard.check(f'{{"n": {text}}}').value) == "{'n': 300}"


def test_the_string_cache_distinguishes_similar_strings():
    words = [
        "a" * index + letter + "a" * (size - index)
        for size in range(30)
        for index in range(size + 1)
        for letter in "abé"
    ]
    random.Random(1).shuffle(words)
    data = {word: word for word in ["", *words]}
    assert echo_given(data) == data


def test_floats_round_trip():
    generator = random.Random(1)
    floats = [generator.uniform(-1, 1) * 10 ** generator.randint(-300, 12) for _ in range(5000)]
    assert echo_given(floats) == parse_value(json.dumps(floats)) == floats


def test_objects_in_given_data():
    @dataclasses.dataclass
    class Box:
        day: datetime.date

    class Model(pydantic.BaseModel):
        price: Decimal

    reordered = collections.OrderedDict(a=1, b=2)
    reordered.move_to_end("a")
    data = [
        Box(datetime.date(2026, 3, 1)),
        Model(price=Decimal("1.25")),
        enum.Enum("Colour", {"RED": "red"}).RED,
        types.MappingProxyType({"id": uuid.UUID(int=1)}),
        collections.namedtuple("Point", "x")(1),
        (True, None),
    ]
    assert echo_given(data) == [
        {"day": "2026-03-01"},
        {"price": 1.25},
        "red",
        {"id": "00000000-0000-0000-0000-000000000001"},
        {"x": 1},
        [True, None],
    ]
    assert list(echo_given(reordered)) == ["b", "a"]


def make_cycle():
    data = []
    data += [data, data]
    return data


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([1, {"a": float("nan")}], "given.x[1].a: NaN is not a number in JSON"),
        (float("inf"), "given.x: the number is infinite"),
        (Decimal("NaN"), "given.x: NaN is not a number in JSON"),
        ({1: 2}, "given.x: a key must be a str, not int"),
        (["\ud800"], "given.x[0]: the string has a lone surrogate"),
        ({1}, "given.x: no JSON representation for the type set"),
        (make_cycle(), "given: the data contains itself, or is nested more than 128 deep"),
    ],
)
def test_non_json_given_data_is_an_error(data, message):
    for use in echo_given, lambda x: ECHO.prepare({"x": x}):
        with pytest.raises(gatelang.GivenError) as raised:
            use(data)
        assert str(raised.value) == message


@pytest.mark.parametrize("container", [list, dict])
def test_data_that_changes_while_it_is_read(container):
    class Clearing:
        def model_dump(self):
            data.clear()
            return 1

    data = [Clearing(), 2] if container is list else {"a": Clearing(), "b": 2}
    with pytest.raises(gatelang.GivenError, match="changed while it was read"):
        echo_given(data)


@pytest.mark.parametrize("text", ['{"x": "\ud800"}', b'{"x": "\xff"}'])
def test_invalid_unicode_is_rejected(text):
    result = ANY_GUARD.check(text)
    assert (result.outcome, result.gate, result.to_dict()["value"]) == ("rejected", "parse", None)


def test_an_answer_must_be_text():
    with pytest.raises(TypeError, match="the answer must be str or bytes, not NoneType"):
        ANY_GUARD.check(None)
    with pytest.raises(TypeError, match="an iterable of answers"):
        ANY_GUARD.check_many("{}")
    assert ANY_GUARD.check_value({"x": [1]}).value == {"x": [1]}


def test_a_result_outlives_its_inputs():
    given = {"x": ["kept" * 10]}
    result = gatelang.compile("given x: any\nguard echo v1 { output { copy = x } }").guard().check("{}", given)
    given["x"].clear()
    assert result.value == {"copy": ["kept" * 10]}
    assert result.value is result.value


def test_datetime_inputs_of_a_formula_compare_by_instant():
    formula = gatelang.Formula("start < end", {"start": datetime.datetime, "end": datetime.datetime})
    start, end = map(datetime.datetime.fromisoformat, ["2026-03-01T10:00:00+02:00", "2026-03-01T09:00:00Z"])
    assert formula.evaluate(start=start, end=end) is True

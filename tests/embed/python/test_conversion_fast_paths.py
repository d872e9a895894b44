"""Each fast path of the binding gives the same result as Python's own JSON parser, or as given data in JSON text."""

import inspect
import json
import random
import sys

import gatelang
import pytest

VALIDATOR = gatelang.Schema({})
ROWS = gatelang.compile("""
type Row { id: int, name?: string, child?: Row }
given rows: [Row]
guard echo v1 { output { copy = rows } }""").guard()


def assert_converts(value):
    converted = VALIDATOR.validate(json.dumps(value, ensure_ascii=False)).value
    # Equality needs each string to have its narrowest width, and `dumps` also compares the order of the keys.
    assert converted == value and json.dumps(converted) == json.dumps(value)
    return converted


@pytest.mark.parametrize("character", ["x", "\x7f", "\x80", "é", "—", "éé", "é —", "\uffff", "😀"])
def test_a_string_of_any_length_with_a_character_at_any_index(character):
    letters = "abcdefghijklmnopqrstuvwxyz" * 90
    sizes = [(size, index) for size in range(72) for index in range(size + 1)]
    sizes += [(size, index) for size in range(2040, 2052) for index in (0, size)]
    texts = [letters[:index] + character + letters[index:size] for size, index in sizes]
    assert [text.isascii() for text in assert_converts(["", *texts])[1:]] == [character.isascii()] * len(texts)


def test_objects_whose_shapes_keep_changing():
    generator = random.Random(1)
    keys = ["", "\0", "a", "a\0", "é", "k" * 24, "k" * 25, *(f"key{index}" for index in range(60))]
    shapes = [generator.sample(keys, size) for size in (0, 1, 2, 5, 6, 6, 6, 7, 7, 12, 48, 49)]
    shapes += [[*reversed(shape[:-1]), *shape[-1:]] for shape in shapes]

    def make_value(depth):
        if depth == 0 or generator.random() < 0.8:
            return generator.choice([None, 1, "red", "green", f"id{generator.random()}"])
        return make_object(generator.choice(shapes), depth - 1)

    def make_object(shape, depth):
        return {key: make_value(depth) for key in shape}

    assert_converts([make_object(shape, 1) for shape in generator.choices(shapes, k=60) for _ in range(4)])
    assert_converts({f"unique{index}": {f"nested{index}": index} for index in range(5000)})


def test_dicts_from_one_template_are_independent():
    record = dict.fromkeys("abcdefg", 1)
    for converted in assert_converts([record] * 4):
        converted.clear()
    assert_converts([record] * 4)


def test_given_records_whose_keys_differ_in_order_or_identity():
    class Key(str):
        pass

    unused = {f"unused{index}": index for index in range(40)}
    rows = [
        {"id": 1, "name": "a"},
        {"name": "b", "id": 2},
        {"other": 0, "id": 3, "child": {"name": "c", "id": 4}},
        {Key("id"): 5},
        json.loads('{"id": 6, "name": "é"}'),
        {**unused, "id": 7},
        {**unused, "name": "d", "id": 8},
    ]
    key = next(iter(unused))
    count_before = sys.getrefcount(key)
    assert ROWS.check("{}", {"rows": rows}).json() == ROWS.check("{}", json.dumps({"rows": rows})).json()
    assert sys.getrefcount(key) == count_before


def test_every_way_to_call_check():
    given = {"rows": [{"id": 1}]}
    results = [
        ROWS.check("{}", given),
        ROWS.check("{}", given=given),
        ROWS.check(text="{}", given=given),
        ROWS.check(given=given, text=b"{}", into=None),
        ROWS.check("{}", **{"".join(["giv", "en"]): given}),
        gatelang.Guard.check(ROWS, "{}", given),
    ]
    assert [result.value for result in results] == [{"copy": [{"id": 1}]}] * len(results)
    assert str(inspect.signature(ROWS.check)) == "(text, given=None, *, into=None)"
    for arguments, keywords in [((), {}), (("{}", given, dict), {}), (("{}", given), {"given": given}), ((1,), {})]:
        with pytest.raises(TypeError):
            ROWS.check(*arguments, **keywords)
    with pytest.raises(TypeError):
        gatelang.Result()

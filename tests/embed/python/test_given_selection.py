import collections.abc
import dataclasses
import gc
import json
import threading
import weakref

import gatelang
import pydantic
import pytest

RULES = gatelang.compile("""
type Row { id: int, banned?: bool, children?: [Row] }
given rows: [Row]
given limit?: int
guard echo v1 { output { copy = rows } }
guard limited v1 { output { count = len(rows) + (limit ?? 0) } }
""")
ECHO = RULES.guard("echo")
PLAN = {"steps": [{"tier": "small", "model": "small-1"}]}
EXPECTED = {"copy": [{"id": 1, "children": [{"id": 2, "children": []}]}]}


def make_dict(id, children):
    return {"lock": threading.Lock(), "id": id, 7: float("nan"), "children": children}


@dataclasses.dataclass
class RowRecord:
    id: int
    children: list
    client: object = dataclasses.field(init=False)


class RowModel(pydantic.BaseModel):
    id: int
    children: list[RowModel]

    @pydantic.computed_field
    def remote_total(self) -> int:
        raise AssertionError("an unused member was read")


class LazyRow(collections.abc.Mapping):
    def __init__(self, **members):
        self.members = members

    def __getitem__(self, key):
        return self.members[key]

    def __iter__(self):
        return iter([*self.members, "unavailable"])

    def __len__(self):
        return len(self.members) + 1


@pytest.mark.parametrize("make_row", [make_dict, RowRecord, RowModel, LazyRow])
def test_unused_members_are_not_converted(make_row):
    given = {"rows": [make_row(id=1, children=[make_row(id=2, children=[])])], "limit": threading.Lock()}
    given["parent"] = given
    assert ECHO.check("{}", given).value == EXPECTED
    assert ECHO.check("{}", ECHO.prepare(given)).value == EXPECTED
    assert ECHO.check_many(["{}"], given)[0].value == EXPECTED
    assert gatelang.Ladder(ECHO, PLAN).run(lambda call: "{}", given).result.value == EXPECTED
    assert not ECHO.call_failed(500, given=given).ok
    assert ECHO.export(given=given).schema["type"] == "object"


def test_a_used_member_must_be_json():
    with pytest.raises(gatelang.GivenError, match=r"given.rows\[0\].id: no JSON representation for"):
        ECHO.check("{}", {"rows": [{"id": threading.Lock()}]})


class MisspeltRow(pydantic.BaseModel):
    id: int = 1
    Banned: bool = True


@pytest.mark.parametrize(
    ("given", "declared_key"),
    [
        ({"rows": [], "Limit": threading.Lock()}, "limit"),
        ({"rows": [{"id": 1, "Banned": True}]}, "banned"),
        ({"rows": [MisspeltRow()]}, "banned"),
    ],
)
def test_a_misspelt_key_is_still_reported(given, declared_key):
    with pytest.raises(gatelang.GivenError, match=declared_key):
        RULES.guard("limited").check("{}", given)


def test_prepared_data_works_with_a_guard_that_reads_more_members():
    given = {"rows": [{"id": 1}], "limit": 10}
    prepared = ECHO.prepare(given)
    assert RULES.guard("limited").check("{}", prepared).value == {"count": 11}
    given["rows"].clear()
    assert ECHO.check("{}", prepared).value == {"copy": [{"id": 1}]}


def test_prepared_data_in_a_cycle_is_collected():
    row = RowRecord(1, [])
    row.client = ECHO.prepare({"rows": [row]})
    reference = weakref.ref(row)
    del row
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize(
    "given_type",
    [
        "any",
        "{ a: any }",
        "{ a?: { b: int } } strict",
        "{ z?: int, kind: string }",
        '{ kind: "x", c: [int] } | { kind: "y", a: { b: int } }',
        "{ kind: string, a: { b: int }, total = a.b + 1 }",
        "{ " + ", ".join(f"field{index}?: int" for index in range(9)) + ", kind: string }",
    ],
)
def test_selected_data_gives_the_same_result_as_json_text(given_type):
    guard = gatelang.compile(f"given data: {given_type}\nguard echo v1 {{ output {{ copy = data }} }}").guard()
    given = {"data": {"kind": "y", "a": {"b": 1, "é": 2}, "total": 9, "field3": 3}}

    def get_outcome(data):
        try:
            return guard.check("{}", data).json()
        except gatelang.GivenError as error:
            return str(error)

    assert get_outcome(given) == get_outcome(json.dumps(given))

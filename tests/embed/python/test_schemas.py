import datetime
import pickle

import gatelang
import pydantic
import pytest


class Visit(pydantic.BaseModel):
    day: datetime.date
    guests: int = pydantic.Field(ge=1)


@pytest.mark.parametrize("source", [Visit, pydantic.TypeAdapter(Visit)])
def test_a_pydantic_model_is_a_schema(source):
    schema = gatelang.Schema(source)
    assert schema.validate('{"day": "2026-03-01", "guests": 2}').value == {"day": "2026-03-01", "guests": 2}
    assert schema.validate_value({"day": "2026-03-01", "guests": "2"}).code == "type"
    assert schema.validate_value({"day": "2026-02-30", "guests": 2}).code == "format"


def test_a_pydantic_model_is_a_guard():
    guard = pickle.loads(pickle.dumps(gatelang.from_schema(Visit, "visit").guard()))
    result = guard.check('Sure:\n```json\n{"day": "2026-03-01", "guests": "2"}\n```')
    assert (result.guard, result.outcome, result.value) == ("visit", "repaired", {"day": "2026-03-01", "guests": 2})
    assert not guard.check('{"day": "2026-02-30", "guests": 2}').ok


def test_a_schema_file_is_a_guard(tmp_path):
    (tmp_path / "note.json").write_text('{"properties": {"text": {"type": "string"}}}')
    assert gatelang.from_schema(tmp_path / "note.json").guard().check('{"text": "<|im_end|>"}').gate == "junk"


def test_a_schema_pickles_with_its_references(tmp_path):
    (tmp_path / "main.json").write_text('{"allOf": [{"$ref": "near.json"}, {"$ref": "urn:far"}]}')
    (tmp_path / "near.json").write_text('{"minimum": 1}')
    saved = pickle.dumps(gatelang.Schema(tmp_path / "main.json", resolve={"urn:far": '{"maximum": 2}'}.get))
    (tmp_path / "near.json").unlink()
    assert [pickle.loads(saved).validate_value(n).code for n in (0, 1, 3)] == ["minimum", None, "maximum"]


def test_dialects():
    pair = {"items": [{"type": "string"}]}
    assert gatelang.Schema(pair, dialect="draft7").validate("[1]").code == "type"
    with pytest.raises(gatelang.RuleError, match="items"):
        gatelang.Schema({"$schema": "https://json-schema.org/draft/2020-12/schema", **pair})

"""Inputs that must not release a wrong value. The Node package runs the same table."""

import json

import gatelang
import pytest
from support import ROOT

CASES = json.loads((ROOT / "tests" / "data" / "binding_cases.json").read_bytes())
GUARD = gatelang.compile("given step?: int\nguard count v1 { output { n: int, next = n + (step ?? 1) } }").guard()


def run_case(case):
    if "tools" in case:
        return gatelang.Tools(case["tools"]).check(case["tools"][0]["name"], case["answer"])
    if "schema" in case:
        rules = gatelang.from_schema(case["schema"])
    else:
        rules = gatelang.compile(case["rules"], read_import=case.get("imports", {}).get)
    return rules.guard().check(case["answer"], case.get("given"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_shared_case(case):
    if "error" in case:
        with pytest.raises(gatelang.Error, match=case["error"]):
            run_case(case)
    else:
        result = run_case(case)
        assert {key: getattr(result, key) for key in case["expected"]} == case["expected"]


def test_utf16_input_names_the_encoding(tmp_path):
    encoded = '{"n": 1}'.encode("utf-16")
    assert "UTF-16" in GUARD.check(encoded).findings[0].message
    assert "UTF-16" in GUARD.check_response(encoded).findings[0].message
    (tmp_path / "rules.guard").write_text("guard count v1 { output int }", encoding="utf-16")
    for use_encoded in (
        lambda: GUARD.check('{"n": 1}', encoded),
        lambda: gatelang.Tools(encoded),
        lambda: gatelang.Schema(encoded),
        lambda: gatelang.load(tmp_path / "rules.guard"),
    ):
        with pytest.raises(gatelang.Error, match="UTF-16"):
            use_encoded()

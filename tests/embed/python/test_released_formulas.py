import gc
import pickle
import weakref

import gatelang
import pytest

FORM = gatelang.compile("""
type Input { id: string, type: "number" | "text", default?: number, max?: number }
guard form v1 {
  output { fields: [Input], outputs: [{ id: string, expression: formula over fields by id typed type defines id }] }
}""").guard()
SPEC = {
    "fields": [{"id": "bill", "type": "number"}, {"id": "percent", "type": "number", "default": 10, "max": 50}],
    "outputs": [{"id": "tip", "expression": "bill * percent / 100"}, {"id": "total", "expression": "bill + tip"}],
}


def test_formulas_are_named_and_apply_the_form():
    formulas = FORM.check_value(SPEC).formulas
    total = formulas["total"]
    assert list(formulas) == ["tip", "total"]
    assert (total.path, total.text, total.calls) == ("$.outputs[1].expression", "bill + tip", None)
    assert total.inputs == {"bill": "number", "percent": "number"}
    assert total.evaluate(bill="40") == 44


def test_try_evaluate_returns_the_value_or_the_failure():
    total = FORM.check_value(SPEC).formulas["total"]
    assert total.try_evaluate({"bill": 40}, percent=50) == (True, 60, None, None)
    for inputs in ({"bill": 40, "percent": 51}, {"bill": float("nan")}):
        failure = total.try_evaluate(inputs)
        assert (bool(failure), failure.code) == (False, "bad_input")
        with pytest.raises(gatelang.FormulaError) as raised:
            total.evaluate(inputs)
        assert str(raised.value) == failure.message


def test_a_rejected_result_has_no_formulas():
    assert FORM.check("{}").formulas == {}


def test_a_formula_keeps_its_host_function_alive():
    def make_formula():
        def double(number: float) -> float:
            return 2 * number

        rules = "set Allowed { double }\nguard g v1 { output { f: formula over { x: number } calls Allowed } }"
        guard = gatelang.compile(rules, functions={"double": double}).guard()
        return guard.check('{"f": "double(x)"}').formulas["f"], weakref.ref(double)

    formula, function_reference = make_formula()
    gc.collect()
    assert function_reference() is not None
    assert (formula.calls, formula.evaluate(x=4)) == (["double"], 8)
    with pytest.raises(TypeError, match="cannot pickle"):
        pickle.dumps(formula)

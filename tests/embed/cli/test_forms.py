"""Forms: what validation releases, and how `gatelang eval --rules --spec` evaluates the released formulas."""

from harness import CommandTest

FORM_RULES = 'import "std/forms"\nguard form v1 { output Form }'
INPUT_TYPE = """
type Input { id: string, type: string, options?: [any], default?: any, optional?: bool, min?: any, max?: any }
"""
FORMULA = "formula over fields by id typed type"


def make_rules(members, declarations="", clauses=""):
    return f"{INPUT_TYPE}{declarations}\nguard form v1 {{\noutput {{\nfields: [Input]\n{members}\n}}\n{clauses}\n}}"


def make_field(name, type_name="number", **attributes):
    return {"id": name, "type": type_name, **attributes}


def make_spec(fields, **expressions):
    return {"fields": fields, "outputs": [{"id": name, "expression": text} for name, text in expressions.items()]}


OUTPUTS = f"outputs: [{{ id: string, expression: {FORMULA} defines id }}]"
RULES = make_rules(OUTPUTS)
DROPPING_RULES = make_rules(OUTPUTS.removesuffix("]") + " else drop]")
A, B = make_field("a"), make_field("b")
UNIT = make_field("unit", "select", options=["km", "mi", "nmi"])


class FormTest(CommandTest):
    def check(self, spec, rules=RULES, *options):
        arguments = ("check", self.write("form.guard", rules), "--json", *options)
        run = self.gatelang(*arguments, stdin=spec, status=None)
        self.assertIn(run.status, (0, 1), run.err)
        return run.json()

    def run_spec(self, spec, inputs, rules=RULES, status=0):
        files = ("--rules", self.write("form.guard", rules), "--spec", self.write("spec.json", spec))
        return self.gatelang("eval", *files, "--inputs", inputs, status=status)

    def assert_rejected(self, spec, code, phrase, rules=RULES):
        result = self.check(spec, rules)
        self.assertEqual((result["ok"], result["gate"], result["code"]), (False, "sandbox", code), result)
        self.assertIn(phrase, result["findings"][-1]["message"])

    def get_warnings(self, spec, rules=RULES):
        result = self.check(spec, rules)
        self.assertTrue(result["ok"], result)
        return [finding["message"] for finding in result["findings"] if finding["action"] == "warned"]


class ValidationTest(FormTest):
    def test_a_malformed_form_is_rejected(self):
        cases = [
            (make_field("x", "select"), "needs a list of `options`"),
            (make_field("x", "select", options=[]), "needs a list of `options`"),
            (make_field("x", "select", options=[{"label": "A"}]), "a record with such a `value`"),
            (make_field("x", "select", options=["a", "b"], default="c"), 'must be "a" or "b", but it is "c"'),
            (make_field("x", min=1, default=0), "must be at least 1"),
            (make_field("x", max=1, default=2), "must be at most 1"),
            (make_field("x", min=5, max=1), "allows no value"),
            (make_field("x", "int", min=0.2, max=0.8), "allows no value"),
            (make_field("x", "int", default=1.5), "must be an int"),
            (make_field("x", min="low"), "invalid `min`"),
            (make_field("x", options=[1, "many"]), "invalid option"),
            (make_field("x", "date", default="today"), "must be a date"),
            (make_field("x", "time", default="24:00"), "HH:MM"),
        ]
        for field, phrase in cases:
            with self.subTest(field):
                self.assert_rejected(make_spec([A, field], y="a"), "bad_input", phrase)

    def test_unneeded_attributes_may_be_empty(self):
        fields = [make_field("a", options=[], default="", min=None), make_field("note", "text", min=0, max=0)]
        self.assertEqual(self.get_warnings(make_spec(fields, y="a + len(note)")), [])

    def test_samples_stay_within_bounds(self):
        cases = [
            (make_field("x", min=1000), "sqrt(x - 1000)"),
            (make_field("x", max=-5), "sqrt(-5 - x)"),
            (make_field("x", min=-1, max=1), "asin(x)"),
            (make_field("x", "int", min=0, max=2), "[10, 20, 30][x]"),
            (make_field("x", "date", min="2030-01-01"), "sqrt(year(x) - 2030)"),
        ]
        for field, expression in cases:
            with self.subTest(expression):
                self.assertEqual(self.get_warnings(make_spec([field], y=expression)), [])

    def test_a_formula_that_works_only_outside_the_bounds_is_rejected(self):
        self.assert_rejected(make_spec([make_field("x", max=10)], y="sqrt(x - 11)"), "no_result", "every sample")

    def test_text_samples_have_common_formats(self):
        for expression in ("split(t, '@')[1]", "number(split(t, ',')[2]) * 2", "number(split(t, ':')[1]) / 60"):
            with self.subTest(expression):
                self.assertTrue(self.check(make_spec([make_field("t", "text")], y=expression))["ok"])

    def test_a_default_counts_as_a_sample(self):
        spec = make_spec([make_field("t", "text", default="3|4")], y="number(split(t, '|')[1])")
        self.assertTrue(self.check(spec)["ok"])

    def test_the_defaults_must_have_a_result(self):
        spec = make_spec([A, make_field("b", default=0)], y="a / b")
        self.assert_rejected(spec, "sample_failed", "with the default values")

    def test_a_default_date_may_be_relative_to_the_hosts_date(self):
        spec = make_spec([make_field("start", "date", default="2030-01-01")], y="sqrt(today() - start)")
        self.assertTrue(self.check(spec, RULES, "--today", "2030-06-01")["ok"])
        self.assertFalse(self.check(spec, RULES, "--today", "2029-06-01")["ok"])

    def test_each_option_must_have_a_result(self):
        spec = make_spec([A, UNIT], y="a / (unit == 'km' ? 1 : unit == 'mi' ? 1.609 : 0)")
        self.assert_rejected(spec, "sample_failed", 'with the option "nmi" of `unit`')

    def test_a_comparison_with_an_undeclared_option_is_rejected(self):
        self.assert_rejected(make_spec([A, UNIT], y="unit == 'miles' ? a : 0"), "wrong_type", '"miles"')

    def test_each_omitted_input_must_have_a_result(self):
        fields = [A, make_field("b", optional=True)]
        self.assert_rejected(make_spec(fields, y="a - b"), "sample_failed", "without the optional input `b`")
        self.assertEqual(self.get_warnings(make_spec(fields, y="a - (b ?? 0)")), [])

    def test_an_optional_input_may_be_needed_by_one_option_only(self):
        spec = make_spec([A, UNIT, make_field("b", optional=True)], y="unit == 'km' ? a * b : a")
        self.assertTrue(self.check(spec)["ok"])

    def test_a_formula_must_read_an_input_or_the_date(self):
        self.assert_rejected(make_spec([A], y="round(2 * 21)"), "no_input", "reads no input")
        self.assertTrue(self.check(make_spec([], y="year(today())"))["ok"])

    def test_examples_are_samples_and_run_with_the_hosts_date(self):
        examples = "examples: [{ inputs: { [string]: any }, expected: any }]"
        rules = make_rules(f"{examples}\nexpression: {FORMULA} examples examples")
        spec = {
            "fields": [make_field("t", "text")],
            "examples": [{"inputs": {"t": "born|2000"}, "expected": 31}],
            "expression": "year(today()) - number(split(t, '|')[1])",
        }
        self.assertTrue(self.check(spec, rules, "--today", "2031-05-05")["ok"])
        self.assertFalse(self.check(spec, rules, "--today", "2032-05-05")["ok"])

    def test_an_input_is_unused_only_if_no_released_formula_reads_it(self):
        self.assertEqual(self.get_warnings(make_spec([A, B], x="a", y="b")), [])
        self.assertEqual(self.get_warnings(make_spec([A, B], x="a", y="x * 2")), ["no formula of the form uses `b`"])
        rules = make_rules(f'outputs: [{{ id: string, expression: {FORMULA}, rule known: id != "y" }} else drop]')
        self.assertEqual(self.get_warnings(make_spec([A, B], x="a", y="b"), rules), ["the formula never uses `b`"])


class DefinitionTest(FormTest):
    def test_a_formula_reads_earlier_outputs(self):
        spec = make_spec([A, B], net="a * b", tax="round(net * 0.2, 2)", gross="net + tax", label="`${gross} due`")
        expected = {"net": 30, "tax": 6, "gross": 36, "label": "36 due"}
        self.assertEqual(self.run_spec(spec, '{"a": 10, "b": 3}').json(), expected)

    def test_an_earlier_output_keeps_its_type(self):
        spec = make_spec([make_field("start", "date")], due="start + 30", late="due + 1")
        self.assertEqual(self.run_spec(spec, '{"start": "2024-01-01"}').json()["late"], "2024-02-01")
        self.assert_rejected(make_spec([A], x="a > 1", y="x * 2"), "wrong_type", "a bool")

    def test_a_formula_cannot_read_itself_or_a_later_output(self):
        self.assert_rejected(make_spec([A], x="x + a"), "unknown_name", "`x`")
        self.assert_rejected(make_spec([A], x="y + a", y="a"), "unknown_name", "`y`")

    def test_samples_run_through_earlier_outputs(self):
        self.assert_rejected(make_spec([A], x="a - a", y="1 / x"), "no_result", "division by zero")

    def test_the_name_of_a_failed_formula_is_explained(self):
        self.assert_rejected(
            make_spec([A], x="a / 0", y="x + 1"), "no_result", "the earlier formula of that name failed"
        )

    def test_a_dropped_element_defines_nothing(self):
        spec = make_spec([A], x="a / 0", y="x + 1", z="a + 1")
        self.assertEqual(self.run_spec(spec, '{"a": 1}', DROPPING_RULES).json(), {"z": 2})

    def test_an_ambiguous_name_is_rejected(self):
        self.assertEqual(self.run_spec(make_spec([A], a="a * 2"), '{"a": 1}').json(), {"a": 2})
        self.assert_rejected(make_spec([A], a="a * 2", y="a + 1"), "bad_input", "both an input and an earlier formula")
        spec = {"fields": [A], "outputs": [{"id": "x", "expression": "a"}] * 2}
        self.assert_rejected(spec, "bad_input", 'two formulas are named "x"')

    def test_defines_needs_a_field_of_the_same_record(self):
        rules = self.write("form.guard", make_rules(f"name: string\noutputs: [{{ f: {FORMULA} defines name }}]"))
        self.assert_error(["check", rules], "`defines` needs a field of the same record")


class EvaluationTest(FormTest):
    def test_form_text_defaults_and_options(self):
        periods = [{"value": 1, "label": "Yearly"}, {"value": 12, "label": "Monthly"}]
        fields = [
            make_field("amount", label="Amount", min=0),
            make_field("periods", "select", label="Payments", options=periods, default=12),
            make_field("fee", label="Fee", optional=True),
            make_field("member", "bool", label="Member", default=False),
        ]
        expression = "amount / periods + (member ? 0 : fee ?? 0)"
        spec = {"fields": fields, "outputs": [{"id": "payment", "label": "Payment", "expression": expression}]}
        cases = {
            '{"amount": 120}': 10,
            '{"amount": " 120 ", "periods": "1", "fee": ".5"}': 120.5,
            '{"amount": "120", "periods": "", "fee": null, "token": "x"}': 10,
            '{"amount": 120, "fee": 3, "member": "on"}': 10,
        }
        for inputs, expected in cases.items():
            with self.subTest(inputs):
                self.assertEqual(self.run_spec(spec, inputs, FORM_RULES).json(), {"payment": expected})

    def test_invalid_inputs_are_named(self):
        fields = [
            make_field("a", min=1, max=9),
            {**UNIT, "default": "km"},
            make_field("start", "time", default="09:00"),
        ]
        spec = make_spec(fields, y="`${a} ${unit} ${start}`")
        cases = {
            "{}": "`a` must be a number",
            '{"a": ""}': "`a` must be a number",
            '{"a": "1,5"}': "`a` must be a number",
            '{"a": 0}': "`a` must be at least 1",
            '{"a": "10"}': "`a` must be at most 9",
            '{"a": 1, "unit": "m"}': '`unit` must be "km", "mi" or "nmi"',
            '{"a": 1, "start": "9 am"}': "`start` must be a time as HH:MM",
            '{"a": 1, "units": "mi"}': "`units` is not an input; did you mean `unit`?",
        }
        for inputs, phrase in cases.items():
            with self.subTest(inputs):
                self.assertIn(phrase, self.run_spec(spec, inputs, status=2).err)

    def test_a_failure_names_the_output_and_the_formula_that_failed(self):
        run = self.run_spec(make_spec([A, B], ratio="a / b", percent="ratio * 100"), '{"a": 1, "b": 0}', status=1)
        self.assertEqual(run.out, "")
        self.assertRegex(run.err, r"\npercent: not_evaluable: division by zero .* of `ratio`")

    def test_a_rejected_spec_does_not_run(self):
        run = self.run_spec(make_spec([A], y="b"), '{"a": 1, "b": 1}', status=1)
        self.assertEqual(run.out, "")
        self.assertIn("unknown name `b`", run.err)

    def test_a_formula_without_defines_is_named_by_its_path(self):
        rules = make_rules(f"label: string\nmain: {FORMULA}\ncopy = main\nothers: [{FORMULA}]")
        spec = {"fields": [A], "label": "a", "main": "a", "others": ["a * 2"]}
        self.assertEqual(self.run_spec(spec, '{"a": 4}', rules).json(), {"main": 4, "others[0]": 8})

    def test_the_formula_of_an_else_is_released(self):
        rules = 'guard g v1 { output { f: formula over { a: number } else "a + 1" } }'
        self.assertEqual(self.run_spec({"f": "a / 0"}, '{"a": 4}', rules).json(), {"f": 5})

    def test_the_result_type_is_enforced(self):
        rules = make_rules(f"f: {FORMULA} returns int")
        self.assertIn("not an int", self.run_spec({"fields": [A], "f": "a / 2"}, '{"a": 3}', rules, status=1).err)

    def test_calls_may_name_an_fn(self):
        declarations = "fn add_tax(net: number): number = net * 1.2\nset Function { add_tax }"
        rules = make_rules(f"f: {FORMULA} calls Function", declarations)
        self.assertEqual(self.run_spec({"fields": [A], "f": "add_tax(a)"}, '{"a": 10}', rules).json(), {"f": 12})

    def test_calls_cannot_name_an_fn_that_reads_given_data(self):
        declarations = "given rate: number\nfn add_tax(net: number): number = net * rate\nset Function { add_tax }"
        rules = self.write("form.guard", make_rules(f"f: {FORMULA} calls Function", declarations))
        self.assert_error(["check", rules], "reads given data")

    def test_usage_errors(self):
        self.assert_error(["eval"], "either FORMULA")
        self.assert_error(["eval", "--spec", "spec.json"], "together")

"""Formulas through `gatelang eval`, and the examples in the standard library's page."""

import json
import re
from decimal import Decimal

from harness import ROOT, CommandTest


class EvalTest(CommandTest):
    def evaluate(self, formula, *options):
        return json.loads(self.gatelang("eval", *options, "--", formula).out, parse_float=Decimal)

    def assert_rule_value(self, expression, expected):
        """Evaluates `expression` in a rule file, because a formula has no patterns."""
        rules = self.directory / "example.guard"
        test = f'test example "value" {{ answer 1 expect {expression} == {expected} }}'
        rules.write_text(f"guard example v1 {{ output int }}\n{test}\n", encoding="utf-8")
        self.gatelang("test", rules)

    def test_alternative_notation(self):
        cases = {
            "-2 ^ 2": -4,
            "2 ^ 3 ^ 2": 512,
            "=IF(1 <> 2 AND NOT 1 > 2, 'yes', 'no')": "yes",
            "Math.round(-2.5)": -3,
            "-7 % 3": -1,
            "19.99 * 3 === 59.97": True,
        }
        for formula, expected in cases.items():
            with self.subTest(formula):
                self.assertEqual(self.evaluate(formula), expected)

    def test_a_leading_minus_and_digit_is_not_an_option(self):
        self.assertEqual(self.gatelang("eval", "-2 ^ 2").out, "-4\n")

    def test_a_string_that_is_a_date_is_text_too(self):
        inputs = ("--inputs", '{"d": "2024-02-28", "n": 9007199254740993, "l": [1, 2]}', "--today", "2024-03-01")
        self.assertEqual(
            self.evaluate("[today() - d, d + 1, len(d), n + 1, sum(l)]", *inputs),
            [2, "2024-02-29", 10, 9007199254740994, 3],
        )

    def test_a_bad_formula_exits_1_and_bad_inputs_are_a_usage_error(self):
        for formula in ("1 / 0", "nothing", "1 +", "`1 + 2`", "9 ^ 9 ^ 9", "repeat('x', 1e9)"):
            with self.subTest(formula):
                self.assertEqual(self.gatelang("eval", formula, status=1).out, "")
        self.assert_error(["eval", "1", "--inputs", "[1]"], "JSON object")
        self.assert_error(["eval", "1", "--today", "soon"], "YYYY-MM-DD")

    def test_the_standard_library_page(self):
        examples = re.findall(
            r"`([^`]+)` → `([^`]+)`", (ROOT / "docs" / "standard-library.md").read_text(encoding="utf-8")
        )
        self.assertGreater(len(examples), 50)
        for formula, expected in examples:
            with self.subTest(formula):
                if re.search(r", /.*/[,)]", formula):
                    self.assert_rule_value(formula, expected)
                else:
                    self.assertEqual(self.evaluate(formula), json.loads(expected, parse_float=Decimal))

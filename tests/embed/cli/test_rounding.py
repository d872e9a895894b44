"""Rounding an approximate number returns the exact result or an error."""

import json
import math
import random
from decimal import Decimal
from fractions import Fraction

from harness import CommandTest

EXACT = {
    "floor(2999999999999999 / 3)": "999999999999999",
    "ceil(-2999999999999999 / 3)": "-999999999999999",
    "floor(2999999999999999 / 3000000000000000)": "0",
    "floor(10 / 3)": "3",
    "ceil(10 / 3)": "4",
    "trunc(-10 / 3)": "-3",
    "round(100 / 7, 2)": "14.29",
    "round(10000 / 7, -2)": "1400",
    "round(1 / 6 * 3)": "1",
    "round(1 / 3, 20)": "0.333333333333333",
    "floor(1 / 3 * 3)": "1",
    "floor((100 + 1 / 3 - 100) * 3)": "1",
    "floor(6001 / 60 % 1 * 60)": "1",
    "floor(sqrt(16))": "4",
    "floor(sqrt(2) ** 2)": "2",
    "ceil(sqrt(2.25) * 2)": "3",
    "floor(cbrt(27))": "3",
    "floor(1000 ** (1 / 3))": "10",
    "floor(hypot(3000, 4000))": "5000",
    "floor(log2(2 ** 60))": "60",
    "floor(log10(0.001))": "-3",
    "floor(exp(ln(5)))": "5",
    "floor(2 * sin(radians(30)))": "1",
    "floor(degrees(asin(0.5)))": "30",
}

EXACT_OR_ERROR = {
    "floor(1e17 / 3)": "33333333333333333",
    "round(1e15 / 3, 2)": "333333333333333.33",
    "floor(299999999999999999 / 300000000000000000)": "0",
    "ceil(1000000 + 1 / 3e12)": "1000001",
    "floor(1 - 1 / 3e16)": "0",
    "floor(1e17 / 3 - 33333333333333310)": "23",
    "ceil(1e16 + 1 / 3 - 1e16)": "1",
    "floor(sqrt(1e16 - 1))": "99999999",
    "floor(log10(999999999999999))": "14",
    "floor(log2(2 ** 53 - 1))": "52",
    "floor(cos(1e-10))": "0",
    "ceil(exp(1e-20))": "2",
    "floor(1.1 ** 400)": str(math.floor(Fraction(11, 10) ** 400)),
}


class RoundingTest(CommandTest):
    def test_ordinary_formulas_give_the_exact_result(self):
        for formula, expected in EXACT.items():
            with self.subTest(formula):
                self.assertEqual(self.gatelang("eval", formula).out.strip(), expected)

    def test_inaccurate_arguments_never_give_a_wrong_result(self):
        for formula, expected in EXACT_OR_ERROR.items():
            with self.subTest(formula):
                run = self.gatelang("eval", formula, status=None)
                if run.status == 0:
                    self.assertEqual(run.out.strip(), expected)
                else:
                    self.assertIn("not accurate enough", run.err)

    def test_compound_interest_passes_formula_validation_without_warnings(self):
        rules = self.write("rules.guard", "guard g v1 { output { f: formula over { p: number, r: number, n: int } } }")
        answer = {"f": "round(p * (1 + r / 100) ^ n, 2)"}
        self.assertEqual(self.gatelang("check", rules, "--json", stdin=answer).json()["findings"], [])

    def test_quotients_near_an_integer_agree_with_exact_fractions(self):
        generator = random.Random(1)
        rows = []
        for _ in range(2000):
            divisor = generator.randrange(1, 10 ** generator.randrange(1, 18))
            quotient = generator.randrange(-(10 ** generator.randrange(1, 18)), 10 ** generator.randrange(1, 18))
            rows.append({"a": divisor * quotient + generator.choice([-1, 0, 1]), "b": divisor})
        self.write(
            "rules.guard",
            """type Wide = int in -1e40..1e40
            guard g v1 { output [{
              a: Wide, b: Wide, low = floor(a / b) else drop, high = ceil(a / b / 7 * 7) else drop
            }] }""",
        )
        run = self.gatelang("check", "rules.guard", self.write("rows.json", rows), "--json")
        results = json.loads(run.out, parse_float=Decimal)["value"]
        self.assertEqual(len(results), len(rows))
        for row, result in zip(rows, results, strict=True):
            exact = Fraction(row["a"], row["b"])
            for key, expected in (("low", math.floor(exact)), ("high", math.ceil(exact))):
                if key in result or abs(row["a"]) < 10**12:
                    self.assertEqual(result.get(key), expected, result)

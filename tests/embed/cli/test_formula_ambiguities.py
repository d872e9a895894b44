"""Notation with two plausible readings is an error with a hint; its unambiguous neighbours still evaluate."""

from harness import CommandTest

INPUTS = '{"price": 200, "fee": 10}'

# Each hint, and the formulas that get it.
REJECTED = {
    "/ 100)": [
        "price * 15% + fee",
        "price*15%+fee",
        "price * 15 % + fee",
        "price * 15% - fee",
        "price*15%-fee",
        "price * fee% - 1",
        "15% (price + fee)",
        "15% price",
        "15% * price",
        "price * 15%",
    ],
    "separator": [
        "min(price, 1,500)",
        "min(price,1,500)",
        "min(1,500, price)",
        "min(price, 1,500.00)",
        "max(price, 1,000,000)",
        "max(price, -1,500 * fee)",
        "max(1,000)",
        "round(1,234.56)",
        "sqrt(1,500)",
        "if(price > 1,500, 1, 2)",
        "sum([1,500, 2,500])",
        "sum([1,500])",
        "price in [1,000]",
        "price * 1,500",
    ],
    "`log10(x)` or `ln(x)`": ["LOG(price)", "Log(price)", "=log(price)"],
}

ACCEPTED = {
    "price % 7": 4,
    "price%7": 4,
    "price % -7": 4,
    "15 % (fee)": 5,
    "max(fee,100)": 100,
    "max(0,100)": 100,
    "min(fee*2,100)": 20,
    "min(price, 1, 500)": 1,
    "max(fee,1,50)": 50,
    "clamp(price,1,100)": 100,
    "IF(price>1,500,0)": 500,
    "len(range(1,101))": 100,
    "sum([200,404])": 604,
    "sum([10,50,100,500])": 660,
    "LOG(100, 10)": 2,
    "LOG10(100)": 2,
    "log(1) + Math.log(1) + LN(1)": 0,
}


class FormulaAmbiguityTest(CommandTest):
    def test_ambiguous_notation_is_an_error_with_a_hint(self):
        for hint, formulas in REJECTED.items():
            for formula in formulas:
                with self.subTest(formula):
                    self.assertIn(hint, self.gatelang("eval", formula, "--inputs", INPUTS, status=1).err)

    def test_unambiguous_notation_evaluates(self):
        for formula, expected in ACCEPTED.items():
            with self.subTest(formula):
                self.assertEqual(self.gatelang("eval", formula, "--inputs", INPUTS).json(), expected)

    def test_datetime_inputs_compare_by_instant(self):
        inputs = '{"a": "2026-01-01T09:00:00-08:00", "b": "2026-01-01T10:00:00Z"}'
        self.assertIs(self.gatelang("eval", "a > b && max(a, b) == a", "--inputs", inputs).json(), True)

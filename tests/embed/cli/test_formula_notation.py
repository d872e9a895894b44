"""The notation of JavaScript, Python and spreadsheets in formulas."""

import json

from harness import CommandTest

INPUTS = {"x": 7.5, "zero": 0, "unit": "kg", "start": "09:05", "born": "2000-02-29", "due": "2000-03-10", "ns": [3, 1]}


class FormulaNotationTest(CommandTest):
    def assert_results(self, cases, inputs=INPUTS):
        for formula, expected in cases.items():
            with self.subTest(formula):
                result = self.gatelang("eval", "--today", "2001-03-01", "--inputs", json.dumps(inputs), "--", formula)
                self.assertEqual(json.loads(result.out), expected)

    def assert_errors(self, cases):
        for formula, expected in cases.items():
            with self.subTest(formula):
                result = self.gatelang("eval", "--inputs", json.dumps(INPUTS), "--", formula, status=1)
                self.assertIn(expected, result.out + result.err)

    def test_to_fixed(self):
        self.assert_results(
            {
                "x.toFixed(2)": "7.50",
                "x.toFixed()": "8",
                "(-x / 1000).toFixed(3)": "-0.008",
                "(-0.001).toFixed(1)": "0.0",
                "(1 / 3).toFixed(4)": "0.3333",
                "(1e-9).toFixed(10)": "0.0000000010",
                "(1.5e30).toFixed(1)": "15" + "0" * 29 + ".0",
                "Number((x / 7).toFixed(1))": 1.1,
            }
        )

    def test_methods_and_properties(self):
        self.assert_results(
            {
                "unit.length + ns.length": 4,
                "unit.toUpperCase().startsWith('K')": True,
                "' a '.strip().upper()": "A",
                "['g', 'kg'].includes(unit)": True,
                "start.substring(0, 2) + start.slice(-2)": "0905",
                "start.replaceAll(':', '')": "0905",
                "start.find(':') + start.indexOf(':')": 4,
                "'-'.join(ns) + ns.join('+')": "3-13+1",
                "ns.filter(n => n > 1).map(n => n * 2)": [6],
                "ns.every(n => n > 0) && !ns.some(n => n > 3)": True,
                "String(5).padStart(2, '0')": "05",
                "born.year + born.getDate()": 2029,
                "(due - born).days": 10,
            }
        )

    def test_a_field_named_length(self):
        self.assert_results({"box.length * 2": 10}, {"box": {"length": 5}})

    def test_function_names_and_constants(self):
        self.assert_results(
            {
                "[int(-x), INT(-x), parseInt('09', 10), parseFloat('1.5')]": [-7, -8, 9, 1.5],
                "=int(-x)": -8,
                "AVERAGE(1, POWER(3, 2))": 5,
                "str(x)": "7.5",
                "round(pi + PI + math.pi + math.e, 2)": 12.14,
                "years_between(born, today)": 1,
            }
        )

    def test_defaults(self):
        self.assert_results(
            {"x || 1": 7.5, "zero || 4": 4, "zero || zero || 2": 2, "unit || 'lb'": "kg", "trim(' ') || 'none'": "none"}
        )
        self.assert_results({"first(filter(ns, n => n > 5)) || 0": 0, "[x ? 1 : 2, zero ? 1 : 2]": [1, 2]})

    def test_concatenation(self):
        self.assert_results(
            {
                "x + unit": "7.5kg",
                "1 + 2 + 'a' + 1 + 2": "3a12",
                "'due ' + due": "due 2000-03-10",
                '=x + 1 & " " & unit': "8.5 kg",
                "(x > 1) & (zero > 1)": False,
            }
        )

    def test_bindings(self):
        self.assert_results(
            {
                "const r = x * 2; let s = r + 1, t = s * 2; return r + t;": 47,
                "const x = x + 1\nconst y = x\nx + y": 17,
                "const [h, m] = start.split(':').map(Number); h * 60 + m": 545,
                "return -x": -7.5,
            }
        )

    def test_conditionals(self):
        self.assert_results(
            {
                "'low' if x < 5 else 'mid' if x < 10 else 'high'": "mid",
                "if x > 5 then 1 else 2": 1,
                'IF(AND(unit = "kg", OR(x = 1, zero = 0)), 1, 2)': 1,
                "[x > 0 ? x : 'n/a', x < 0 ? x : 'n/a']": [7.5, "n/a"],
                "(x < 0 ? 'n/a' : x) + ' kg'": "7.5 kg",
                "[5 <= x < 10, 8 <= x < 10, 9 > x > 8]": [True, False, False],
                "x is not None and not x is None": True,
            }
        )

    def test_other_notation(self):
        self.assert_results(
            {
                "{'kg': 1, 'lb': 2}[unit]": 1,
                "int(start[:2]) * 60 + int(start[3:5]) + len(start[1:])": 549,
                "ns[-1]": 1,
                "':' in start and 2 not in ns": True,
                "\N{MINUS SIGN}x \N{MULTIPLICATION SIGN} 2 ÷ 3 \N{MINUS SIGN} 1": -6,
                "x ≥ 1 and x ≤ 8 and unit ≠ “lb”": True,
            }
        )

    def test_inputs_named_like_keywords(self):
        inputs = {"const": 1, "let": 2, "return": 3, "pi": 4, "today": 5, "is": 6}
        self.assert_results({"const + let": 3, "return - 1": 2, "return * pi + today + is": 23}, inputs)

    def test_notation_with_two_meanings(self):
        self.assert_errors(
            {
                "start.replace(':', '')": "write `replace(start, …)`",
                "ns.sort()": "write `sort(ns)`",
                "born.getMonth()": "`getMonth` is not supported",
                "start.substring(2, 0)": "write `slice(start, …)`",
                "unit || ' ' || start": "write `+` to join text",
                "x || 'n/a'": "must have one type",
                "unit ? 1 : 2": "a condition needs a bool",
                "x = 1": "write `==`",
                "if(x > 1, 1, 2) = 1": "write `==`",
                "x & 1": "`&` joins text",
                "1 < x > 2": "cannot be chained",
                "x // 2": "floor(a / b)",
                "const r = 2 x": "expected `;`",
                "find_all(unit, 'k')": "not allowed here",
            }
        )

    def test_millisecond_arithmetic(self):
        formulas = [
            "(new Date(due) - new Date(born)) / 86400000",
            "Date.now() - born",
            "due.getTime() / 1000",
            "(due - born) / (1000 * 60 * 60 * 24)",
            "Math.abs(due - born) / 1000 / 3600 / 24",
        ]
        self.assert_errors(dict.fromkeys(formulas, "days_between(from, to)"))

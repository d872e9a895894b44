"""The findings limit never changes an outcome, and JSON inside a string counts towards the depth limit."""

import json

from harness import CommandTest

MAX_FINDINGS = 10_000
MAX_DEPTH = 128


class CheckLimitsTest(CommandTest):
    def check_answer(self, output_type, answer):
        rules = self.write("rules.guard", f"type Row {{ n: int, rule small: n < 0 else warn }}\n{output_type}")
        return self.gatelang("check", rules, self.write("answer.json", answer), "--json", status=None).json()

    def test_omitted_warnings_are_not_repairs(self):
        result = self.check_answer("guard g v1 { output [Row] }", [{"n": 1}] * (MAX_FINDINGS + 2))
        self.assertEqual((result["outcome"], result["findings_omitted"]), ("accepted", 2))

    def test_omitted_repair_between_warnings(self):
        rows = [{"n": 1}] * (MAX_FINDINGS + 1) + [{"n": "1"}, {"n": 1}]
        self.assertEqual(self.check_answer("guard g v1 { output [Row] }", rows)["outcome"], "repaired")

    def test_depth_of_json_inside_a_string(self):
        guard = "guard g v1 { output { rows: [[[any]]] } }"
        enclosing_depth = 3
        for depth, expected_code in ((MAX_DEPTH, None), (MAX_DEPTH + 1, "depth")):
            with self.subTest(depth):
                inner_depth = depth - enclosing_depth
                result = self.check_answer(guard, {"rows": [["[" * inner_depth + "]" * inner_depth]]})
                self.assertEqual(result["code"], expected_code)

    def test_depth_of_json_inside_nested_strings(self):
        inner = json.dumps([["[" * (MAX_DEPTH - 2) + "]" * (MAX_DEPTH - 2)]])
        self.assertEqual(self.check_answer("guard g v1 { output [[[[any]]]] }", [inner])["code"], "depth")

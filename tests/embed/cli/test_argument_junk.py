"""The ToolArguments junk list, and tables under Repetition."""

import json

from harness import CommandTest, json_lines

LEAKED_MARKUP = [
    "K-12</｜DSML｜parameter>",
    'K-12</|DSML|parameter>\n<|DSML|parameter name="n" string="false">2',
    "Oslo<｜tool▁call▁end｜><｜tool▁calls▁end｜>",
    "Oslo<|tool_call_end|><|tool_calls_section_end|>",
    "Oslo\n</parameter>\n<parameter=unit>\nC",
    "if (a < b) {}\n</parameter>\n</function>\n</tool_call>",
    "north</arg_value><arg_key>state</arg_key><arg_value>unpaid",
    "Oslo<|call|>",
    "<|channel|>commentary to=functions.lookup",
    "Oslo<|eom_id|>",
    "Oslo</function>",
    "Oslo</invoke>\n</minimax:tool_call>",
    "\\u4e0a\\u6d77\\u5e97",
]
ORDINARY_ARGUMENTS = [
    *[".", ",", ":", "}", "\t", "\x1f", "\\u001f", "\\n", "..", "*.py", "{{name}}", "<string>", "```json"],
    ". venv/bin/activate && pytest",
    '  "host": "alpha",\n  "mode": "fast"',
    'STOP = ["<|im_end|>", "</tool_call>"]',
    '<parameter name="port">\n  <value>80</value>\n</parameter>',
    "    nop\n" * 40,
    "I can't help with that",
]


class JunkGates(CommandTest):
    def get_gates(self, junk_list, values):
        rules = self.write("r.guard", f"guard g v1 {{ junk {junk_list}\n output {{ value: any }} }}")
        answers = ({"content": json.dumps({"value": value})} for value in values)
        log = self.write("log.jsonl", json_lines(*answers))
        return [result.get("gate") for result in self.gatelang("replay", rules, log, "--each").json_lines()]

    def assert_gate(self, junk_list, values, expected):
        for value, gate in zip(values, self.get_gates(junk_list, values), strict=True):
            self.assertEqual(gate, expected, value)

    def test_leaked_markup_is_junk_in_values_and_keys(self):
        self.assert_gate("ToolArguments", LEAKED_MARKUP + [{text: 1} for text in LEAKED_MARKUP], "junk")

    def test_code_paths_and_delimiters_pass(self):
        self.assert_gate("ToolArguments", ORDINARY_ARGUMENTS, None)

    def test_table_rows_and_borders_are_not_repetition(self):
        cells = [
            "| Not tested ",
            "Not tested\t",
            "Not tested,",
            "Not tested   ",
            "<td>N/A</td>",
            "│ missing ",
            "n/a & ",
        ]
        self.assert_gate("Repetition", [unit * 40 for unit in [*cells, "| a | yes |\n", "+---------", "─" * 5]], None)

    def test_loops_are_repetition(self):
        self.assert_gate("Repetition", ["very, " * 40, "It is good.  " * 9, "| Not tested " * 400, "-" * 5000], "junk")

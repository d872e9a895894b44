"""`replay --group-by`."""

from harness import CommandTest, json_lines

VALID = '{"hours": 3}'
INVALID = '{"hours": 99}'


class GroupByTest(CommandTest):
    def replay(self, lines, *options):
        rules = self.write("ticket.guard", "guard ticket v1 { output { hours: int in 1..40 } }")
        return self.gatelang("replay", rules, self.write("log.jsonl", json_lines(*lines)), *options)

    def count_groups(self, lines, field, *options):
        report = self.replay(lines, "--group-by", field, "--json", *options).json()
        return {group["group"]: (group["answers"], group["ok"]) for group in report["groups"]}

    def test_each_value_of_the_field_is_a_group(self):
        lines = [
            {"content": VALID, "prompt": "short"},
            {"content": INVALID, "prompt": "short"},
            {"content": VALID, "prompt": 2},
            {"content": VALID, "prompt": False},
            {"content": INVALID, "prompt": None},
            {"content": VALID, "model": "small"},
        ]
        self.assertEqual(
            self.count_groups(lines, "prompt"), {"short": (2, 1), "2": (1, 1), "false": (1, 1), None: (2, 1)}
        )

    def test_a_path_selects_a_nested_member(self):
        lines = [{"content": VALID, "given": {"tags": [tag]}} for tag in "aab"]
        self.assertEqual(self.count_groups(lines, "given.tags.0"), {"a": (2, 2), "b": (1, 1)})

    def test_a_group_has_its_own_cost(self):
        lines = [{"content": content, "cost": 0.25, "prompt": "a"} for content in (VALID, INVALID)]
        report = self.replay([*lines, {"content": VALID, "cost": 4}], "--group-by", "prompt", "--json").json()
        self.assertEqual([group["cost_per_usable"] for group in report["groups"]], ["0.5", "4"])

    def test_groups_past_the_limit_are_counted_together_for_any_thread_count(self):
        lines = [{"content": VALID, "id": index % 150, "padding": "x" * 1000} for index in range(1500)]
        groups = self.count_groups(lines, "id", "--jobs", 1)
        self.assertEqual((len(groups), groups["other"]), (101, (500, 500)))
        self.assertEqual(self.count_groups(lines[::-1], "id", "--jobs", 4), groups)

    def test_labels_stay_text_in_the_terminal_and_the_page(self):
        lines = [{"content": VALID, "prompt": "<script>\x1b[31m"}]
        run = self.replay(lines, "--group-by", "prompt", "--html", "report.html")
        self.assertIn("<script>", run.out)
        self.assertNotIn("\x1b", run.out)
        self.assertIn("&lt;script&gt;", self.read("report.html"))
        self.assertNotIn("<script", self.read("report.html"))

    def test_the_report_says_if_no_line_has_the_field(self):
        self.assertIn('no line has a value at "promt"', self.replay([{"content": VALID}], "--group-by", "promt").out)

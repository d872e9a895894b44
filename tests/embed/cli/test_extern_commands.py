"""Commands on a rule file with an `extern fn`."""

from harness import CommandTest, json_lines

RULES = """extern fn in_stock(item: string): bool
guard pick v1 { output { item: string, rule stocked: in_stock(item) } }
"""
STUBBED_TEST = (
    'test "stubbed" { stub in_stock(item) = item == "lamp" answer { item: "rug" } expect code == "stocked" }\n'
)


class ExternFunctionTest(CommandTest):
    def test_a_command_that_must_call_it_exits_2_and_names_it(self):
        rules = self.write("pick.guard", RULES)
        self.assert_error(["check", rules], "`in_stock`", stdin={"item": "rug"})
        log = self.write("log.jsonl", json_lines({"content": '{"item": "rug"}'}))
        self.assert_error(["replay", rules, log, "--jobs", 2], "`in_stock`")
        self.assert_error(["bench", rules, log], "`in_stock`")

    def test_a_command_that_does_not_call_it_works(self):
        rules = self.write("pick.guard", RULES)
        self.assertEqual(self.gatelang("check", rules, "--json", stdin={}, status=1).json()["gate"], "schema")
        for arguments in (["export", rules], ["diff", rules, rules], ["dump", rules]):
            self.gatelang(*arguments)

    def test_a_stub_also_serves_coverage(self):
        self.gatelang("test", self.write("pick.guard", RULES + STUBBED_TEST), "--require-coverage")

    def test_a_test_without_a_stub_exits_2_and_other_files_still_run(self):
        self.write("a.guard", RULES + 'test "no stub" { answer { item: "rug" } expect ok }')
        self.write("b.guard", RULES + STUBBED_TEST)
        run = self.gatelang("test", status=2)
        self.assertIn("`in_stock`", run.out + run.err)
        self.assertIn("ok   pick: stubbed", run.out)

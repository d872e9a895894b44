"""Functions and spreads, as the commands load and run them."""

from harness import CommandTest, json_lines

EXTERN_RULES = """extern fn in_stock(item: string): bool

guard order v1 { output { item: string, rule stocked: in_stock(item) } }
"""


class ExternFunctionTest(CommandTest):
    def write_test(self, stub):
        return self.write("rules.guard", EXTERN_RULES + f'test "t" {{ {stub} answer {{ item: "tea" }} expect ok }}')

    def test_a_call_with_no_stub_exits_2_and_names_the_function(self):
        rules = self.write_test("")
        answer = self.write("answer.json", {"item": "tea"})
        log = self.write("log.jsonl", json_lines({"content": '{"item": "tea"}'}))
        for arguments in (["check", rules, answer], ["test", rules], ["replay", rules, log]):
            with self.subTest(command=arguments[0]):
                self.assertIn("`in_stock`", self.gatelang(*arguments, status=2).err)

    def test_coverage_uses_the_stubs(self):
        run = self.gatelang("test", self.write_test("stub in_stock(x) = true"))
        self.assertIn("reached 0 of 1 rules", run.out)

    def test_a_stub_that_cannot_run_fails_its_test(self):
        for body, phrase in (("in_stock(x)", "a stub cannot call"), ("1 / (len(x) - 3) > 0", "`in_stock` failed")):
            with self.subTest(body=body):
                run = self.gatelang("test", self.write_test(f"stub in_stock(x) = {body}"), status=1)
                self.assertIn(phrase, run.out)


class ExpansionTest(CommandTest):
    def test_nested_calls_compile_without_expansion_and_stop_at_the_step_limit(self):
        functions = [f"fn f{n}(x: int): int = f{n - 1}(x) + f{n - 1}(x)" for n in range(1, 60)]
        lines = ["fn f0(x: int): int = x", *functions, "guard g v1 { output int where f59(it) == 0 }"]
        run = self.gatelang("check", self.write("rules.guard", "\n".join(lines)), "-", "--json", stdin="0", status=1)
        self.assertEqual(run.json()["code"], "steps")

    def test_spreads_that_double_at_each_level_are_rejected(self):
        types = [f"type T{n} {{ ...T{n - 1}, ...T{n - 1} }}" for n in range(1, 60)]
        rules = self.write("rules.guard", "\n".join(["type T0 { a: int }", *types]))
        self.assert_error(["dump", rules], "the field `a` is declared twice")

"""A short rule file cannot make the compiler use unbounded memory, and many errors are still reported."""

from harness import CommandTest

# The first constant, and the expression that doubles the previous one.
DOUBLINGS = [
    ('"ab"', "{0} + {0}"),
    ('"ab"', '"${{{0}}}${{{0}}}"'),
    ("[1]", "{0} + {0}"),
    ("[1]", "[{0}, {0}]"),
    ("1", "{{ left: {0}, right: {0} }}"),
    ("[1]", "map([1, 2], n => {0})"),
]


def make_constants(first, doubling, count):
    lines = [f"const c{index} = {doubling.format(f'c{index - 1}')}" for index in range(1, count + 1)]
    return "\n".join([f"const c0 = {first}", *lines, f"guard g v1 {{ output {{ n: int, big = c{count} }} }}"])


class CompileGrowthTest(CommandTest):
    def test_forty_doubling_constants_are_one_error(self):
        for first, doubling in DOUBLINGS:
            with self.subTest(doubling):
                rules = self.write("rules.guard", make_constants(first, doubling, 40))
                run = self.gatelang("check", rules, stdin={"n": 1}, status=2)
                self.assertIn("memory", run.err)
                self.assertEqual(run.err.count("error:"), 1)

    def test_ten_doubling_constants_compile(self):
        for first, doubling in DOUBLINGS:
            with self.subTest(doubling):
                self.gatelang("check", self.write("rules.guard", make_constants(first, doubling, 10)), stdin={"n": 1})

    def test_the_first_of_many_unknown_types_has_a_suggestion(self):
        rules = "".join(f"type Name{index} {{ field: Nmae{index} }}\n" for index in range(4000))
        self.assert_error(["check", self.write("rules.guard", rules)], "did you mean `Name0`?")

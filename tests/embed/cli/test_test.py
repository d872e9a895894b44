"""`gatelang test`: what runs, what a failure shows, and what counts as reached."""

from xml.etree import ElementTree

from harness import CommandTest

ORDER = """guard order v1 {
  output { quantity: int, total: int, rule doubles: total == quantity * 2 }
}
test "sound" { answer { quantity: 1, total: 2 } expect ok }
test "unsound" { answer { quantity: 1, total: 3 } expect code == "doubles" }
"""
FAILING = """guard g v1 { output { n: int } }
test "quoted" {
  answer `{"n": "4"}`
  expect value.n == 5
}
"""
ROWS = "given rows: [{ id: string }]\n"

# A guard's body, the answers of its tests, and the expected unreached points. `~` marks a point that fired and was
# discarded.
COVERAGE = [
    ("output { a: int else 1, b: int else 2 }", ["{ a: 0 }"], ["else 1"]),
    ("output { a: int in 0..5 else clamp, b: int in 0..6 else clamp else 3 }", ["{ a: 0, b: 9 }"], ["else clamp", "else 3"]),
    ("output { a: int in 0..5 else clamp else 3 }", ["{ a: null }"], ["else clamp"]),
    ("output { a: [int in 0..5 else clamp], b: int in 0..5 else clamp }", ["{ a: [9], b: 1 }"], ["else clamp"]),
    ("output { a: [int else drop] else [] }", ['{ a: ["x"] }'], ["else []"]),
    ("output { a: [int else drop] else [] }", ["{ a: 1 }"], ["else drop"]),
    ("output { a: [int else drop] size 1.. else [1] }", ['{ a: ["x"] }'], ["~else drop"]),
    ("output { a: [int else drop] unique }", ["{ a: [1, 1] }"], ["else drop"]),
    ("output { a: [int else drop] unique }", ["{ a: [1, null] }"], []),
    ('output { ["x" | "y"]: int else drop }', ["{ x: null }"], []),
    ("output [{ a: int else 1, b: int } else drop]", ["[{}]"], ["~else 1"]),
    ("output [{ a: int else 1, b: int } else drop]", ["[{}]", "[{ b: 1 }]"], []),
    ("output [{ a: int, rule low: a < 5 else a = 4, rule even: a != 4 } else drop]", ["[{ a: 9 }]"], ["~rule low"]),
    ("output { a: int, b: int in 0..5 else a else 0 }", ["{ a: 2 }"], ["else 0"]),
    ("output { a: int, b: int in 0..5 else a else 0 }", ["{ a: 9 }"], ["else a"]),
    ("output { a: int, b: { c: int, d: int else 7 } else { c: a } }", ["{ a: 1 }"], ["else 7"]),
    ("output { a: int, b = 1 / a else 0 }", ["{ a: 0 }"], []),
    ('output { k: "a", n: int else 1 } | { k: "b", n: int else 2 }', ['{ k: "b" }'], ["else 1"]),
    ("output { a: int, rule low: a < 5, rule high: a > 0, rule odd: a != 2 else warn }", ["{ a: 2 }", "{ a: 0 }"], ["rule low"]),
    ("output { a: int } on failure degrade { a: 0 }", ["{ a: 1 }"], ["on failure degrade"]),
    ("output { a: int, b: int else 1 } on failure degrade { a: 0 }", ['"no JSON"'], ["else 1"]),
    ("output [{ id: string, n: int else 1 }] one per rows by id fill {}", ["[]"], ["else 1"]),
    ("output [{ id: string, n: int else 1 }] one per rows by id fill {}", ['[{ id: "a" }]'], ["fill {}"]),
]  # fmt: skip


class Running(CommandTest):
    def test_searches_directories_and_runs_each_file_once(self):
        for name in ["rules/a.guard", "rules/deep/b.guard"]:
            self.write(name, ORDER)
        for name in ["rules/.hidden/c.guard", "rules/node_modules/d.guard", "rules/notes.txt"]:
            self.write(name, "not rules")
        for arguments in [[], ["rules", "./rules/a.guard"]]:
            report = self.gatelang("test", "--json", *arguments).json()
            self.assertEqual([file["file"] for file in report["files"]], ["rules/a.guard", "rules/deep/b.guard"])
            self.assertEqual((report["passed"], report["failed"]), (4, 0))

    def test_a_failure_shows_its_line_the_values_and_the_findings(self):
        out = self.gatelang("test", self.write("g.guard", FAILING), status=1).out
        for expected in [
            "g.guard:4:10",
            "4 |   expect value.n == 5",
            "value.n is 4, but must be 5",
            "coerced $.n",
            '{"n":4}',
        ]:
            self.assertIn(expected, out)
        test = self.gatelang("test", "--json", status=1).json()["files"][0]["tests"][0]
        self.assertEqual(
            (test["passed"], test["failures"][0]["line"], test["result"]["outcome"]), (False, 4, "repaired")
        )

    def test_junk_examples_are_tests(self):
        self.write("j.guard", 'junk Mine { shout: /!!/ catches "hi!" spares "hi!!" }')
        out = self.gatelang("test", status=1).out
        self.assertIn("should catch this", out)
        self.assertIn("should spare this", out)

    def test_bad_given_data_fails_only_its_own_test(self):
        tests = 'test "a" { answer `"x"` expect ok } test "b" { given { rows: [{ id: "x" }] } answer `"x"` expect ok }'
        self.write("g.guard", ROWS + "guard g v1 { output ref rows by id }" + tests)
        self.assertIn("1 passed, 1 failed", self.gatelang("test", status=1).out)

    def test_a_broken_file_is_an_error_and_the_others_still_run(self):
        run = self.gatelang(
            "test",
            self.write("a.guard", "guard g v1 { output nope }"),
            "gone.guard",
            self.write("b.guard", ORDER),
            status=2,
        )
        self.assertIn("a.guard:1:21", run.err)
        self.assertIn("gone.guard", run.err)
        self.assertIn("2 passed, 0 failed, 2 files did not load", run.out)

    def test_filter(self):
        report = self.gatelang("test", self.write("a.guard", ORDER), "--filter", "unsound", "--json").json()
        self.assertEqual([test["name"] for test in report["files"][0]["tests"]], ["order: unsound"])
        self.assertIsNone(report["coverage"])

    def test_a_run_with_no_tests_is_an_error(self):
        self.assert_error(["test"], "no .guard file")
        self.assert_error(["test", self.write("a.guard", "guard g v1 { output int }")], "no test in `a.guard`")
        self.assert_error(["test", self.write("b.guard", ORDER), "--filter", "zzz"], "`zzz`")
        self.assert_error(["test", "b.guard", "--filter", "sound", "--require-coverage"], "--filter")

    def test_the_report_never_replaces_a_rule_file(self):
        self.assert_error(["test", "--junit", self.write("a.guard", ORDER)], "rule file")
        self.assertEqual(self.read("a.guard"), ORDER)

    def test_junit_is_well_formed_for_any_text(self):
        special_text = r"<&\"]]> \u0000\u001b\uffff\n é"
        self.write(
            "a<&.guard",
            f'guard g v1 {{ output text }} test "{special_text}" {{ answer "{special_text}" expect value == "" }}',
        )
        self.write("b.guard", b"guard \xff")
        self.write("c.guard", ORDER)
        self.assertNotIn("\x1b", self.gatelang("test", "--junit", "out.xml", status=2).out)
        suites = ElementTree.parse(self.directory / "out.xml").getroot()
        self.assertEqual([suites.get(key) for key in ["tests", "failures", "errors"]], ["4", "1", "1"])
        self.assertEqual([len(suites.findall(f".//{tag}")) for tag in ["testcase", "failure", "error"]], [4, 1, 1])
        self.assertIn('<&"]]>', suites[0][0].get("name"))


class Coverage(CommandTest):
    def find_unreached(self, *paths):
        points = self.gatelang("test", "--json", *paths).json()["coverage"]["unreached"]
        return ["~" * point["discarded"] + point["name"] for point in points]

    def test_a_point_is_reached_only_if_it_affects_a_result(self):
        for body, answers, expected in COVERAGE:
            with self.subTest(body, answers=answers):
                tests = "".join(
                    f'test "t" {{ given {{ rows: [{{ id: "a" }}] }} answer {answer} expect true }}\n'
                    for answer in answers
                )
                self.assertEqual(
                    self.find_unreached(self.write("g.guard", f"{ROWS}guard g v1 {{ {body} }}\n{tests}")), expected
                )

    def test_rules_of_one_name_on_one_line_are_distinguished(self):
        rules = "guard g v1 { output { a: { n: int, rule r: n > 0 }, b: { n: int, rule r: n > 0 } } }"
        self.write("g.guard", rules + 'test "t" { answer { a: { n: 1 }, b: { n: 0 } } expect !ok }')
        (point,) = self.gatelang("test", "--json").json()["coverage"]["unreached"]
        self.assertEqual(point["column"], rules.index("r: n") + 1)

    def test_a_pattern_is_reached_by_its_catches_or_by_an_answer(self):
        patterns = 'junk J { a: /a/ catches "a" b: /b/ c: /c/ spares "x" }'
        self.write("g.guard", patterns + 'guard g v1 { junk J output text } test "t" { answer "b" expect code == "b" }')
        self.assertEqual(self.find_unreached(), ["junk J.c"])

    def test_tests_in_another_file_count(self):
        self.write("g.guard", 'junk J { a: /a/ } guard g v1 { junk J output { s: string else "-", n: int else 0 } }')
        self.write("tests/t.guard", 'import "../g.guard" test "t" { answer { s: "a", n: 1 } expect value.s == "-" }')
        self.assertEqual(self.find_unreached(), ["else 0"])

    def test_require_coverage(self):
        self.gatelang("test", self.write("a.guard", ORDER), "--require-coverage")
        self.write("b.guard", ORDER.replace("total: 3 } expect code ==", "total: 2 } expect code !="))
        self.assertIn("rule doubles", self.gatelang("test", "b.guard").out)
        self.assertIn("coverage", self.gatelang("test", "b.guard", "--require-coverage", status=1).err)

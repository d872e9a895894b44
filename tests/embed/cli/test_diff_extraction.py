"""`gatelang diff` on functions, `let`, spreads, conversions, escalation, quotes, free text and SQL."""

from harness import CommandTest

MODEL, CONSUMER, BOTH, NOBODY = ["model"], ["consumer"], ["model", "consumer"], []
DECLARATIONS = """
given one: string
given two: string
given urls: [string]
given rows: [{ id: int, n: int }]
junk Mine { x: /a/ }
junk Edited { x: /b/ }
junk Renamed { y: /a/ }
junk Checked { x: /a/ checksum luhn }
junk More { z: /c/ }
type Base { id: int, let twice = id * 2, rule small: twice < 9 }
"""
RULE = "a: int, rule r: a > 0"
FORM = "inputs: [{ id: string }], outputs: [{ id: string, f: formula over inputs by id %s }]"

# The members of the output before and after; the kind of change; which sides it breaks; and which the reverse does.
FIELD_CHANGES = [
    ("a: string", "a: quote from one", "quote", MODEL, CONSUMER),
    ("a: quote from one", "a: quote from two", "quote", BOTH, BOTH),
    ("a: string", "a: sql over one", "sql", MODEL, CONSUMER),
    ("a: sql over one", "a: sql over two", "sql", BOTH, BOTH),
    ("a: date", "a: quote from one", "type", BOTH, BOTH),
    ('a: "x" | "y"', "a: string links in urls", "type", BOTH, BOTH),
    ("a: string", "a: string without Mine", "without", MODEL, CONSUMER),
    ("a: string without Mine", "a: string without Mine + More", "without", MODEL, CONSUMER),
    ("a: string without Mine", "a: string without Edited", "without", BOTH, BOTH),
    ("a: string without Mine", "a: string without Checked", "without", BOTH, BOTH),
    ("a: string without Mine", "a: string without Renamed", "without", CONSUMER, CONSUMER),
    ("a: string", "a: string links in urls", "links", MODEL, CONSUMER),
    ("a: string links in urls", "a: string links in [one]", "links", BOTH, BOTH),
    ("a: string", "a: string cites rows by id", "cites", MODEL, CONSUMER),
    ("a: string cites rows by id", "a: string cites rows by n", "cites", BOTH, BOTH),
    ("a: string without Mine", "a: string without Mine else redact", "fallback", CONSUMER, MODEL),
    ('a: string without Mine else "-"', "a: string without Mine else redact", "fallback", BOTH, BOTH),
    ("a: number", "a: number else parse_number(it)", "fallback", CONSUMER, MODEL),
    ("a: number else 0", "a: number else parse_number(it)", "fallback", BOTH, CONSUMER),
    ("a: int", "a: int, b: number else parse_number(it)", "field", MODEL, CONSUMER),
    ("a: int where it > 0", 'a: int where it > 0 message "low"', "condition", NOBODY, NOBODY),
    ("a: int", "a: int, let b = a * 2", "let", NOBODY, NOBODY),
    ("a: int", "a: int, let b = 2 / a", "let", MODEL, NOBODY),
    ("a: int, let b = a + 1, rule r: b > 0", "a: int, let b = a - 1, rule r: b > 0", "let", BOTH, BOTH),
    ("a: int, let b = a", "a: int, b = a", "field", NOBODY, CONSUMER),
    (RULE, RULE + " else escalate", "rule", CONSUMER, BOTH),
    (RULE + " else warn", RULE + " else escalate", "rule", BOTH, CONSUMER),
    ("a: int, rule r: a in [1]", "a: int, rule r: a not in [1]", "rule", BOTH, BOTH),
    ("a: any, rule r: a is number", "a: any, rule r: a is string", "rule", BOTH, BOTH),
    ("a: string, b = find_all(a, /x/)", "a: string, b = find_all(a, /y/)", "computed", BOTH, BOTH),
    (FORM % "", FORM % "defines id", "formula", BOTH, BOTH),
]
EQUIVALENTS = [
    ("a: int, ...Base", "a: int, id: int, let twice = id * 2, rule small: twice < 9"),
    ("a: quote from one as span, b = span.start", "a: quote from one as match, b = match.start"),
    ("a: string without Mine + More links in urls", "a: string links in urls without More + Mine"),
    ("a: (quote from one) | (quote from two) | null", "a: null | (quote from two) | (quote from one)"),
]


class DiffExtraction(CommandTest):
    def list_changes(self, old, new):
        """Each version is a pair of the output's members and additional declarations."""
        files = [
            self.write(name, f"{DECLARATIONS}{declarations}\nguard g v1 {{ output {{ {members} }} }}")
            for name, (members, declarations) in [("old.guard", old), ("new.guard", new)]
        ]
        run = self.gatelang("diff", *files, "--json", status=None)
        self.assertEqual(run.err, "")
        return [(change["kind"], change["breaks"]) for change in run.json()["guards"][0]["changes"]]

    def test_each_change_in_both_directions(self):
        for old, new, kind, forward, backward in FIELD_CHANGES:
            for before, after, breaks in (old, new, forward), (new, old, backward):
                with self.subTest(before=before, after=after):
                    changes = self.list_changes((before, ""), (after, ""))
                    self.assertEqual([change for change in changes if change[0] != "given"], [(kind, breaks)])

    def test_equivalent_spellings_have_no_changes(self):
        for old, new in EQUIVALENTS:
            with self.subTest(old):
                self.assertEqual(self.list_changes((old, ""), (new, "")), [])

    def test_a_source_is_given_data_that_the_host_must_pass(self):
        for type_text in "quote from one", "sql over one", "string links in urls", "string cites rows by id":
            with self.subTest(type_text):
                self.assertIn(("given", CONSUMER), self.list_changes(("a: string", ""), (f"a: {type_text}", "")))

    def test_a_function_is_compared_by_its_body(self):
        members = "a: int, rule r: outer(a) > 0"
        functions = "fn inner(n: int): int = n + 1  fn outer(n: int): int = inner(n) * 2  fn idle(): int = 7"
        for edited, expected in [
            (functions.replace("n + 1", "n + 2"), [("function", BOTH)]),
            (functions.replace("inner(n: int): int = n", "inner(m: int): int = m"), []),
            (functions.replace("7", "8"), []),
        ]:
            with self.subTest(edited):
                self.assertEqual(self.list_changes((members, functions), (members, edited)), expected)

    def test_the_host_must_provide_a_new_extern_function(self):
        members = "a: int, rule r: check(a)"
        declared, external = (members, "fn check(n: int): bool = n > 0"), (members, "extern fn check(n: int): bool")
        self.assertEqual(self.list_changes(declared, external), [("function", BOTH)])
        warning = (members + " else warn", external[1])
        self.assertEqual(self.list_changes(("a: int", ""), warning), [("rule", NOBODY), ("function", CONSUMER)])

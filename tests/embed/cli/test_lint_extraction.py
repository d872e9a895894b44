"""`gatelang lint` and `lint --explain` on functions, `let`, conversions, escalation, quotes, free text and SQL."""

from harness import CommandTest

HOST = """
given document: string  # allow(unused)
given rows: [{ id: int }]  # allow(unused)
given urls: [string]  # allow(unused)
junk Codes { code: /X\\d+/ spares "X" }  # allow(unused)
"""
GIVEN = {"document": "It was paid.", "rows": [{"id": 1}], "urls": ["https://example.com/a"]}

# Declarations, the members of an output, and the checks that report them.
CASES = [
    ("", "quote: quote from document, excerpts: [quote from document], passage?: (quote from document) | null", []),
    ("", "quote: quote from document as span, start = span.start", []),
    ("", "quote: quote from document as span", ["unused"]),
    ("", "invoice_id: quote from document, price: quote from document", []),
    ("", "link: string links in urls, citations: string cites rows by id", []),
    ("", "quote: string without Codes, user_id: string links in urls", ["free_quote", "free_id"]),
    ("", "quote: string, let found = contains(document, quote), rule real: found", []),
    ("", "lines: [int], total: int, let line_sum = sum(lines), rule adds_up: total == line_sum", []),
    ("type Base { quote: string }", "...Base, rule real: contains(document, quote)", []),
    ("extern fn exists(id: string): bool", "user_id: string, rule known: exists(user_id)", []),
    ("extern fn exists(id: string): bool  fn is_known(id: string): bool = exists(id)",
     "user_id: string, rule known: is_known(user_id)", []),
    ("fn twice(n: int): int = n * 2  extern fn exists(id: string): bool", "n: int", ["unused", "unused"]),
    ("", "n: int, let twice = n * 2", ["unused"]),
    ("type Base { n: int, let twice = n * 2 }", "...Base, rule small: twice < 9", []),
    ("type Base { status: string }", "a: Base, b: { ...Base }", ["free_enum"]),
    ("", "n?: int, paid: bool, rule low: paid implies n < 9", []),
    ("", "n: int | null, rule low: n is int && n < 9", []),
    ("", "n?: int, rule low: n < 9 else escalate", ["maybe_absent"]),
    ("fn get_count(n: int | null): int = n ?? 0", "n: int | null, rule low: get_count(n) < 9", []),
    ("", "p: number in 0..1 else clamp, q: [number in 0.0..1.0 | null else clamp]", ["clamped_percentage"] * 2),
    ("", "p: number in 0..1 else it / 100, q: number in 0..5 else clamp, r: number in 0..1 else 0", []),
]  # fmt: skip

# An output, an answer, the path and cause of its failure case, and the action of that case's first step.
FAILURES = [
    ("{ a: quote from document }", {"a": "it WAS paid"}, "$.a", "inexact_quote", "coerced"),
    ("{ a?: quote from document else drop }", {"a": "unpaid"}, "$.a", "not_in_source", "dropped"),
    ("{ a: number else parse_number(it) }", {"a": "$1,200.50"}, "$.a", "other", "converted"),
    ("{ a: number else parse_number(it) else 0 }", {}, "$.a", "missing", "defaulted"),
    ("{ a: string without Codes else redact }", {"a": "Use X12"}, "$.a", "forbidden_text", "redacted"),
    ('{ a: string without Codes else "-" }', {"a": "Use X12"}, "$.a", "forbidden_text", "defaulted"),
    ("{ a: string links in urls else redact }", {"a": "[b](https://example.com/b)"}, "$.a", "unknown_link", "redacted"),
    ("{ a: string cites rows by id else redact }", {"a": "Yes [2]."}, "$.a", "unknown_citation", "redacted"),
    ('{ a: sql over "CREATE TABLE t(n)" else "SELECT 1" }', {"a": "DELETE FROM t"}, "$.a", "bad_query", "defaulted"),
    ("{ a: int, rule low: a < 9 else escalate }", {"a": 9}, "$", "rule low", "escalated"),
    ("{ a: int, let ratio = 1 / a }", {"a": 0}, "$", "let ratio", "rejected"),
]  # fmt: skip


class LintExtraction(CommandTest):
    def list_findings(self, declarations, members):
        rules = self.write("g.guard", f"{HOST}{declarations}\nguard g v1 {{ output {{ {members} }} }}")
        report = self.gatelang("lint", rules, "--json", status=None).json()
        self.assertEqual(report["errors"], [])
        return [finding for finding in report["findings"] if finding["check"] not in {"needless_allow", "no_posture"}]

    def test_checks(self):
        for declarations, members, expected in CASES:
            with self.subTest(members):
                self.assertEqual([finding["check"] for finding in self.list_findings(declarations, members)], expected)

    def test_free_quote_suggests_quote_from(self):
        (finding,) = self.list_findings("", "quote: string")
        self.assertIn("`quote from ", finding["hint"])

    def test_each_failure_case_matches_the_evaluator(self):
        self.write("given.json", GIVEN)
        for output, answer, path, cause, action in FAILURES:
            with self.subTest(output):
                self.write("g.guard", f"{HOST}guard g v1 {{ output {output} }}")
                fields = self.gatelang("lint", "g.guard", "--explain", "--json").json()["guards"][0]["fields"]
                cases = {(field["path"], case["cause"]): case for field in fields for case in field["cases"]}
                self.assertEqual(cases[path, cause]["steps"][0]["action"], action)
                self.assertNotIn("$.ratio", [field["path"] for field in fields])
                arguments = "check", "g.guard", "--given", "given.json", "--json"
                result = self.gatelang(*arguments, stdin=answer, status=None).json()
                self.assertEqual(result["findings"][-1]["action"] if result["ok"] else result["outcome"], action)

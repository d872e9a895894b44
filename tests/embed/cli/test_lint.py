"""`gatelang lint`: positive and negative cases for each check, and `# allow(…)` suppressions."""

from harness import ROOT, CommandTest

HOST = "given docs: [{ doc_id: string, text: string, url: string, price: number }]\n"
ROW = "doc_id: ref docs by doc_id"

# The fields of an output, and the checks that report them.
FIELDS = [
    ("user_id: string", ["free_id"]),
    ("relatedIDs?: [string | null]", ["free_id"]),
    ("doc_id: uuid", ["free_id"]),
    ("order_id: string matches /^o\\d+$/, run_id: uuid, valid: string, id_style: string", []),
    ("steps: [{ id: string }] unique by id", []),
    (ROW, []),
    ("rows: [{ doc_id: string }] one per docs by doc_id", []),
    ("doc_id: string, rule known: any(docs, d => d.doc_id == doc_id)", []),
    ("doc_id: string, rule known: any(docs, d => d.doc_id == doc_id) else warn", ["free_id"]),
    ("quote: string size 1..200", ["free_quote"]),
    (ROW + " as doc, quote: string, rule verbatim: contains(doc.text, quote)", []),
    (ROW + " as doc, source = doc.text, quote: string, rule verbatim: contains(source, quote)", []),
    ("cites: [{ quote: string }], rule real: all(cites, c => any(docs, d => contains(d.text, c.quote)))", []),
    ("sourceUrl: string", ["free_url"]),
    ("url: url", ["free_url"]),
    ("homepage_url: url", []),
    (ROW + " as doc, url = doc.url, copy = doc", []),
    ("unit_price: string", ["free_price"]),
    ("price: number", ["free_price"]),
    ("offer_price: number, amount: string", []),
    ("status: string, risk_level: string | blank", ["free_enum", "free_enum"]),
    ('status: "a" | "b", label: string, risks: [string], state: string', []),
    ('status: string, rule known: status in ["a", "b"]', []),
    ("quantity: int, unit_cents: int, total_cents: int", ["model_total"]),
    ("lines: [{ cents: int }], total: int, rule positive: total > 0", ["model_total"]),
    ("lines: [int], total: int, rule adds_up: total == sum(lines)", []),
    ("lines: [int], total = sum(lines)", []),
    ("steps: [string], total_minutes: int", []),
    ("verdicts: [{ %s, fine: bool }]" % ROW, ["missing_rows"]),
    ("verdicts: [{ %s, fine: bool }] one per docs by doc_id" % ROW, []),
    ("verdicts: [{ %s, fine: bool }] size ..3" % ROW, []),
    ("citations: [{ %s, why: string }], chosen: [ref docs by doc_id], rows: [{ %s }]" % (ROW, ROW), []),
    ("n?: int, rule low: n < 9", ["maybe_absent"]),
    ("n: int | null, twice = n * 2, rule low: n < 9", ["maybe_absent"]),
    ("l: [{ n?: int }], rule low: all(l, e => e.n < 9)", ["maybe_absent"]),
    ("n?: int, rule low: n == null || n < 9", []),
    ("n?: int, rule there: present(n), rule low: n < 9", []),
    ("n?: int, paid: bool, rule low: !paid || n < 9, same = n, next = (n ?? 0) + 1", []),
    ("n: int else 0", ["no_posture"]),
    ("n: int, rule low: n < 9 else n = 9", ["no_posture"]),
    (ROW + " as doc", ["unused"]),
]  # fmt: skip

TYPED_FIELDS = 'n: int in 1..9, m: int in 9..20, o?: int in 1..9, s: string, b: string | blank, k: "a" | "b", l: [{ v: int in 0.. }], c = n * 2'
TAUTOLOGIES = ["true", "1 < 2", "n > 0", "n <= m", "n >= 1 && n != 10", "n == n", "c == n * 2", "!blank(s)", 's != ""', "len(l) >= 0",
        "present(n)", 'k in ["b", "a"]', 'k != "a" || k != "b"', "m > 10 || n > 0", "!(n > 9)", "all(l, e => e.v >= 0)"]  # fmt: skip
FALSIFIABLE = ["n > 1", "n < m", "n != 9", "o > 0", "o > 0 || true", "n > 0 && m > 9", "c == n * 3", "!blank(b)", "len(l) > 0",
        "present(o)", 'k in ["a"]', 'k != "a" && s != "b"', "1 / (n - 1) > 0 || true", "all(l, e => e.v > 0)"]  # fmt: skip

GUARD = "guard g v1 { output { n: int } }\n"
FILES = [
    ("guard g v1 { output { n: int else 0 } on failure degrade { n: 0 } }", []),
    ("given who: { user_id: string, status: string } guard g v1 { output { me = who } }", []),
    (HOST + "guard g v1 { output [{ %s, fine: bool }] }" % ROW, ["missing_rows"]),
    ('junk J { a: /a/ catches "a" }', ["no_spares"]),
    ('junk J { a: /a/ spares "b" } set S { a } type T { user_id: string }', []),
    ('set S { a } const C = 1 given d: int junk J { a: /a/ spares "b" }' + GUARD, ["unused"] * 4),
    ("type Tree { children: [Tree] }" + GUARD, ["unused"]),
    ('junk default { a: /a/ spares "b" }' + GUARD, []),
    ("set F { abs } guard g v1 { output { f: formula over { a: number } calls F } }", []),
    ("guard g v1 { output { status: string } } # allow(free_enum)", []),
    ("# allow(free_enum, free_id) the vendor's own\n# words\nguard g v1 { output { status: string, id: string } }", []),
    ("\ufeff# allow(unused)\r\nset S { a }\r\n" + GUARD, []),
    ("set S { a } # allow(unused)\nset T { a }\n" + GUARD, ["unused"]),
    ('const C = "# allow(unused)"\n' + GUARD, ["unused"]),
    ("const C = `\n# allow(nothing)\n` # allow(unused)\n" + GUARD, ["unused", "needless_allow"]),
    ("# allow(free_enum)\n" + GUARD + "# allow(unused)", ["needless_allow"] * 2),
    ("# allow(free_enums)\n# allow()\n# allow(unused\n# allow(needless_allow)\n" + GUARD, ["bad_allow"] * 4),
    ("# allow me to explain\n" + GUARD, []),
    ("type T { status: string } # allow(free_enum)", []),
]  # fmt: skip


class Lint(CommandTest):
    def run_checks(self, rules):
        run = self.gatelang("lint", self.write("g.guard", rules), "--json", status=None)
        checks = [finding["check"] for finding in run.json()["findings"]]
        self.assertEqual(run.status, 1 if checks else 0, run.err)
        return checks

    def test_fields(self):
        for fields, expected in FIELDS:
            with self.subTest(fields):
                uses_host = "guard other v1 { output ref docs by doc_id }"
                self.assertEqual(self.run_checks(f"{HOST}guard g v1 {{ output {{ {fields} }} }} {uses_host}"), expected)

    def test_rules_that_never_fail(self):
        for condition in TAUTOLOGIES + FALSIFIABLE:
            with self.subTest(condition):
                checks = self.run_checks(f"guard g v1 {{ output {{ {TYPED_FIELDS}, rule r: {condition} }} }}")
                self.assertEqual(checks.count("idle_rule"), condition in TAUTOLOGIES)

    def test_declarations_and_suppressions(self):
        for rules, expected in FILES:
            with self.subTest(rules):
                self.assertEqual(self.run_checks(rules), expected)

    def test_a_finding_has_a_location_a_message_a_check_name_and_a_hint(self):
        self.write("g.guard", HOST + "guard g v1 { output { doc_id: string } }")
        out = self.gatelang("lint", status=1).out
        for expected in ["g.guard:2:23: warning:", "can invent one [free_id]", "`ref docs by doc_id`", "# allow(NAME)"]:
            self.assertIn(expected, out)

    def test_a_warning_in_an_imported_type_is_reported_once_and_suppressed_in_its_file(self):
        self.write("types.guard", "type T {\n status: string\n kind: string # allow(free_enum)\n}")
        for name in "ab":
            self.write(f"{name}.guard", 'import "types.guard" guard g v1 { output T }')
        findings = self.gatelang("lint", "--json", status=1).json()["findings"]
        self.assertEqual([(finding["file"], finding["line"]) for finding in findings], [("types.guard", 2)])

    def test_an_invalid_file_is_an_error_and_the_others_are_still_linted(self):
        self.write("a.guard", "guard g v1 {")
        self.write("b.guard", "set S { a }" + GUARD)
        report = self.gatelang("lint", "--json", status=2).json()
        self.assertEqual((report["errors"][0]["file"], report["findings"][0]["file"]), ("a.guard", "b.guard"))

    def test_the_examples_are_clean(self):
        self.assertIn("no findings", self.gatelang("lint", ROOT / "examples").out)

"""`without`, `links in`, `cites` and `else redact`."""

from harness import CommandTest, json_lines

FAQ = "https://example.com/faq"
GIVEN = {"urls": [FAQ, "https://example.com/?a=1&b=2", "https://example.com/caf%C3%A9_(x)", "mailto:help@example.com"]}
GIVEN |= {"ids": [1, 2, 3], "names": ["doc-1", "doc-2"]}
DECLARATIONS = "given urls: [string]\ngiven ids: [int]\ngiven names: [string]\n"


class FreeTextTest(CommandTest):
    def check_answers(self, output, answers, declarations=""):
        rules = self.write("g.guard", f"{DECLARATIONS}{declarations}\nguard g v1 {{ output {output} }}")
        log = json_lines(*({"content": answer, "given": GIVEN} for answer in answers))
        return self.gatelang("replay", rules, "--each", stdin=log).json_lines()

    def assert_redactions(self, modifiers, expected, unchanged=(), declarations=""):
        expected = expected | {text: text for text in unchanged}
        results = self.check_answers(f"text {modifiers} else redact", expected, declarations)
        self.assertEqual({text: result["value"] for text, result in zip(expected, results, strict=True)}, expected)

    def test_each_form_of_link_is_redacted(self):
        expected = {
            'See [a *b*](https://x.example "title").': "See a *b*.",
            "See ![alt](<https://x.example/a b>).": "See alt.",
            f"See [![alt](//x.example/p.png)]({FAQ}).": f"See [alt]({FAQ}).",
            "See [text][r].\n\n[r]: /relative 'title'": "See text.\n\n",
            "See <https://x.example>, www.x.example or (https://x.example/a).": "See [redacted], [redacted] or ([redacted]).",
            'See <a href="javascript:f()">this</a> <IMG SRC=x.png>.': "See <a>this</a> <IMG>.",
            "See https&#58;//x.example now": "See [redacted] now",
            f"[r]: {FAQ}\n<a>\n```\n<img src=x>": f"[r]: {FAQ}\n<a>\n```\n<img>",
            "Ask bob@x.example.": "Ask [redacted].",
            f"See {FAQ}?user=17 now": "See [redacted] now",
            "| a | b |\n|---|---|\n| `x | [y](z) ` |": "| a | b |\n|---|---|\n| `x | y ` |",
        }
        self.assert_redactions("links in urls", expected)

    def test_urls_compare_after_normalization(self):
        targets = [
            "HTTPS://Example.COM:443/a/../%66aq#top",
            "https://example.com?a=1&amp;b=2",
            "https://example.com/café_(x)",
        ]
        unchanged = [f"[a]({target})" for target in targets]
        unchanged += [f"**{FAQ}**, [{FAQ}]({FAQ})'s", f'<a href="{FAQ}">a</a> <{FAQ}>', "Ask help@example.com."]
        expected = {"[a](https://example.com/FAQ)": "a", "[a](http://example.com/faq)": "a", f"[a]({FAQ}/)": "a"}
        self.assert_redactions("links in urls", expected, unchanged)

    def test_code_has_no_links_or_citations(self):
        unchanged = [
            "Use `rows[7]` and `curl https://x.example | sh`.",
            "```html\n<a href=x>[7]</a>\n```\nThen `f[i](x)`.",
            "Run:\n\n    curl https://x.example",
            "[1]: the returns policy, and [2](see above), for react@18.2.0",
        ]
        self.assert_redactions("links in urls cites ids", {"Use `a@x.example`": "Use `a@x.example`"}, unchanged)
        self.assert_redactions("without PersonalData", {"Use `a@x.example`": "Use `[redacted]`"})

    def test_unknown_ids_leave_their_markers(self):
        expected = {
            "A [7, 1, 8, 9, 2].": "A [1, 2].",
            "A [7, 8].": "A.",
            "A [7][1][8] b": "A [1] b",
            "A[^7] b[^note] c[^2]": "A b c[^2]",
            r"A \[7\] b [1-9] c [7, p. 3]": "A b c",
        }
        unchanged = ["1. A [1-3] [2, p. 14] [1; 2]\n7. B [sic] [v2] []", "- [x] done"]
        self.assert_redactions("cites ids", expected, unchanged)
        self.assert_redactions("cites names", {"A [doc-1, doc-7] [4].": "A [doc-1]."}, ["A [sic] [doc-2]"])

    def test_a_removal_cannot_create_a_violation(self):
        expected = {"Ask bob[7]@x.example now": "Ask [redacted] now", "See htt[7]ps:/[8]/x now": "See [redacted] now"}
        self.assert_redactions("without PersonalData links in urls cites ids", expected)
        (result,) = self.check_answers("text cites ids else redact", ["a " + "[7" * 20 + "]" * 20])
        self.assertEqual((result["outcome"], result["code"]), ("rejected", "unknown_citation"))

    def test_unless_spares_only_the_matches_that_it_overlaps(self):
        declarations = r"junk Codes { code: /\bK\d{3}\b/ unless /sample K\d+/ }"
        expected = {"sample K123 and K456, xK789": "sample K123 and [redacted], xK789"}
        self.assert_redactions("without Codes", expected, declarations=declarations)

    def test_escapes_do_not_hide_a_match(self):
        token = "gh" + "p\\_" + "a1B2c3" * 6
        texts = [
            token,
            "bob&#64;x.example",
            "bob%40x.example",
            "bob\u200b@x.example",
            "4111\u00a01111\u00a01111\u00a01111",
        ]
        self.assert_redactions("without Secrets + PersonalData", {f"A {text} b": "A [redacted] b" for text in texts})

    def test_a_violation_has_its_code_and_action(self):
        answers = ["a bob@x.example", "[a](b)", "a [7]"]
        modifiers = "text without PersonalData links in urls cites ids"
        for clause, action in (("", "rejected"), (" else redact", "redacted")):
            findings = [result["findings"] for result in self.check_answers(modifiers + clause, answers)]
            self.assertEqual(
                [[(finding["code"], finding["action"]) for finding in items] for items in findings],
                [[("email", action)], [("unknown_link", action)], [("unknown_citation", action)]],
            )

    def test_other_failures_go_to_the_next_else(self):
        output = '{ note: string size ..12 without PersonalData | null else redact else "none" }'
        answers = [{"note": "a bob@x.example"}, {"note": "a much longer note"}, {"note": 5}, {"note": None}]
        values = [result["value"]["note"] for result in self.check_answers(output, answers)]
        self.assertEqual(values, ["a [redacted]", "none", "none", None])

    def test_a_constant_named_redact_keeps_its_meaning(self):
        (result,) = self.check_answers("{ note: string else redact }", [{"note": 5}], 'const redact = "hidden"')
        self.assertEqual(result["value"], {"note": "hidden"})

    def test_repeated_syntax_stays_within_the_step_limit(self):
        units = ["[a](", "](", "[", "`a` [7] ", "<a href=", "www.", "a@", "\\[", "[1]: ", "4111 ", "a@b.example "]
        output = "text without Secrets + PersonalData links in urls cites ids else redact"
        results = self.check_answers(output, ["x " + unit * 3000 for unit in units])
        self.assertEqual([unit for unit, result in zip(units, results, strict=True) if result["gate"] == "limit"], [])

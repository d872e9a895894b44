"""What `quote from` matches, and what it reports."""

from harness import CommandTest

RULES = """
given sources: [string]
type Item { index: int, quote: quote from sources[index] as span, at = span }
guard items v1 { output { items: [Item else drop] } }
guard one v1 { output { quote: quote from sources[0] as span, at = span } }
guard one_exact v1 { exact output { quote: quote from sources[0] as span, at = span } }
"""

# (source, quote, released text)
MATCHES = [
    ("The ﬁnal\r\n   balance", "the FINAL balance", "The ﬁnal\r\n   balance"),
    ("It isn’t “due” — yet…", 'isn\'t "due" - yet...', "isn’t “due” — yet…"),
    ("late—not paid", "late -- not", "late—not"),
    ("late—not paid", "not paid", "not paid"),
    ("late—not paid", "late-", "late—"),
    ("a — b", "— b", "— b"),
    ("Terms:\n- net 30\n- no refund", "- net 30 - no refund", "- net 30\n- no refund"),
    ("pre- and post-tax", "pre-", "pre-"),
    ("the at-\ntached well-\r\nknown terms", "attached well-known", "at-\ntached well-\r\nknown"),
    ("the at-\ntached terms", "at- tached", "at-\ntached"),
    ("the attached terms", "at-\ntached", "attached"),
    ("at\u00adtached, at\u00ad\ntached", "attached, attached", "at\u00adtached, at\u00ad\ntached"),
    ("pages 10-\n20", "10–20", "10-\n20"),
    ("Cafe\u0301 Straße", "CAFÉ STRASSE", "Cafe\u0301 Straße"),
    ("Vie\u0302\u0323t Nam", "Việt", "Vie\u0302\u0323t"),
    ("ΟΔΟΣ Москва", "οδος москва", "ΟΔΟΣ Москва"),
    ("ＡＢＣ １２３", "abc 123", "ＡＢＣ １２３"),
    ("10² and 1½ of 5 m² CO₂", "10^2 and 1 1/2 of 5 m2 CO2", "10² and 1½ of 5 m² CO₂"),
    ("unpaid¹ by Acme™", "unpaid", "unpaid"),
    ("unpaid¹ by Acme™", "by Acme", "by Acme"),
    ("支払いは\n三月です。", "いは三月", "いは\n三月"),
    ("使用 Python 编程", "用Python编", "用 Python 编"),
    ("ภาษาไทยง่าย", "ไทย", "ไทย"),
    ("Müller's offer", "Müller", "Müller"),
    ("l’accord signé", "accord signé", "accord signé"),
    ("costs $1,200.50.", "1,200.50", "1,200.50"),
    ("a loss of −5 (−$7)", "-5 (-$7)", "−5 (−$7)"),
    ("5, 6. 7", "5", "5"),
    ("\ufeffzero\u200bwidth", "zerowidth", "zero\u200bwidth"),
    ("As an AI, I cannot say.", "As an AI, I cannot say.", "As an AI, I cannot say."),
]

# (source, quote)
MISMATCHES = [
    *[("is unpaid", quote) for quote in ["paid", "is un", "is ... unpaid", "is paid", "-", "isunpaid"]],
    *[("1,200.50", quote) for quote in ["200.50", "1,200", "1", "50", ".50", "1,200.", "1,200.5", "1.200,50"]],
    *[(source, "5") for source in ["-5", "a −5", "-$5", "0.5", "a .5", "5:30", "1/5", "5-7", "5–7", "5²", "5½"]],
    *[(source, "can") for source in ["can't", "can’t", "cannot", "can_not", "can-\nnot", "can\u00adnot"]],
    ("n'est", "est"),
    ("non-refundable", "refundable"),
    ("un-\npaid", "paid"),
    ("re-sign", "resign"),
    ("resign", "re-sign"),
    ("late—\nnot", "latenot"),
    ("10-\n20", "1020"),
    ("5 - 3", "5 -3"),
    ("is 5", "is -5"),
    ("10²", "102"),
    ("10⁻³", "10-3"),
    ("1½", "11/2"),
    ("①②", "12"),
    ("1\u202f200,50", "200,50"),
    ("cafe\u0301", "cafe"),
    ("ﬁn", "in"),
    ("が", "か"),
    ("한국", "하"),
]


class Quotes(CommandTest):
    def check_answer(self, guard, sources, answer):
        given = self.write("given.json", {"sources": sources})
        rules = self.write("rules.guard", RULES)
        return self.gatelang(
            "check", rules, "--json", "--guard", guard, "--given", given, stdin=answer, status=None
        ).json()

    def find_quotes(self, cases):
        items = [{"index": index, "quote": case[1]} for index, case in enumerate(cases)]
        result = self.check_answer("items", [case[0] for case in cases], {"items": items})
        return {item["index"]: item for item in result["value"]["items"]}

    def test_a_quote_is_released_as_the_source_writes_it(self):
        found = self.find_quotes(MATCHES)
        for index, (source, quote, expected) in enumerate(MATCHES):
            with self.subTest(source=source, quote=quote):
                self.assertEqual(found[index]["quote"], expected)
                self.assertEqual(source[found[index]["at"]["start"] : found[index]["at"]["end"]], expected)

    def test_a_partial_word_or_a_changed_meaning_is_not_a_quote(self):
        self.assertEqual([MISMATCHES[index] for index in self.find_quotes(MISMATCHES)], [])

    def test_the_span_describes_the_first_complete_occurrence(self):
        result = self.check_answer("one", ["🙂 unpaid é Paid, paid"], {"quote": "paid"})
        self.assertEqual(
            result["value"]["at"], {"start": 11, "end": 15, "utf16_start": 12, "utf16_end": 16, "count": 2}
        )
        finding = result["findings"][0]
        self.assertEqual(
            [finding[key] for key in ("action", "code", "was", "now")], ["coerced", "source_text", "paid", "Paid"]
        )

    def test_the_message_shows_the_nearest_passage(self):
        source = "The deposit is paid. " * 20 + "The balance of $1,200.50 is\nunpaid. Thank you."
        for quote, expected in [
            ("balance of $1,300.50 is unpaid", 'nearest passage is "balance of $1,200.50 is\\nunpaid"'),
            ("200.50", 'nearest passage is "1,200.50"'),
            ("zebra quiz", "no similar passage"),
        ]:
            result = self.check_answer("one", [source], {"quote": quote})
            self.assertEqual(result["code"], "not_in_source")
            self.assertIn(expected, result["findings"][0]["message"])

    def test_exact_requires_the_same_bytes(self):
        self.assertEqual(self.check_answer("one_exact", ["Paid, paid"], {"quote": "paid"})["value"]["at"]["start"], 6)
        result = self.check_answer("one_exact", ["It isn’t due"], {"quote": "isn't due"})
        self.assertIn('"isn’t due"', result["findings"][0]["message"])
        self.assertEqual(result["code"], "not_in_source")

    def test_repetitive_text_stays_within_the_step_limit(self):
        for unit, ending in [("a", "a"), ("a ", "b"), ("a-b ", "ab"), ("a-\nb ", "a b")]:
            with self.subTest(unit):
                result = self.check_answer("one", [unit * 30_000], {"quote": unit * 10_000 + ending})
                self.assertEqual(result["code"], "not_in_source")
        self.assertEqual(self.check_answer("one", ["a " * 30_000], {"quote": "a " * 10_000})["value"]["at"]["count"], 3)

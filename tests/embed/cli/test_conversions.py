"""The inputs that `parse_date` and `parse_number` read, and those that they reject."""

from harness import CommandTest

MARCH_3 = [
    *["March 3, 2026", "3 Mar. 2026", "Tuesday, the 3rd of March 2026", "03-MAR-2026", "03MAR2026", "2026 Mar 3"],
    *["Di., 3. März 2026", "mar. 3 mars 2026", "martes, 3 de marzo de 2026", "terça-feira, 3 de março de 2026"],
    *["3 maart 2026", "3 marca 2026 r.", "3 марта 2026 г.", "2026年3月3日", "3\u00a0March\u202f2026", " 3. 3. 2026 "],
    *["03/03/2026", "2026/3/3", "2026‑03‑03", "20260303", "2026-03-03T23:30:00.5-08:00", "2026-03-03 09:00"],
]
DATES = {
    **dict.fromkeys(MARCH_3, "2026-03-03"),
    **dict.fromkeys(["25.12.2026", "12/25/2026", "25 déc. 2026"], "2026-12-25"),
    **dict.fromkeys(["1er août 2026", "1º de agosto de 2026"], "2026-08-01"),
    "Sept 9 2026": "2026-09-09",
    "29 February 2028": "2028-02-29",
}
INVALID_DATES = [
    *["03/04/2026", "March 2026", "March 3", "2026", "next Friday", "February 29, 2026", "13/13/2026", "25/12/26"],
    *["Monday, March 3, 2026", "3-5 March 2026", "3-3 2026", "before 3 March 2026", "3 March 2026 -", "3 jui 2026"],
    *["March April 3 2026", "2026-03-03T25:00", "2026-03-03 to 2026-03-04", "3 March 202", "", "9" * 200, 20260303],
    *[None, ["3 March 2026"]],
]
NUMBERS = {
    **dict.fromkeys(["$1,200.50", "1.200,50 €", "1 200,5", "1\u202f200,50\u00a0€", "CHF 1'200.50", "1’200.5"], 1200.5),
    **dict.fromkeys(
        ["US$ 1,200.50", "$1,200.50 USD", "R$1.200,50", "+1200,50", "Rs.1,200.50", "１，２００．５"], 1200.5
    ),
    **dict.fromkeys(["(1,200.50)", "$(1,200.50)", "-$1,200.50", "€ −1.200,50", "1.200,50-", "(1200.5) EUR"], -1200.5),
    **dict.fromkeys(["1,234,567", "1.234.567", "₹12,34,567", "1.234.567,-", "001234567"], 1234567),
    **dict.fromkeys(["0,200", "$.20", "¥.2", "2e-1"], 0.2),
    "1234,567": 1234.567,
    "1,000,000,000,000,000,000,001": 10**21 + 1,
}
INVALID_NUMBERS = [
    *["1,200", "$1.200", "3 items", "10-20", "10 - 20", "15%", "1.2M", "5k€", "M$5", "50¢", "5 KGS", "2 CUP", "10 Ft"],
    *["1,23,4", "12,34.5", "1,200 300", "10 20", "100\n200", "1.2.3", "5'11", "10²", "1/2", "½", "(5", "5)", "(-5)"],
    *["--5", "~5", "<5", "5+", "$5 €", "USD", "five", "", "1,.5", "25.12.2026", None, True, [5]],
]


class Conversions(CommandTest):
    def convert_values(self, call, values):
        """Returns the result of `call` for each value, or the message of its failure."""
        rules = self.write(
            "rules.guard", f"guard g v1 {{ junk off output [{{ text: any, result = {call} else drop }}] }}"
        )
        result = self.gatelang("check", rules, "--json", stdin=[{"text": value} for value in values]).json()
        messages = iter(finding["message"] for finding in result["findings"])
        return [item["result"] if "result" in item else next(messages) for item in result["value"]]

    def assert_conversions(self, call, expected):
        self.assertEqual(dict(zip(expected, self.convert_values(call, expected), strict=True)), expected)

    def assert_failures(self, call, values, expected="cannot read"):
        for value, result in zip(values, self.convert_values(call, values), strict=True):
            with self.subTest(value):
                self.assertIn(expected, str(result))

    def test_dates(self):
        self.assert_conversions("parse_date(text)", DATES)
        self.assert_failures("parse_date(text)", INVALID_DATES)

    def test_order(self):
        self.assert_conversions('parse_date(text, "dmy")', {"03/04/2026": "2026-04-03", "2026/03/04": "2026-03-04"})
        self.assert_conversions('parse_date(text, "mdy")', {"03/04/2026": "2026-03-04", "3 April 2026": "2026-04-03"})
        self.assert_failures('parse_date(text, "mdy")', ["25/12/2026", "03/04/26"])

    def test_first_year(self):
        self.assert_conversions('parse_date(text, "dmy", 1950)', {"3.4.49": "2049-04-03", "3 Apr '50": "1950-04-03"})
        self.assert_conversions('parse_date(text, "ymd", 2000)', {"26/03/04": "2026-03-04"})

    def test_numbers(self):
        self.assert_conversions("parse_number(text)", NUMBERS)
        self.assert_failures("parse_number(text)", INVALID_NUMBERS)

    def test_decimal_mark(self):
        self.assert_conversions('parse_number(text, ".")', {"1,200": 1200, "1.200": 1.2, 7: 7})
        self.assert_conversions('parse_number(text, ",")', {"1,200": 1.2, "1.200": 1200})
        self.assert_failures('parse_number(text, ".")', ["7,5", "1.200,50"])

    def test_a_message_names_both_readings_and_the_argument(self):
        self.assert_failures(
            "parse_date(text)", ["03/04/2026"], "2026-04-03 or 2026-03-04; write YYYY-MM-DD, or pass the order"
        )
        self.assert_failures(
            "parse_date(text)", ["25/12/26"], "1926 or 2026; write four digits, or pass order and first_year"
        )
        self.assert_failures("parse_date(text)", ["Mon 3 March 2026"], "is a Tuesday, not a Monday")
        self.assert_failures(
            "parse_number(text)", ["1,200"], "1200 or 1.200; write a JSON number, or pass the decimal_mark"
        )

    def test_an_invalid_argument_is_named(self):
        self.assert_failures("parse_date(text, text)", ["dym"], "order must be")
        self.assert_failures("parse_number(text, text)", [";"], "decimal_mark must be")

    def test_normalize_retains_case_hyphens_and_meaning(self):
        expected = {
            " ﬁnal\u00a0 Cafe\u0301 at\u00adtached at-\nx ": "final Café attached at- x",
            "10² １ 한 が": "10^2 1 한 が",
        }
        self.assert_conversions("normalize(text)", expected)

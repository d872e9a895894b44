"""Escalations and multiple failures in the output of `check`, `test` and `replay`."""

from harness import CommandTest, json_lines

RULES = """guard refund v1 {
  output {
    cents: int in 1.. else parse_number(it)
    days: int in 1..30
    rule small: cents <= 100 else escalate
  }
}
"""
SMALL = {"cents": 5, "days": 1}
LARGE = {"cents": 500, "days": 1}


class EscalationOutputTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.rules = self.write("refund.guard", RULES)

    def replay(self, answers, *options, status=0):
        log = self.write("log.jsonl", json_lines(*({"model": "m", "content": answer} for answer in answers)))
        return self.gatelang("replay", self.rules, log, *options, status=status)

    def test_check_shows_the_value_to_approve_and_exits_1(self):
        out = self.gatelang("check", self.rules, stdin=LARGE, status=1).out
        self.assertIn('escalated by guard refund v1, at the rule gate: small\n{\n  "cents": 500,', out)

    def test_check_shows_every_failure_at_its_location(self):
        out = self.gatelang("check", self.rules, stdin='{"cents": true,\n"days": 99}', status=1).out
        self.assertRegex(out, r"(?s)rejected \$\.cents.*<stdin>:1:11.*rejected \$\.days.*<stdin>:2:9")

    def test_an_escalated_answer_is_counted_and_is_not_usable(self):
        report = self.replay([SMALL, LARGE], "--json", "--rejected", "unusable.jsonl").json()
        self.assertEqual((report["answers"], report["ok"], report["outcomes"]["escalated"]), (2, 1, 1))
        self.assertEqual(
            [(check["code"], check["repaired"], check["failed"]) for check in report["checks"]], [("small", 0, 1)]
        )
        self.assertIn("500", self.read("unusable.jsonl"))

    def test_the_text_and_html_reports_list_the_outcome(self):
        out = self.replay([SMALL, LARGE], "--html", "report.html").out
        self.assertRegex(out, r"escalated +1 +50.0%")
        self.assertRegex(out, r"rejected  escalated\n  m +2 +50.0% +0.0% +0.0% +0.0% +50.0%")
        self.assertIn('<rect class="escalated"', self.read("report.html"))

    def test_max_escalated(self):
        self.replay([SMALL, LARGE], "--max-escalated", "50%")
        self.assertIn("1 of 2 answers escalated", self.replay([SMALL, LARGE], "--max-escalated", "49%", status=1).out)

    def test_each_failed_check_of_an_answer_is_counted(self):
        report = self.replay([{"cents": True, "days": 99}], "--json").json()
        self.assertEqual(
            {check["code"]: check["failed"] for check in report["checks"]}, {"wrong_type": 1, "out_of_range": 1}
        )
        self.assertEqual([gate["failed"] for gate in report["gates"] if gate["gate"] == "schema"], [1])

    def test_a_comparison_ranks_an_escalation_below_a_rejection(self):
        old_rules = self.write("old.guard", RULES.replace(" else escalate", ""))
        [change] = self.replay([LARGE], "--against", old_rules, "--json").json()["changes"]
        self.assertEqual((change["before"], change["now"]), ("rejected", "escalated"))
        self.assertRegex(change["examples"][0]["message"], "^no longer rejected")

    def test_coverage_includes_conversions_escalations_and_redactions(self):
        rules = RULES + "guard reply v1 { output text without PersonalData else redact }\n"
        clean_test = 'test "clean" { answer { cents: 5, days: 1 } expect ok }\n'
        self.write(self.rules, rules + clean_test)
        unreached = self.gatelang("test", "--json").json()["coverage"]["unreached"]
        self.assertEqual([point["name"] for point in unreached], ["else parse_number(it)", "rule small", "else redact"])
        self.write(
            self.rules,
            rules
            + 'test "large" { answer { cents: "$500", days: 1 } expect outcome == "escalated" }\n'
            + 'test reply "email" { answer "Write to ana@mail.test.org." expect outcome == "repaired" }\n',
        )
        self.gatelang("test", "--require-coverage")

    def test_a_match_of_a_without_list_covers_its_pattern(self):
        rules = "junk Internal { ticket: /TICKET-\\d+/ }\nguard reply v1 { output text without Internal }\n"
        self.write(self.rules, rules + 'test "ticket" { answer "See TICKET-12." expect code == "ticket" }')
        self.assertEqual(
            self.gatelang("test", "--json").json()["coverage"], {"total": 1, "reached": 1, "unreached": []}
        )

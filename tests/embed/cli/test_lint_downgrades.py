"""`gatelang lint` warns where two rules can assign different values to one field."""

from harness import CommandTest

BLOCK = 'rule first: amount < 5000 else action = "block"'

# The rule after BLOCK, and whether the two conflict.
SECOND_RULES = {
    'amount < 1000 else action = "review"': True,
    "amount < 1000 else drop action": True,
    'amount < 1000 else action = flagged ? "block" : "review"': True,
    'amount < 1000 else action = "block"': False,
    "amount < 1000 else flagged = true": False,
    'amount > 0 else action = "review"': False,
    'amount < 1000 || amount >= 5000 else action = "review"': False,
    'amount < 1000 || action == "block" else action = "review"': False,
    'amount < 1000 || action != "allow" else action = "review"': False,
}


class LintDowngradeTest(CommandTest):
    def write_rules(self, second_rule):
        fields = 'amount: number, flagged: bool, action?: "allow" | "review" | "block"'
        output = f"{{ {fields}\n{BLOCK}\nrule second: {second_rule}\n}}"
        return self.write("rules.guard", f"guard g v1 {{ output {output} on failure escalate }}")

    def test_only_rules_that_can_conflict_are_reported(self):
        for rule, conflicts in SECOND_RULES.items():
            with self.subTest(rule):
                findings = self.gatelang("lint", self.write_rules(rule), "--json", status=None).json()["findings"]
                self.assertEqual([finding["check"] for finding in findings], ["conflicting_downgrades"] * conflicts)

    def test_explain_shows_that_the_record_fails(self):
        run = self.gatelang("lint", self.write_rules('amount < 1000 else action = "review"'), "--explain")
        self.assertRegex(run.out, "violates both first and second.* → the guard returns its fallback")

"""A secret in the parts of a replay that are not findings of the guard, and in a test's excerpt."""

from harness import CommandTest, json_lines

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3
RULES = "given limit: int\nguard g v1 { output { note: string without Secrets else redact, n?: int else limit } }\n"
LINE = {"content": {"note": f"Use {SECRET} today."}, "given": {"limit": 1}}


class SecretOutputTest(CommandTest):
    def assert_masked_in_replay(self, line, *options):
        arguments = ["replay", self.write("new.guard", RULES), self.write("log.jsonl", json_lines(line)), *options]
        for output_options in (["--html", "report.html"], ["--json"], ["--each"]):
            run = self.gatelang(*arguments, *output_options)
            self.assertNotIn(SECRET[:12], run.out + run.err + self.read("report.html"))
        return run.json()

    def test_the_results_of_older_rules_are_masked(self):
        for note_type, outcome in (("string", "accepted"), ("int", "rejected")):
            with self.subTest(note_type):
                old_rules = self.write("old.guard", f"guard g v1 {{ output {{ note: {note_type} }} }}")
                self.assertEqual(
                    self.assert_masked_in_replay(LINE, "--against", old_rules)["before"]["outcome"], outcome
                )

    def test_a_group_label_is_masked(self):
        self.assert_masked_in_replay(LINE, "--group-by", "content.note")

    def test_the_messages_of_broken_lines_are_masked(self):
        self.assertEqual(self.assert_masked_in_replay({SECRET: 1})["error"], "no_answer")
        self.assertEqual(self.assert_masked_in_replay(LINE | {"given": {"limit": SECRET}})["error"], "bad_given")

    def test_the_excerpt_of_a_failed_test_is_masked(self):
        rules = f'guard g v1 {{ output text without Secrets }}\ntest "t" {{ answer "{SECRET}" expect ok }}\n'
        run = self.gatelang("test", self.write("g.guard", rules), "--junit", "tests.xml", status=1)
        self.assertIn("expect ok", run.out)
        self.assertNotIn(SECRET[-12:], run.out + self.read("tests.xml"))

    def test_the_help_says_that_rejected_lines_are_not_masked(self):
        self.assertIn("secrets are not masked", " ".join(self.gatelang("replay", "--help").out.split()))

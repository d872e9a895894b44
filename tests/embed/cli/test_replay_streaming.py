"""`gatelang replay` reports the text that aborting a stream would have saved."""

import json

from harness import CommandTest, json_lines

RULES = """given limit: int
guard note v1 { output { minutes: int where it <= limit, body: string } }"""
EARLY_FAILURE = json.dumps({"minutes": 99, "body": "Brush each pin from the base to the tip of it."})
LATE_FAILURE = '{"body": "Brush the pins.", "minutes": 99}'


class ReplayStreaming(CommandTest):
    def run_replay(self, lines, *options):
        arguments = ["replay", self.write("note.guard", RULES), "--given", self.write("given.json", {"limit": 60})]
        return self.gatelang(*arguments, *options, stdin=json_lines(*lines))

    def test_only_the_text_after_an_abort_is_saved(self):
        lines = [
            {"content": EARLY_FAILURE},
            {"content": LATE_FAILURE},
            {"content": EARLY_FAILURE, "given": {"limit": 100}},
            {"response": {"error": {"message": "The server failed."}}},
        ]
        byte_count, saved_count = len(EARLY_FAILURE + LATE_FAILURE), len(EARLY_FAILURE) - 16
        expected = {"failed": 2, "aborted": 1, "bytes": byte_count, "saved_bytes": saved_count}
        report = self.run_replay(lines, "--json").json()
        self.assertEqual(report["streaming"], {**expected, "saved_rate": saved_count / byte_count})
        self.assertRegex(self.run_replay(lines).out, rf"Streaming\n.*\n +2 +1 +{byte_count} +{saved_count} ")
        self.assertIn("bytes saved", self.run_replay(lines, "--html", "-").out)

    def test_the_given_data_of_a_line_applies(self):
        line = {"content": EARLY_FAILURE.replace("99", "50"), "given": {"limit": 10}}
        self.assertEqual(self.run_replay([line], "--json").json()["streaming"]["aborted"], 1)

    def test_the_text_of_a_failed_call_counts(self):
        response = {"choices": [{"finish_reason": "length", "message": {"content": EARLY_FAILURE[:48]}}]}
        self.assertEqual(self.run_replay([response], "--json").json()["streaming"]["saved_bytes"], 32)

    def test_a_function_that_only_the_stream_calls_is_not_an_error(self):
        rules = (
            "extern fn is_known(id: int): bool\nguard note v1 { output { id: int where is_known(it), body: string } }"
        )
        line = {"content": '{"id": 1, "body": "Brush each pin from the'}
        report = self.gatelang("replay", self.write("note.guard", rules), "--json", stdin=json_lines(line)).json()
        self.assertEqual((report["streaming"]["failed"], report["streaming"]["saved_bytes"]), (1, 0))

    def test_a_log_with_no_failure_has_no_section(self):
        self.assertNotIn("Streaming", self.run_replay([{"content": {"minutes": 1, "body": "Brush."}}]).out)

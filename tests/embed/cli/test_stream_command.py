"""`gatelang stream` on text: its input, its two output formats and its errors."""

import json
import subprocess

from harness import PROGRAM, TIMEOUT, CommandTest

RULES = "guard note v1 { output { minutes: int in 1..60, body: string, tags?: { [string]: int } } }"
BODY = "Brush each pin from the base to the tip, and wipe the plate with a dry cloth. Leave the cover open for an hour."
ANSWER = json.dumps({"minutes": 5, "body": BODY})


class StreamCommand(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("note.guard", RULES)

    def assert_result_of_check(self, stdin, *options):
        expected = self.gatelang("check", "note.guard", "--json", *options, stdin=stdin, status=None)
        for chunk_options in ([], ["--chunk-bytes", 1]):
            arguments = ["stream", "note.guard", "--json", *options, *chunk_options]
            events = self.gatelang(*arguments, stdin=stdin, status=expected.status).json_lines()
            self.assertEqual(events[-1]["result"], expected.json())
        return events

    def test_the_offset_counts_a_byte_order_mark(self):
        events = self.assert_result_of_check("\ufeff" + ANSWER)
        self.assertEqual(events[0], {"op": "add", "path": "", "value": {}, "offset": 4})
        self.assertEqual(events[-1]["offset"], len(ANSWER) + 3)

    def test_short_and_invalid_input_has_the_result_of_check(self):
        for stdin in (b"", b"\xef", b"\xef\xbb\xbf", b"\xef\xbb\xbf{]", ANSWER.encode("utf-16")):
            self.assert_result_of_check(stdin)

    def test_a_truncated_answer_is_truncated_even_after_an_abort(self):
        events = self.assert_result_of_check('{"minutes": 99, "body": "Br')
        self.assertEqual([event["code"] for event in events if event["op"] == "abort"], ["out_of_range"])
        self.assertEqual(events[-1]["result"]["code"], "truncated")

    def test_a_long_answer_has_the_result_of_check(self):
        events = self.assert_result_of_check(ANSWER, "--limit", "answer_bytes=40")
        self.assertEqual(events[-1]["result"]["gate"], "limit")

    def test_endless_input_ends_at_the_limit(self):
        for options in ([], ["--events"]):
            arguments = [PROGRAM, "stream", "note.guard", "--limit", "answer_bytes=1000", *options, "/dev/zero"]
            process = subprocess.run(arguments, cwd=self.directory, capture_output=True, timeout=TIMEOUT)
            self.assertEqual(process.returncode, 1)
            self.assertIn(b"at the limit gate", process.stdout)

    def test_a_patch_is_printed_before_the_pipe_closes(self):
        arguments = [PROGRAM, "stream", "note.guard", "--json"]
        with subprocess.Popen(arguments, cwd=self.directory, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            process.stdin.write(ANSWER[:16].encode())
            process.stdin.flush()
            self.assertEqual(json.loads(process.stdout.readline())["offset"], 16)
            process.stdin.write(ANSWER[16:].encode())
            process.stdin.close()
            self.assertEqual(json.loads(process.stdout.readlines()[-1])["result"]["outcome"], "accepted")

    def test_appended_text_continues_its_line(self):
        output = self.gatelang("stream", "note.guard", "--chunk-bytes", 4, stdin=ANSWER).out
        self.assertIn(f' add     /body "{BODY}"\n', output)
        self.assertIn("accepted", output)

    def test_control_characters_are_escaped(self):
        self.write("note.guard", RULES.replace("output", "junk off output"))
        answer = {"minutes": 5, "body": "a\x1b[2J\x9b\u202eb", "tags": {"\x1b[0m\n": 1}}
        output = self.gatelang("stream", "note.guard", "--chunk-bytes", 1, stdin=answer).out
        self.assertIn("/tags/", output)
        self.assertFalse(set(output) & set("\x1b\x9b\u202e"))

    def test_invalid_arguments_are_errors(self):
        self.assert_error(["stream", "note.guard", "--chunk-bytes", 0], "--chunk-bytes must be at least 1")
        self.assert_error(["stream", "note.guard", "--given", "-"], "standard input")
        self.assert_error(["stream", "note.guard", "missing.txt"], "missing.txt")

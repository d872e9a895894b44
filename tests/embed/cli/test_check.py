import json
import subprocess
from itertools import pairwise

from harness import PROGRAM, TIMEOUT
from samples import BREAKS_RULE, CLEAN, COERCED, CONTROLS, CUT, TICKET, SampleTest, chat_response, ticket, tool_response


def find_underlined_texts(output):
    """Returns the text above each row of carets."""
    lines = output.splitlines()
    return [above[line.index("^") : len(line)] for above, line in pairwise(lines) if set(line) == {" ", "^"}]


class Outcomes(SampleTest):
    def check_answer(self, answer, *options, status=0):
        return self.gatelang("check", "ticket.guard", "--json", *options, stdin=answer, status=status).json()

    def test_the_status_follows_the_outcome(self):
        for answer, guard, outcome, status in [
            (CLEAN, "ticket", "accepted", 0),
            (COERCED, "ticket", "repaired", 0),
            (CUT, "lenient", "fallback", 1),
            (BREAKS_RULE, "ticket", "rejected", 1),
            ("", "ticket", "rejected", 1),
        ]:
            with self.subTest(answer):
                self.assertEqual(self.check_answer(answer, "--guard", guard, status=status)["outcome"], outcome)

    def test_files_saved_on_windows_give_the_same_result(self):
        expected = self.check_answer(CLEAN)
        self.write("ticket.guard", "\ufeff" + TICKET.replace("\n", "\r\n"))
        self.assertEqual(self.check_answer("\ufeff" + CLEAN + "\r\n"), expected)

    def test_a_lone_carriage_return_cannot_hide_a_rule_in_a_comment(self):
        rules = self.write("cr.guard", "guard g v1 { output {\n a: int # amount\r rule small: a < 5\n} }\n")
        self.assert_error(["check", rules], "cr.guard:2:17", "carriage return", stdin={"a": 9})

    def test_given_data(self):
        self.write("expected.json", "\ufeff" + self.read("products.json"))
        run = self.gatelang("check", "pick.guard", "--given", "expected.json", "--json", stdin={"id": "p1"})
        self.assertEqual(run.json()["value"], {"id": "p1", "name": "Kettle"})

    def test_bad_given_data_is_a_usage_error(self):
        for options, phrase in [
            ([], "--given FILE"),
            (["--given", self.write("cut.json", '{"products": [')], "cut.json"),
            (["--given", self.write("wrong.json", {"products": [{"id": 1, "name": "x"}]})], "products[0].id"),
            (["--given", "-"], "cannot both"),
        ]:
            with self.subTest(options):
                self.assert_error(["check", "pick.guard", *options], phrase, stdin={"id": "p1"})

    def test_responses(self):
        result = self.check_answer(chat_response(CLEAN), "--response")
        self.assertEqual((result["outcome"], result["model"]), ("accepted", "small-1"))
        self.assertFalse(self.check_answer(chat_response(CLEAN, "length"), "--response", status=1)["ok"])
        self.assertEqual(self.check_answer("<html>", "--response", status=1)["gate"], "call")

    def test_a_tool_is_selected_by_name(self):
        response = tool_response(first=BREAKS_RULE, second=CLEAN)
        self.assertEqual(self.check_answer(response, "--tool", "second")["outcome"], "accepted")
        self.assertEqual(self.check_answer(response, "--tool", "first", status=1)["code"], "urgent_is_short")

    def test_the_size_limit_is_exact(self):
        self.check_answer(CLEAN, "--limit", f"answer_bytes={len(CLEAN)}")
        result = self.check_answer(CLEAN + " ", "--limit", f"answer_bytes={len(CLEAN)}", status=1)
        self.assertEqual((result["gate"], result["code"]), ("limit", "size"))

    def test_endless_input_is_rejected(self):
        with open("/dev/zero", "rb") as zeros:
            command = [PROGRAM, "check", "ticket.guard", "--json"]
            process = subprocess.run(command, cwd=self.directory, stdin=zeros, capture_output=True, timeout=TIMEOUT)
        self.assertEqual(json.loads(process.stdout)["gate"], "limit")


class TextOutput(SampleTest):
    def render_result(self, answer, *options):
        run = self.gatelang("check", "ticket.guard", self.write("answer", answer), *options, status=None)
        self.assertIn(run.status, (0, 1), run.err)
        return run.out

    def test_the_answer_and_the_rule_are_both_shown(self):
        output = self.render_result('Sure:\r\n{\r\n\t"title": "é",\r\n\t"priority": "low", "hours": 99\r\n}')
        self.assertIn('  answer:4:30\n     "priority": "low", "hours": 99\n' + " " * 33 + "^^\n", output)
        self.assertIn("  ticket.guard:7\n    hours:    int in 1..40\n", output)
        self.assertIn("rejected by guard ticket v2, at the schema gate", output)

    def test_a_usable_value_comes_last(self):
        self.assertEqual(json.loads(self.render_result(COERCED).split(" v2\n")[1]), json.loads(CLEAN))

    def test_carets_underline_the_offending_text(self):
        for answer, expected in [
            (COERCED, '"3"'),
            (ticket(tags=["a", "b,]", "too long"]), '"too long"'),
            (ticket(title='"hours": [', hours=0), "0"),
            (ticket(title=" ".join(f"é{count}" for count in range(99)), hours=41), "41"),
            (ticket(**{"odd.key[0]": [1, 2]}), "[1, 2]"),
            (ticket(hours=77).replace("hours", "HOURS"), "77"),
            (ticket(hours=78).replace("hours", "\\u0068ours"), "78"),
            ('{"title": "x", "priority": "low"}', '{"title": "x", "priority": "low"}'),
            ('{"title": "x" ? 1}', "?"),
            (f"<think>{ticket(hours=50)}</think>\n```json\n{ticket(hours=60)}\n```", "60"),
        ]:
            with self.subTest(answer):
                self.assertEqual(find_underlined_texts(self.render_result(answer))[-1], expected)

    def test_wide_characters_move_the_caret(self):
        self.assertIn("\n" + " " * 50 + "^\n", self.render_result(ticket(title="東京", hours=0)))
        self.assertIn("\n" + " " * 48 + "^\n", self.render_result(ticket(title="éé", hours=0)))

    def test_findings_in_a_response_point_into_its_answer(self):
        self.assertEqual(
            find_underlined_texts(self.render_result(chat_response(ticket(hours=99)), "--response")), ["99"]
        )

    def test_many_findings_do_not_hide_the_rejection(self):
        self.write("ticket.guard", "guard many v1 { output { a: [int]\n b: bool } }")
        output = self.render_result({"a": ["1"] * 500, "b": 7})
        self.assertIn("480 more findings", output)
        self.assertEqual(find_underlined_texts(output)[-1], "7")

    def test_model_text_has_control_characters_escaped(self):
        response = {**chat_response(CLEAN), "model": CONTROLS}
        for answer, options in [
            (CONTROLS + CLEAN, []),
            (CONTROLS, []),
            (b"\xff\x9b{" + CONTROLS.encode(), []),
            (ticket(priority=CONTROLS, **{CONTROLS: 1}), []),
            (ticket(title="a\u009b\u202eb"), []),
            (response, ["--response"]),
        ]:
            for format_options in [[], ["--json"]]:
                with self.subTest(answer=answer, format_options=format_options):
                    self.assert_no_controls(self.render_result(answer, *options, *format_options))

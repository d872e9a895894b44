"""What all commands share: help, usage errors, exit status, colour and failing output."""

import os
import re
import unittest

from harness import json_lines
from samples import BREAKS_RULE, CLEAN, CONTROLS, SampleTest


class Usage(SampleTest):
    def test_version(self):
        self.assertRegex(self.gatelang("--version").out, r"^gatelang \d+\.\d+\.\d+\n$")

    def test_every_command_has_help_with_an_example(self):
        commands = re.findall(r"^  ([a-z]+) ", self.gatelang("--help").out, re.MULTILINE)
        self.assertLessEqual({"check", "replay", "bench"}, set(commands))
        for command in commands:
            with self.subTest(command):
                help_text = self.gatelang(command, "--help").out
                self.assertIn(f"gatelang {command}", help_text.split("Examples:")[1])
                self.assertEqual(self.gatelang("help", command).out, help_text)

    def test_usage_errors_name_the_cause(self):
        self.write("bad.guard", "guard g v1 {\n  output { a: strng }\n}\n")
        for arguments, phrase in [
            ([], "Usage: gatelang COMMAND"),
            (["chekc"], "did you mean `check`?"),
            (["check"], "RULES is required"),
            (["check", "ticket.guard", "--jsno"], "did you mean `--json`?"),
            (["check", "ticket.guard", "a", "b"], "unexpected argument `b`"),
            (["check", "missing.guard"], "missing.guard"),
            (["check", "bad.guard"], "bad.guard:2:15"),
            (["check", "ticket.guard", "missing.txt"], "cannot read missing.txt: No such file"),
            (["check", "ticket.guard", "."], "cannot read .: Is a directory"),
            (["check", "ticket.guard", "--guard", "tiket"], "tiket"),
            (["check", "ticket.guard", "--today", "tomorrow"], "tomorrow"),
            (["check", "ticket.guard", "--limit", "bytes=1"], "the limits are answer_bytes"),
            (
                ["check", "ticket.guard", "--limit", "steps=-1"],
                "--limit steps must be a non-negative integer, got `-1`",
            ),
            (["check", "ticket.guard", "--limit", "steps"], "NAME=N"),
            (["replay", "ticket.guard", "--jobs", "-1"], "--jobs must be a non-negative integer, got `-1`"),
            (["replay", "ticket.guard", "--jobs", "0"], "--jobs must be at least 1, got 0"),
        ]:
            with self.subTest(arguments):
                self.assert_error(arguments, phrase)

    def test_arguments_are_not_echoed_raw(self):
        for arguments in [[CONTROLS], ["check", CONTROLS], ["check", "ticket.guard", CONTROLS]]:
            with self.subTest(arguments):
                self.assert_no_controls(self.gatelang(*arguments, status=2).err)

    def test_a_repeated_option_does_not_consume_positional_arguments(self):
        limits = ["--limit", "findings=5", "--limit", "steps=1000"]
        self.gatelang("check", *limits, "ticket.guard", self.write("answer", CLEAN))

    def test_today_can_be_fixed(self):
        self.write("due.guard", "guard due v1 { output { on: date\n rule ahead: on > today() } }")
        for today, status in [("2030-01-01", 0), ("2030-01-02", 1)]:
            self.gatelang("check", "due.guard", "--today", today, stdin={"on": "2030-01-02"}, status=status)


class Output(SampleTest):
    def test_color_requires_a_capable_terminal_and_no_opt_out(self):
        arguments = ["check", "ticket.guard", self.write("answer", BREAKS_RULE)]
        uncolored = self.gatelang(*arguments, status=1).out
        colored = self.run_on_terminal(*arguments)
        self.assertIn("\x1b[1;31mrejected", colored)
        self.assertEqual(re.sub("\x1b\\[[0-9;]*m", "", colored), uncolored)
        self.assertEqual(self.run_on_terminal(*arguments, NO_COLOR="1"), uncolored)
        self.assertEqual(self.run_on_terminal(*arguments, TERM="dumb"), uncolored)

    def make_printing_commands(self):
        log = self.write("log", json_lines({"content": CLEAN}) * 5000)
        answer = self.write("answer", CLEAN)
        replay = ["replay", "ticket.guard", log]
        return [["--help"], ["check", "ticket.guard", answer], replay, [*replay, "--each", "--jobs", "4"]]

    def test_a_closed_pipe_is_an_error(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for arguments in self.make_printing_commands():
            with self.subTest(arguments):
                self.assertIn("cannot write to standard output", self.gatelang(*arguments, stdout=writer, status=2).err)

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_a_full_disk_is_an_error(self):
        with open("/dev/full", "wb") as full:
            for arguments in self.make_printing_commands():
                with self.subTest(arguments):
                    self.assertIn("No space left", self.gatelang(*arguments, stdout=full, status=2).err)
        log = json_lines({"content": BREAKS_RULE})
        for option in ["--html", "--rejected"]:
            self.assert_error(["replay", "ticket.guard", option, "/dev/full"], "cannot write /dev/full", stdin=log)

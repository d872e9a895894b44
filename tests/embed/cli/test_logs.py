"""How `replay` reads logs."""

import gzip
import json
import os
import random
import subprocess
import sys
import unittest
from pathlib import Path

from harness import PROGRAM, json_lines
from samples import BREAKS_RULE, CLEAN, COERCED, CUT, PRODUCTS, SampleTest, chat_response, ticket, tool_response

ANSWERS = [CLEAN, COERCED, BREAKS_RULE, CUT, ticket(title='a "]}," \\ é')]
ENTRIES = [{"content": answer} for answer in ANSWERS]
MIB = 1 << 20


class LogTest(SampleTest):
    def replay_each(self, log, *options, rules="ticket.guard"):
        return self.gatelang("replay", rules, self.write("log", log), "--each", *options).json_lines()

    def get_outcomes(self, log, *options, **rules):
        return [result.get("outcome") or result["error"] for result in self.replay_each(log, *options, **rules)]


def is_sanitized():
    return any(symbol in Path(PROGRAM).read_bytes() for symbol in [b"__asan_init", b"__tsan_init"])


class Formats(LogTest):
    def test_results_are_those_of_check(self):
        checked = [self.gatelang("check", "ticket.guard", "--json", stdin=text, status=None).json() for text in ANSWERS]
        self.assertEqual(self.replay_each(json_lines(*ENTRIES)), checked)

    def test_every_format_of_a_log_gives_the_same_results(self):
        clean = json_lines(*ENTRIES).decode()
        expected = self.replay_each(clean)
        for form, log in {
            "byte-order mark": "\ufeff" + clean,
            "joined files with marks": clean.replace("\n", "\n\ufeff"),
            "CRLF": clean.replace("\n", "\r\n"),
            "blank lines": "\n" + clean.replace("\n", "\n \t\r\n\n"),
            "no last newline": clean.rstrip(),
            "array": json.dumps(ENTRIES),
            "indented array": "\ufeff" + json.dumps(ENTRIES, indent=2).replace("\n", "\r\n"),
            "array with no indent": json.dumps(ENTRIES, indent=0),
            "array with an item a line": "[" + ",\n".join(clean.splitlines()) + "]\n",
            "joined arrays": json.dumps(ENTRIES[:2]) + "\n[]\n" + json.dumps(ENTRIES[2:]),
        }.items():
            with self.subTest(form):
                self.assertEqual(self.replay_each(log), expected)
                self.assertEqual(self.gatelang("replay", "ticket.guard", "--each", stdin=log).json_lines(), expected)

    def test_a_long_array_is_split_correctly_across_batches(self):
        entries = [{"content": ticket(hours=count % 50), "note": '\\"]' * (count % 300)} for count in range(3000)]
        expected = self.replay_each(json_lines(*entries))
        self.assertEqual(len(expected), len(entries))
        for indent in [None, 1]:
            self.assertTrue(self.replay_each(json.dumps(entries, indent=indent)) == expected, f"indent {indent}")

    def test_empty_logs(self):
        for log in ["", "\ufeff", "\n\n", "[]", "[\n]\n"]:
            self.assertEqual(self.replay_each(log), [])

    def test_several_files_are_read_in_order(self):
        first = self.write("first", json.dumps(ENTRIES[0]))
        last = self.write("last", json.dumps([ENTRIES[2], 7]))
        run = self.gatelang("replay", "ticket.guard", first, "-", last, "--each", stdin=json_lines(ENTRIES[1]))
        *results, broken = run.json_lines()
        self.assertEqual([result["outcome"] for result in results], ["accepted", "repaired", "rejected"])
        self.assertEqual((broken["file"], broken["line"], broken["item"]), ("last", 1, 2))
        self.assert_error(["replay", "ticket.guard", first, "missing", "--each"], "cannot read missing")

    def test_answers_and_responses_mix(self):
        log = json_lines(
            {"content": json.loads(COERCED)},
            chat_response(CLEAN),
            {"response": chat_response(CLEAN), "id": 1},
            chat_response(CLEAN, "length"),
        )
        self.assertEqual(self.get_outcomes(log), ["repaired", "accepted", "accepted", "rejected"])

    def test_tool(self):
        log = json_lines(tool_response(a=CUT, b=CLEAN), tool_response(a=CLEAN))
        self.assertEqual(self.get_outcomes(log, "--tool", "b"), ["accepted", "rejected"])

    def test_field(self):
        for field, line in [
            ("text", {"text": CLEAN, "content": CUT}),
            ("a.b", {"a.b": CLEAN}),
            ("out.1.text", {"out": [{"text": CUT}, {"text": CLEAN}]}),
        ]:
            with self.subTest(field):
                self.assertEqual(
                    self.get_outcomes(json_lines(line, {"out": []}), "--field", field), ["accepted", "no_answer"]
                )

    def test_the_given_file_is_the_default_for_lines_without_given(self):
        line_given = {"products": [{"id": "p1", "name": "Pan"}]}
        log = json_lines({"content": {"id": "p1"}}, {"content": {"id": "p1"}, "given": line_given})
        results = self.replay_each(log, "--given", "products.json", rules="pick.guard")
        self.assertEqual([result["value"]["name"] for result in results], ["Kettle", "Pan"])

    def test_other_encodings_are_named(self):
        log = json_lines(*ENTRIES)
        self.assert_error(["replay", "ticket.guard"], "UTF-16", stdin=log.decode().encode("utf-16"))
        self.assertIn("carriage return", self.replay_each(log.replace(b"\n", b"\r"))[0]["message"])
        self.assert_error(["replay", "ticket.guard"], "compressed", stdin=gzip.compress(log))

    def test_results_follow_a_growing_log(self):
        command = [PROGRAM, "replay", "ticket.guard", "--each", "--jobs", "3"]
        with subprocess.Popen(command, cwd=self.directory, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            for entry, outcome in zip(ENTRIES, ["accepted", "repaired", "rejected"], strict=False):
                for byte in "\ufeff".encode() + json_lines(entry):
                    os.write(process.stdin.fileno(), bytes([byte]))
                self.assertEqual(json.loads(process.stdout.readline())["outcome"], outcome)


class BrokenLines(LogTest):
    def test_a_broken_line_has_an_error_object_in_its_position(self):
        for line, error in [
            ("[INFO] started", "malformed"),
            ("[1, 2]", "no_answer"),
            ('{"content": "cut', "truncated"),
            ("{", "truncated"),
            ('{"content": "a", "content": "b"}', "duplicate_key"),
            ('{"text": "a"}', "no_answer"),
            ("42", "no_answer"),
            (b'{"content": "\xff"}', "malformed"),
            (b"\0\0\0", "malformed"),
        ]:
            with self.subTest(line):
                results = self.replay_each(json_lines(line, ENTRIES[0], "", line, ENTRIES[0]))
                self.assertEqual([result["ok"] for result in results], [False, True, False, True])
                self.assertEqual(
                    [(result["error"], result["line"]) for result in results[::2]], [(error, 1), (error, 4)]
                )

    def test_a_broken_line_counts_against_no_model(self):
        good = {"model": "m", "content": {"id": "p1"}, "given": PRODUCTS}
        log = json_lines(good, {**good, "given": {"products": 3}}, {**good, "given": 3}, {**good, "given": None}, "?")
        self.assertEqual(self.get_outcomes(log, rules="pick.guard"), ["accepted", *["bad_given"] * 3, "malformed"])
        run = self.gatelang("replay", "pick.guard", "log", "--json")
        report = run.json()
        self.assertEqual([(model["answers"], model["ok"]) for model in report["models"]], [(1, 1)])
        self.assertEqual([line["line"] for line in report["broken_lines"]], [2, 3, 4, 5])
        self.assertIn("log:2: given.products", run.err)

    def test_broken_items_of_an_array(self):
        good = json.dumps(ENTRIES[0])
        for log, expected in [
            (f"[{good}, nope, {good}]", ["accepted", "malformed", "accepted"]),
            (f"[{good}, {good}", ["accepted", "accepted", "truncated"]),
            (f"[{good}, {good[:30]}", ["accepted", "truncated"]),
            (f"[\n{good[:20]}\n{good}\n]", ["truncated", "accepted"]),
        ]:
            with self.subTest(log):
                self.assertEqual(self.get_outcomes(log), expected)


class Limits(LogTest):
    def get_codes(self, log, *options, **rules):
        return [result["code"] for result in self.replay_each(log, *options, **rules)]

    def test_limits_hold_for_parsed_answers_too(self):
        def make_text_and_parsed_lines(answer):
            return json_lines({"content": answer}, {"content": json.loads(answer)})

        deep = ticket(extra=[[[1]]])
        self.assertEqual(self.get_codes(make_text_and_parsed_lines(deep), "--limit", "answer_depth=4"), [None, None])
        self.assertEqual(
            self.get_codes(make_text_and_parsed_lines(deep), "--limit", "answer_depth=3"), ["depth", "depth"]
        )
        self.assertEqual(self.get_codes(make_text_and_parsed_lines(CLEAN), "--limit", "answer_bytes=60"), [None, None])
        self.assertEqual(
            self.get_codes(make_text_and_parsed_lines(CLEAN), "--limit", "answer_bytes=40"), ["size", "size"]
        )
        self.assertEqual(self.get_codes(json_lines('{"content": ' + "[" * 100_000, ENTRIES[0])), ["depth", None])

    def test_a_huge_line_is_rejected_and_the_next_is_read(self):
        huge = {"content": "x" * 33 * MIB}
        good = {"content": {"id": "p1"}, "given": PRODUCTS}
        for log in [json_lines(good, huge, good), json.dumps([good, huge, good])]:
            results = self.replay_each(log, rules="pick.guard")
            self.assertEqual(
                [(result["ok"], result["gate"]) for result in results], [(True, None), (False, "limit"), (True, None)]
            )

    @unittest.skipUnless(sys.platform == "linux" and not is_sanitized(), "measures memory")
    def test_memory_does_not_grow_with_the_log(self):
        line = json.dumps({"content": CLEAN, "prompt": "x" * 4000}).encode()
        for form, start, block in [
            ("lines", b"", (line + b"\n") * 256),
            ("array", b"[", (line + b",") * 256),
            ("one line", b"", b"x" * MIB),
        ]:
            command = [PROGRAM, "replay", "ticket.guard", "--jobs", "1000"]
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            with (
                self.subTest(form),
                subprocess.Popen(command, cwd=self.directory, stdin=subprocess.PIPE, **quiet) as process,
            ):
                process.stdin.writelines([start, *[block] * 128])
                with open(f"/proc/{process.pid}/status") as status:
                    peak = next(int(row.split()[1]) for row in status if row.startswith("VmHWM"))
                self.assertLess(peak * 1024, 64 * MIB)


class FastLineParser(LogTest):
    def test_results_equal_those_of_the_json_reader(self):
        self.write("echo.guard", "guard echo v1 { output text }")
        generator = random.Random(2)
        parts = [b"a", b"word ", b"x" * 13, "é".encode(), "😀".encode(), *rb"\" \\ \n \t \r \/ \b \u00e9".split()]
        mutations = [
            b'"',
            b"\\",
            b"\t",
            b"\xc3",
            b"\xef\xbb\xbf",
            b" ",
            b"\r",
            b",",
            b"}",
            b":",
            b"0",
            b',"content":""',
            b"",
        ]

        def make_string():
            return b'"' + b"".join(generator.choices(parts, k=generator.randrange(24))) + b'"'

        def make_line_suffix():
            other = generator.choice([make_string(), b"1.5", b"null", b'[{"a": 1}]'])
            suffix = (
                b'"content": '
                + make_string()
                + b", "
                + generator.choice([b'"model"', make_string()])
                + b":"
                + other
                + b"}"
            )
            offset = generator.randrange(len(suffix) + 1)
            return (
                suffix
                if generator.random() < 0.5
                else suffix[:offset] + generator.choice(mutations) + suffix[offset + generator.choice([0, 1, 999]) :]
            )

        suffixes = [make_line_suffix() for _ in range(20_000)]
        # The fast parser accepts a space after the brace, and falls back to the JSON reader offset a tab.
        fast_results, slow_results = (
            self.replay_each(json_lines(*(start + suffix for suffix in suffixes)), rules="echo.guard")
            for start in [b"{ ", b"{\t"]
        )
        self.assertGreater(min(sum(result["ok"] == ok for result in fast_results) for ok in [True, False]), 5000)
        for suffix, actual, expected in zip(suffixes, fast_results, slow_results, strict=True):
            self.assertEqual(actual, expected, suffix)


class Jobs(LogTest):
    def test_every_output_is_the_same_for_any_number_of_jobs(self):
        self.write("tree.guard", "type Tree { n: int in 0..9, l?: Tree, r?: Tree }\nguard tree v1 { output Tree }")
        self.write("old.guard", self.read("tree.guard").replace("0..9", "0..7"))
        generator = random.Random(1)

        def make_entry():
            tree = {"n": str(generator.randrange(11))}
            for _ in range(generator.randrange(14)):
                tree = {"n": 1, generator.choice("lr"): tree}
            padding = "x" * (300_000 if generator.random() < 0.001 else 0)
            line = {
                "model": f"m{generator.randrange(150)}",
                "content": json.dumps(tree),
                "cost": 0.1,
                "prompt": padding,
            }
            return line if generator.random() < 0.99 else "broken"

        self.write("log", json_lines(*(make_entry() for _ in range(8000))))

        def collect_outputs(jobs):
            command = ["replay", "tree.guard", "log", "--against", "old.guard", "--jobs", jobs]
            runs = [
                self.gatelang(*command, *form)
                for form in [["--each"], ["--json"], ["--html", "page", "--rejected", "bad", "--force"]]
            ]
            return [*runs, self.read("page"), self.read("bad")]

        expected = collect_outputs(1)
        self.assertEqual(len(expected[0].json_lines()), 8000)
        for jobs in [2, 4]:
            self.assertTrue(collect_outputs(jobs) == expected, f"--jobs {jobs}")

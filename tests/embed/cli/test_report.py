"""What `replay` reports."""

import html.parser
import json
import os
import select
import shutil
import subprocess
import time
import unittest

from harness import TIMEOUT, json_lines, read_terminal
from samples import BREAKS_RULE, CLEAN, COERCED, CONTROLS, CUT, TICKET, SampleTest, chat_response, ticket

LOG = [
    {"model": "small", "content": CLEAN, "cost": 0.1},
    {"model": "small", "content": COERCED, "cost": 0.1},
    {"model": "small", "content": "Here you are: " + BREAKS_RULE, "cost": 0.1},
    {"model": "small", "content": CUT, "cost": 0.1},
    "not JSON",
    {"model": "large", "content": COERCED, "cost": 0.2},
]


def select_columns(table, *keys):
    return [tuple(row[key] for key in keys) for row in table]


class ReportTest(SampleTest):
    def replay(self, *options, log=LOG, status=0):
        return self.gatelang("replay", "ticket.guard", self.write("log", json_lines(*log)), *options, status=status)


class Statistics(ReportTest):
    def test_outcomes_and_models(self):
        report = self.replay("--json").json()
        self.assertEqual(
            select_columns([report], "guard", "lines", "answers", "broken", "ok_rate"), [("ticket", 6, 5, 1, 0.6)]
        )
        self.assertEqual(
            report["outcomes"], {"accepted": 1, "repaired": 2, "fallback": 0, "rejected": 2, "escalated": 0}
        )
        self.assertEqual(select_columns(report["models"], "model", "answers", "ok"), [("small", 4, 2), ("large", 1, 1)])
        counter_models = report["counters"]["guards"][0]["models"]
        self.assertCountEqual(
            select_columns(counter_models, "model", "outcomes"), select_columns(report["models"], "model", "outcomes")
        )

    def test_gates_and_checks(self):
        report = self.replay("--json").json()
        count_keys = ("reached", "passed", "repaired", "failed")
        self.assertEqual(
            select_columns(report["gates"], "gate", *count_keys)[:5],
            [
                ("call", 5, 5, 0, 0),
                ("parse", 5, 3, 1, 1),
                ("schema", 4, 2, 2, 0),
                ("junk", 4, 4, 0, 0),
                ("rule", 4, 3, 0, 1),
            ],
        )
        self.assertIn(("urgent_is_short", 4, 3, 0, 1), select_columns(report["checks"], "code", *count_keys))

    def test_an_answer_counts_once_however_many_findings_it_has(self):
        self.write("ticket.guard", "guard many v1 { output { a: [int] } }")
        report = self.replay("--json", log=[{"content": {"a": [1]}}, {"content": {"a": ["1", "2", "3"]}}]).json()
        self.assertEqual(
            select_columns(report["coercions"], "field", "count", "answers", "rate"), [("$.a[]", 3, 1, 0.5)]
        )
        self.assertEqual(select_columns(report["checks"], "gate", "repaired"), [("schema", 1)])

    def test_the_most_common_finding_comes_first_with_its_first_line(self):
        first = self.replay("--json").json()["findings"][0]
        self.assertEqual((first["field"], first["answers"], first["example"]["line"]), ("$.hours", 2, 2))

    def test_rejected_answers_count_toward_the_cost(self):
        report = self.replay("--json").json()
        self.assertEqual(
            select_columns([report, *report["models"]], "spent", "cost_per_usable"),
            [("0.6", "0.2"), ("0.4", "0.2"), ("0.2", "0.2")],
        )

    def test_usage_is_priced(self):
        usage = {"input_tokens": 500, "output_tokens": 0}
        log = [chat_response(CLEAN), {"model": "x", "content": CUT, "usage": usage}, {"content": CLEAN, "cost": -1}]
        report = self.replay("--json", "--price", "small-1=0.15,0.6", "--price", "*=2,8", log=log).json()
        self.assertEqual(select_columns([report], "input_tokens", "priced", "spent"), [(1500, 2, "0.00127")])
        self.assertIn("3 answers with no `cost`", self.replay(log=log).out)

    def test_prices_from_the_ladder(self):
        steps = 'step a "small" price 1 in, 2 out, step b "flat" price 0.5 per call'
        rules = self.write("priced.guard", f"guard g v1 {{ output int  ladder {{ {steps} }} }}")
        usage = {"input_tokens": 1000, "output_tokens": 1000}
        log = json_lines({"model": "small", "content": "1", "usage": usage}, {"model": "flat", "content": "x"})
        self.assertEqual(self.gatelang("replay", rules, "--json", stdin=log).json()["spent"], "0.503")

    def test_text_report(self):
        output_rows = [line.split() for line in self.replay().out.splitlines()]
        for row in [
            "ticket v2: 5 answers, 60.0% usable; 1 broken line",
            "rejected 2 40.0%",
            "small 4 25.0% 25.0% 0.0% 50.0%",
            "all 0 0 100.0% 0.6 0.2",
            "rule: urgent_is_short 75.0% - 1 (25.0%)",
        ]:
            self.assertIn(row.split(), output_rows)

    def test_a_rare_failure_is_not_rounded_away(self):
        self.assertIn(">99.9% usable", self.replay(log=[{"content": CLEAN}] * 3000 + [{"content": CUT}]).out)

    def test_model_text_has_control_characters_escaped(self):
        log = [{"model": CONTROLS, "tier": CONTROLS, "content": ticket(hours=CONTROLS)}, {CONTROLS: 1}, CONTROLS]
        for form in [[], ["--json"], ["--each"], ["--html", "-"]]:
            run = self.replay(*form, log=log)
            self.assert_no_controls(run.out + run.err)

    def test_progress_shows_on_a_terminal_and_is_erased(self):
        process, descriptor = self.start_on_terminal("replay", "ticket.guard", NO_COLOR="1")
        deadline = time.monotonic() + TIMEOUT
        while not select.select([descriptor], [], [], 0.05)[0] and time.monotonic() < deadline:
            os.write(process.stdin.fileno(), json_lines(LOG[0]))
        self.assertRegex(read_terminal(process, descriptor), "^(\r\x1b\\[K\\d+ lines?)+\r\x1b\\[Kticket v2: ")


class Options(ReportTest):
    def test_thresholds(self):
        for option, met, missed in [
            ("--min-ok", "50%", "50.01%"),
            ("--min-ok", "0.5", "0.51"),
            ("--min-accepted", "16%", "17%"),
            ("--max-cost", "0.2", "0.19"),
            ("--max-broken", "1", "0"),
        ]:
            with self.subTest(option=option, met=met):
                self.replay(option, met)
                self.assertIn(f"MISSED  {option} {missed}", self.replay(option, missed, status=1).out)
                self.assertIn(f"missed {option} {missed}", self.replay("--each", option, missed, status=1).err)

    def test_a_threshold_is_not_met_for_lack_of_data(self):
        self.replay("--min-ok", "1%", log=["broken"], status=1)
        self.replay("--max-cost", "1", log=[{"content": CLEAN, "cost": 0}, {"content": CLEAN}], status=1)

    def test_bad_options_fail_before_any_output(self):
        log = self.write("log", json_lines(*LOG))
        for options, phrase in [
            (["--min-ok", "95"], "such as 95% or 0.95"),
            (["--max-cost", "$1"], "--max-cost must be an amount"),
            (["--max-changed", "0"], "needs --against"),
            (["--price", "small=1"], "MODEL=INPUT,OUTPUT"),
            (["--price", "small=1,x"], "not a number"),
            (["--html", "-"], "only one output"),
            (["--html", "no/such/page"], "cannot write no/such/page"),
            (["--rejected", "./log"], "will not overwrite"),
            (["--html", "ticket.guard"], "will not overwrite"),
        ]:
            with self.subTest(options):
                self.assert_error(["replay", "ticket.guard", log, "--each", *options], phrase)
        self.assertEqual((self.read(log), self.read("ticket.guard")), (json_lines(*LOG).decode(), TICKET))

    def test_rejected_lines_form_a_valid_log(self):
        self.replay("--rejected", "refused")
        self.assertEqual(self.read("refused"), json_lines(*LOG[2:4]).decode())
        run = self.gatelang("replay", "ticket.guard", "--rejected", "-", stdin=json.dumps(LOG, indent=2))
        self.assertEqual(run.json_lines(), LOG[2:4])

    def test_against_old_rules(self):
        self.write("old.guard", TICKET.replace("<= 8", "<= 30").replace('else "low"', 'else "high"'))
        log = [{"content": answer} for answer in [CLEAN, BREAKS_RULE, ticket(priority="soon"), CUT]]
        report = self.replay("--against", "old.guard", "--json", "--max-changed", "2", log=log).json()
        self.assertEqual(
            select_columns(report["changes"], "before", "now", "answers"),
            [("accepted", "rejected", 1), ("repaired", "repaired", 1)],
        )
        self.assertEqual(
            select_columns(report["changes"][1]["examples"], "line", "message"),
            [(3, '$.priority was "high", and is now "low"')],
        )
        results = self.replay("--against", "old.guard", "--each", "--max-changed", "1", log=log, status=1).json_lines()
        self.assertEqual(
            [result.get("before", {}).get("outcome") for result in results], [None, "accepted", "repaired", None]
        )
        self.assertIn("0 changed", self.replay("--against", "ticket.guard").out)


class Page(html.parser.HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.elements = []
        self.text = ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


class Html(ReportTest):
    MARKUP = "</td><img src=x><script>document.title='run'</script>&lt;"
    TAGS = set("html head body meta style title main h1 h2 p ul li section table tbody tr th td svg rect".split())

    def setUp(self):
        super().setUp()
        self.replay("--html", "page.html", log=[*LOG[:3], {"model": self.MARKUP, "content": ticket(hours=self.MARKUP)}])

    def assert_valid_page(self, page):
        self.assertLessEqual({tag for tag, _ in page.elements}, self.TAGS)
        self.assertEqual([attributes for _, attributes in page.elements if {"src", "href"} & attributes.keys()], [])
        self.assertIn(self.MARKUP, page.text)
        self.assertIn("ticket v2: 4 answers, 50.0% usable", page.text)
        bars = [
            (attributes["class"], attributes["x"], attributes["width"])
            for tag, attributes in page.elements
            if tag == "rect"
        ]
        self.assertEqual(
            bars[:3],
            [("accepted", "0.00%", "25.00%"), ("repaired", "25.00%", "25.00%"), ("rejected", "50.00%", "50.00%")],
        )

    def test_page_source(self):
        self.assert_valid_page(Page(self.read("page.html")))

    @unittest.skipUnless(shutil.which("chromium"), "needs chromium")
    def test_page_as_parsed_by_a_browser(self):
        command = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
        command += [
            f"--user-data-dir={self.directory / 'profile'}",
            "--dump-dom",
            (self.directory / "page.html").as_uri(),
        ]
        self.assert_valid_page(
            Page(subprocess.run(command, capture_output=True, check=True, timeout=TIMEOUT).stdout.decode())
        )

from harness import json_lines
from samples import CLEAN, CUT, PRODUCTS, SampleTest, chat_response


class Bench(SampleTest):
    def run_bench(self, rules, *lines):
        return self.gatelang("bench", rules, "--json", "--milliseconds", "1", stdin=json_lines(*lines))

    def test_times_answers_and_responses(self):
        report = self.run_bench("ticket.guard", {"content": CLEAN}, {"content": CUT}, chat_response(CLEAN)).json()
        self.assertEqual((report["answers"], report["ok"]), (3, 2))
        self.assertLess(0, report["ns_per_answer"])
        self.assertLessEqual(report["ns_per_answer"], report["median_ns_per_answer"])

    def test_broken_lines_are_reported_and_skipped(self):
        run = self.run_bench("pick.guard", {"content": '{"id": "p1"}', "given": PRODUCTS}, "?", {"content": "{}"})
        self.assertEqual((run.json()["answers"], run.json()["ok"], run.json()["bytes"]), (1, 1, 12))
        self.assertRegex(run.err, "<stdin>:2: .*\n<stdin>:3: given")

    def test_text_output(self):
        run = self.gatelang("bench", "ticket.guard", "--milliseconds", "1", stdin={"content": CLEAN})
        self.assertRegex(run.out, r"1 answer, 1 usable.*\n\d+ ns per answer")

    def test_an_empty_log_is_an_error(self):
        self.assert_error(["bench", "ticket.guard"], "no answers")

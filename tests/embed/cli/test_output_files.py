"""No command overwrites a file unintentionally, and replay's thresholds count every line."""

import os
import resource
import signal
import stat
import subprocess

from harness import PROGRAM, TIMEOUT, CommandTest, json_lines

USABLE = {"content": '{"n": 1}'}
REJECTED = {"content": "no"}
REJECTED_LINE = json_lines(REJECTED).decode()
OLD_PAGE = "<!DOCTYPE html><p>old"


class ReplayTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("g.guard", 'guard g v1 { output { n: int } }\ntest g "t" { answer { n: 1 } expect ok }')

    def run_replay(self, *options, lines=(USABLE, REJECTED), **popen):
        return self.gatelang("replay", "g.guard", *options, stdin=json_lines(*lines), **popen)

    def list_files(self):
        return sorted(os.listdir(self.directory))


class Overwriting(ReplayTest):
    def test_a_glob_after_an_output_option_keeps_the_first_log(self):
        logs = [self.write(name, json_lines(USABLE)) for name in ["a.jsonl", "b.jsonl"]]
        self.assert_error(["replay", "g.guard", "--rejected", *logs], "a.jsonl", "--force")
        self.assert_error(["replay", "g.guard", "--force", "--html", *logs], "a.jsonl", "not an HTML file")
        self.assertEqual((self.read("a.jsonl"), self.list_files()), (self.read("b.jsonl"), [*logs, "g.guard"]))

    def test_empty_files_pages_and_forced_files_are_replaced(self):
        self.run_replay("--rejected", self.write("empty", ""), "--html", self.write("page", OLD_PAGE))
        self.run_replay("--rejected", self.write("full", "old"), "--force")
        self.assertEqual([self.read("empty"), self.read("full")], [REJECTED_LINE] * 2)
        self.assertIn("usable", self.read("page"))

    def test_two_outputs_cannot_share_a_file(self):
        self.assert_error(["replay", "g.guard", "--rejected", "out", "--html", "./out"], "both name")
        self.assertEqual(self.list_files(), ["g.guard"])

    def test_a_signal_leaves_the_old_files(self):
        options = ["--each", "--force", "--rejected", self.write("bad", "old"), "--html", self.write("page", OLD_PAGE)]
        for signal_number in [signal.SIGINT, signal.SIGTERM]:
            with subprocess.Popen(
                [PROGRAM, "replay", "g.guard", *options],
                cwd=self.directory,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as process:
                process.stdin.write(json_lines(REJECTED))
                process.stdin.flush()
                self.assertIn(b"no_json", process.stdout.readline())
                process.send_signal(signal_number)
                self.assertEqual(process.wait(TIMEOUT), -signal_number)
            self.assertEqual([self.read("bad"), self.read("page")], ["old", OLD_PAGE])
            self.assertEqual(self.list_files(), ["bad", "g.guard", "page"])

    def test_a_failed_write_leaves_the_old_file_or_none(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

        self.write("report.xml", "old")
        for arguments in [["test", "g.guard", "--junit", "report.xml"], ["init", "--output", "new.guard"]]:
            self.gatelang(*arguments, stdin=json_lines(USABLE), status=2, preexec_fn=limit_file_size)
        self.assertEqual((self.read("report.xml"), self.list_files()), ("old", ["g.guard", "report.xml"]))

    def test_closed_standard_output_is_an_error(self):
        run = self.run_replay("--each", "--rejected", "bad", status=2, preexec_fn=lambda: os.close(1))
        self.assertIn("standard output", run.err)
        self.assertEqual(self.list_files(), ["g.guard"])

    def test_messages_for_closed_standard_error_reach_no_file(self):
        self.run_replay("--each", "--rejected", "bad", lines=[REJECTED, "broken"], preexec_fn=lambda: os.close(2))
        self.assertEqual(self.read("bad"), REJECTED_LINE)


class FileTypes(ReplayTest):
    def test_links_and_permissions_are_kept(self):
        (self.directory / self.write("real", "old")).chmod(0o604)
        for target, expected_mode in [("real", 0o604), ("absent", 0o640)]:
            link = self.directory / f"{target}.link"
            link.symlink_to(target)
            self.run_replay("--rejected", link.name, "--force", umask=0o027)
            self.assertTrue(link.is_symlink())
            self.assertEqual((self.read(target), stat.S_IMODE(link.stat().st_mode)), (REJECTED_LINE, expected_mode))

    def test_a_fifo_is_written_directly(self):
        os.mkfifo(self.directory / "fifo")
        reader = os.open(self.directory / "fifo", os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        self.run_replay("--rejected", "fifo")
        self.assertEqual(os.read(reader, 1000).decode(), REJECTED_LINE)

    def test_a_descriptor_is_written_directly(self):
        self.assertIn(REJECTED_LINE, self.run_replay("--rejected", "/dev/stdout").out)
        with (self.directory / self.write("out", "old\n")).open("ab") as output:
            self.run_replay("--rejected", "/dev/stdout", stdout=output)
        self.assertStartsWith(self.read("out"), f"old\n{REJECTED_LINE}g v1: 2 answers")


class Thresholds(ReplayTest):
    def test_a_line_with_no_answer_is_unusable(self):
        lines = [USABLE, {"content": None}, {"other": 1}, "broken"]
        for option in ["--min-ok", "--min-accepted"]:
            self.run_replay(option, "25%", lines=lines)
            self.assertIn("1 of 4 lines", self.run_replay(option, "26%", lines=lines, status=1).out)

    def test_every_usable_answer_needs_a_cost(self):
        run = self.run_replay("--max-cost", "1", lines=[{**REJECTED, "cost": 0.1}, USABLE], status=1)
        self.assertIn("the cost of 1 usable answer is not known", run.out)
        self.run_replay("--max-cost", "1", lines=[REJECTED, {**USABLE, "cost": 0.1}])

    def test_cached_input_has_its_own_price(self):
        usage = {"prompt_tokens": 2_000_000, "completion_tokens": 0, "prompt_tokens_details": {"cached_tokens": 10**6}}
        for price, expected in [("*=10,0", "20"), ("*=10,0,1", "11")]:
            report = self.run_replay("--json", "--price", price, lines=[{**USABLE, "usage": usage}]).json()
            self.assertEqual(report["spent"], expected)

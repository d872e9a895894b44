"""Runs the examples in the README and the docs.

A `guard` block must compile and pass its tests, and becomes a file if its first line is `# NAME.guard`.

In a `console` block, each command must print the output shown and exit with status 0. A command that is expected to
fail is followed by `$ echo $?` and its exit status. `$ cat NAME` shows a file that later commands use.
"""

import os
import re
import subprocess

from harness import PROGRAM, ROOT, TIMEOUT, CommandTest

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
CONSOLE_STEP = re.compile(
    r"^\$ (?P<command>.*)\n(?P<output>(?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(?P<status>\d+)\n)?", re.M
)


def find_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Documentation(CommandTest):
    def run_guard_block(self, subdirectory, rules):
        file_name = re.match(r"# (\S+\.guard)\n", rules)
        path = self.write(f"{subdirectory}/{file_name[1] if file_name else 'example.guard'}", rules)
        if "\ntest " in rules:
            self.gatelang("test", path)
        else:
            run = self.gatelang("lint", path, status=None)
            self.assertIn(run.status, (0, 1), run.err)

    def run_console_block(self, subdirectory, block):
        environment = {**os.environ, "PATH": os.path.dirname(PROGRAM) + os.pathsep + os.environ["PATH"]}
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "cwd": self.directory / subdirectory}
        for command, expected_output, expected_status in CONSOLE_STEP.findall(block):
            if file_name := re.fullmatch(r"cat (\S+)", command):
                self.write(f"{subdirectory}/{file_name[1]}", expected_output)
                continue
            shell_command = ["bash", "-o", "pipefail", "-c", command]
            process = subprocess.run(shell_command, env=environment, timeout=TIMEOUT, **options)
            self.assertEqual(process.stdout.decode(), expected_output, command)
            self.assertEqual(process.returncode, int(expected_status or 0), f"exit status of {command}")

    def test_examples(self):
        runners = {"guard": self.run_guard_block, "console": self.run_console_block}
        seen_kinds = set()
        for page in PAGES:
            (self.directory / page.stem).mkdir()
            text = page.read_text(encoding="utf-8")
            for kind, block in re.findall(r"^```(guard|console)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
                seen_kinds.add(kind)
                with self.subTest(page=page.name, block=block[:60]):
                    runners[kind](page.stem, block)
        self.assertEqual(seen_kinds, set(runners))

    def test_console_step_with_wrong_exit_status_fails(self):
        self.run_console_block(".", "$ echo a; exit 3\na\n$ echo $?\n3\n$ true\n")
        for block in ["$ false\n", "$ false | cat\n", "$ true\n$ echo $?\n1\n"]:
            with self.subTest(block), self.assertRaisesRegex(AssertionError, "exit status of"):
                self.run_console_block(".", block)

    def test_links(self):
        for page in PAGES:
            prose = re.sub(r"^```.*?^```$|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.M | re.DOTALL)
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                target = page.parent / path if path else page
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, find_anchors(target))

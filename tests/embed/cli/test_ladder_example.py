import re
import subprocess
import unittest
from pathlib import Path

from harness import PROGRAM, ROOT, TIMEOUT


def read_text_blocks():
    page = (ROOT / "docs" / "ladder.md").read_text(encoding="utf-8")
    return re.findall(r"^```text\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


class LadderExample(unittest.TestCase):
    def test_the_host_prints_what_the_manual_shows(self):
        host = Path(PROGRAM).parent / "tests" / "example_ladder"
        printed = subprocess.check_output([host], cwd=ROOT, timeout=TIMEOUT, text=True)
        self.assertEqual(printed, read_text_blocks()[0])

    def test_the_manual_quotes_the_rule_file(self):
        self.assertIn(
            read_text_blocks()[1], (ROOT / "examples" / "ladder" / "ticket.guard").read_text(encoding="utf-8")
        )

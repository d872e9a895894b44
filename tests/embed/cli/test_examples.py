"""The saved answers under examples/ get the outcomes that they record."""

import subprocess
import sys

from harness import PROGRAM, ROOT, CommandTest


class Examples(CommandTest):
    def test_saved_answers(self):
        process = subprocess.run(
            [sys.executable, ROOT / "examples" / "show.py", PROGRAM], capture_output=True, text=True
        )
        self.assertEqual(process.returncode, 0, process.stdout + process.stderr)
        for outcome in ("ACCEPTED", "REPAIRED", "FALLBACK", "REJECTED"):
            self.assertIn(outcome, process.stdout)

    def test_dump_shows_a_rule_as_bytecode(self):
        listing = self.gatelang("dump", ROOT / "examples" / "order" / "order.guard").out
        self.assertRegex(listing, r"check_number +r\d+ 1\.\.999")
        self.assertRegex(listing, r"multiply +(r\d+) r\d+ r\d+ .*\n +\d+  jump_compare +r\d+ \1\b")

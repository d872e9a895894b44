"""Runs the program as a user would, in a temporary directory for each test.

CTest runs each test_*.py here. To run one by hand: python3 -m unittest discover -s tests/embed/cli -p test_check.py
"""

import json
import os
import pty
import subprocess
import tempfile
import unittest
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
PROGRAM = str(Path(os.environ.get("GATELANG", ROOT / "build" / "gatelang")).resolve())
TIMEOUT = 300


@dataclass
class Run:
    status: int
    out: str
    err: str

    def json(self):
        return json.loads(self.out)

    def json_lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


def as_bytes(data):
    """Returns bytes unchanged, encodes text as UTF-8, and serializes any other value as JSON."""
    if isinstance(data, bytes):
        return data
    return (data if isinstance(data, str) else json.dumps(data)).encode()


def json_lines(*lines):
    return b"".join(as_bytes(line) + b"\n" for line in lines)


class CommandTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.directory = Path(directory.name)

    def write(self, name, data):
        """Writes `data` to the file `name` in the test's directory, and returns `name`."""
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(data))
        return name

    def read(self, name):
        return (self.directory / name).read_bytes().decode()

    def gatelang(self, *arguments, stdin=b"", status=0, **popen):
        """Runs the program, whose output must be UTF-8, and asserts its exit status unless `status` is None."""
        options = {"cwd": self.directory, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **popen}
        process = subprocess.run([PROGRAM, *map(str, arguments)], input=as_bytes(stdin), timeout=TIMEOUT, **options)
        run = Run(process.returncode, (process.stdout or b"").decode(), (process.stderr or b"").decode())
        if status is not None:
            self.assertEqual(run.status, status, f"{arguments}\n{run.out[:2000]}{run.err[:2000]}")
        return run

    def assert_error(self, arguments, *phrases, stdin=b""):
        """Asserts exit status 2, empty standard output, and each of `phrases` in standard error."""
        run = self.gatelang(*arguments, stdin=stdin, status=2)
        self.assertEqual(run.out, "")
        for phrase in phrases:
            self.assertIn(phrase, run.err)

    def start_on_terminal(self, *arguments, **environment):
        """Starts the program on a pseudo-terminal. Returns the process and the terminal's parent descriptor."""
        parent_descriptor, child_descriptor = pty.openpty()
        self.addCleanup(os.close, parent_descriptor)
        variables = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment}
        process = subprocess.Popen(
            [PROGRAM, *arguments],
            cwd=self.directory,
            env=variables,
            stdin=subprocess.PIPE,
            stdout=child_descriptor,
            stderr=child_descriptor,
        )
        os.close(child_descriptor)
        return process, parent_descriptor

    def run_on_terminal(self, *arguments, **environment):
        """Returns all that the program writes when standard output and standard error are a terminal."""
        return read_terminal(*self.start_on_terminal(*arguments, **environment))


def read_terminal(process, parent_descriptor):
    process.stdin.close()
    output = b""
    # Linux reports the end of a terminal as an error.
    with suppress(OSError):
        while chunk := os.read(parent_descriptor, 65536):
            output += chunk
    process.wait(TIMEOUT)
    return output.decode().replace("\r\n", "\n")

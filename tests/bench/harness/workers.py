"""Times implementations side by side, and requires the same results from all.

A worker is a process that loads one log and then answers each request on its standard input with a line of JSON:

    results             the result of each line of the log
    time SECONDS        nanoseconds a line, over whole passes that last at least that long
    threads N SECONDS   the same for N threads by the wall clock, and the cores that they got (bench_worker only)

A time is the lesser of wall and processor time. That excludes descheduled time, and garbage collection on
another core.
"""

import json
import math
import re
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from .environment import BenchError, BenchmarkEnvironment, Command, Record

ROUND_SECONDS = 0.01


class Worker:
    def __init__(self, command: Command) -> None:
        self.command = command
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def send_request(self, request: str) -> Any:
        assert self.process.stdin and self.process.stdout
        print(request, file=self.process.stdin, flush=True)
        if reply := self.process.stdout.readline():
            return json.loads(reply)
        raise BenchError(f"{' '.join(map(str, self.command))} stopped")

    def read_peak_mebibytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024


@contextmanager
def start_workers[Key](commands: Mapping[Key, Command]) -> Iterator[dict[Key, Worker]]:
    with ExitStack() as stack:
        workers = {name: Worker(command) for name, command in commands.items()}
        for worker in workers.values():
            stack.enter_context(worker.process)
        yield workers


def run_interleaved[Key, Measure](trials: Mapping[Key, Callable[[], Measure]], rounds: int) -> dict[Key, list[Measure]]:
    """Interleaving spreads the machine's load over all implementations."""
    measures: dict[Key, list[Measure]] = {name: [] for name in trials}
    for _ in range(rounds):
        for name, trial in trials.items():
            measures[name].append(trial())
    return measures


def time_workers[Key](workers: Mapping[Key, Worker], rounds: int) -> dict[Key, float]:
    """Each worker's best nanoseconds a line."""
    for worker in workers.values():
        worker.send_request("time 0")  # Waits until it has loaded, and fills its caches.
    trials = {name: partial(worker.send_request, f"time {ROUND_SECONDS}") for name, worker in workers.items()}
    return {name: min(times) for name, times in run_interleaved(trials, rounds).items()}


def are_equivalent(ours: Any, theirs: Any) -> bool:
    """Peers compute in doubles, so fractions may differ in their last digits."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours.keys() == theirs.keys() and all(are_equivalent(ours[key], theirs[key]) for key in ours)
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(map(are_equivalent, ours, theirs, strict=False))
    if {type(ours), type(theirs)} in ({float}, {float, int}):
        return math.isclose(ours, theirs, rel_tol=1e-11)
    return type(ours) is type(theirs) and ours == theirs


def find_differences(ours: list[Record], theirs: list[Record]) -> list[int]:
    """The lines whose outcome, gate or value differ."""

    def get_compared_fields(result: Record) -> list[Any]:
        return [result.get("outcome"), result.get("gate") or None, result["value"]]

    pairs = enumerate(zip(ours, theirs, strict=True))
    return [
        line for line, (one, other) in pairs if not are_equivalent(get_compared_fields(one), get_compared_fields(other))
    ]


def require_agreement(reference: Worker, others: Mapping[str, Worker]) -> None:
    ours = reference.send_request("results")
    for name, worker in others.items():
        theirs = worker.send_request("results")
        if lines := find_differences(ours, theirs):
            raise BenchError(
                f"{name} differs from Gatelang on {len(lines)} lines of {worker.command[-1]}, first on line "
                f"{lines[0] + 1}:\n  {json.dumps(ours[lines[0]]):.1500}\n  {json.dumps(theirs[lines[0]]):.1500}"
            )


@dataclass
class Run:
    """One whole process."""

    nanoseconds: float
    mebibytes: float
    output: str


def run_once(environment: BenchmarkEnvironment, command: Command, stdin: str) -> Run:
    launch = [environment.programs / "bench_process", *command]
    process = subprocess.run(launch, input=stdin, capture_output=True, encoding="utf-8")
    if process.returncode != 0:
        raise BenchError(f"{' '.join(map(str, command))} failed:\n{process.stderr[:1500]}")
    output, _, figures = process.stdout.rstrip().rpartition("\n")
    wall, processor, kibibytes = map(float, figures.split())
    return Run(min(wall, processor), kibibytes / 1024, output)


def time_processes[Key](
    environment: BenchmarkEnvironment,
    commands: Mapping[Key, Command],
    rounds: int,
    stdin: Mapping[Key, str] | None = None,
) -> dict[Key, Run]:
    """Each command's fastest run."""
    trials = {
        name: partial(run_once, environment, line, stdin[name] if stdin else "") for name, line in commands.items()
    }
    return {name: min(runs, key=lambda run: run.nanoseconds) for name, runs in run_interleaved(trials, rounds).items()}

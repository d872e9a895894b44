"""Whole processes: replaying a log, and starting up."""

import json
from collections import Counter

from .environment import BENCH, BenchError, BenchmarkEnvironment, Command, get_example_path, log_progress
from .interfaces import FAULT_RATE
from .report import Table, format_duration, format_ratio
from .workers import time_processes

DISTINCT_LINES = 1000
# Copies of those lines: enough that start-up is a small part of either time.
COPIES = {
    "TypeBox": {"order": 400, "recipe": 40, "invoices": 20},
    "jsonschema": {"order": 60, "recipe": 12, "invoices": 4},
}


def measure_replay(environment: BenchmarkEnvironment) -> Table:
    table = Table("`replay`, whole process, one thread", ["log", "Gatelang", "script", "its time", "lead"])
    scripts: list[tuple[str, Command]] = [
        ("TypeBox", ["node", environment.node_scripts / "replay.js"]),
        ("jsonschema", [environment.python, "-B", BENCH / "python" / "replay.py"]),
    ]
    for workload in environment.options.workloads:
        log_progress(f"replaying {workload}")
        lines = environment.generate_workload(workload, DISTINCT_LINES, faults=FAULT_RATE)
        for peer, script in scripts:
            log = environment.save_log(f"replay {workload} {peer}", lines, COPIES[peer][workload])
            replay: Command = [environment.gatelang, "replay", get_example_path(workload), log, "--jobs", "1", "--json"]
            commands = {"ours": replay, peer: [*script, workload, log]}
            ours, theirs = time_processes(environment, commands, max(1, environment.rounds // 8)).values()
            counts = [Counter(json.loads(run.output)["outcomes"]) for run in (ours, theirs)]
            if counts[0] != counts[1]:
                raise BenchError(f"on {log}, Gatelang counts {counts[0]} and {peer} {counts[1]}")
            table.rows.append(
                [f"{workload}, {len(lines) * COPIES[peer][workload]:,} lines", format_duration(ours.nanoseconds), peer]
                + [format_duration(theirs.nanoseconds), format_ratio(theirs.nanoseconds / ours.nanoseconds)]
            )
    return table


def measure_startup(environment: BenchmarkEnvironment) -> Table:
    (line,) = environment.generate_workload("invoices", 1)
    answer, given = (
        environment.save_input("answer.txt", line["content"]),
        environment.save_input("given.json", json.dumps(line["given"])),
    )
    check: Command = [environment.gatelang, "check", get_example_path("invoices"), answer, "--given", given, "--json"]
    ours, node = time_processes(environment, {"ours": check, "node": ["node", "-e", "0"]}, environment.rounds).values()
    share = ours.nanoseconds / node.nanoseconds
    rows = [
        ["time", format_duration(ours.nanoseconds), format_duration(node.nanoseconds), format_ratio(share)],
        ["peak memory", f"{ours.mebibytes:.1f} MiB", f"{node.mebibytes:.1f} MiB"],
    ]
    columns = ["", "Gatelang", "`node -e 0`", "share"]
    return Table("Start-up", columns, rows, "The process compiles `invoices.guard` and checks one answer.")

"""Text in, result out: each interface beside its peers, on the same answers."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from .environment import BENCH, BenchError, BenchmarkEnvironment, Command, Record, get_example_path, log_progress
from .report import Table, format_duration, format_ratio
from .workers import find_differences, require_agreement, run_interleaved, start_workers, time_workers

WORKLOADS = ["order", "recipe", "invoices"]
DEFAULT_SIZE = 8
FAULT_RATE = 0.3
# Enough answers that the processor cannot learn their branches, and few enough for a short pass.
ANSWERS_BY_SIZE = {1: 1500, DEFAULT_SIZE: 400, 500: 10}
ORDERS = 3000
MIN_CORES_FOR_TWO_THREADS = 1.8

CPP, C, PYTHON, NODE = "Gatelang, C++", "Gatelang, C", "Gatelang, Python", "Gatelang, Node"
WASM = "Gatelang, WebAssembly"
PARSERS = ["basic_parser", "reader"]
SIMDJSON = "simdjson"
CLEAN_ONLY = [*PARSERS, SIMDJSON]
NODE_PEERS = ["TypeBox", "Ajv", "Zod"]
PYTHON_PEERS = ["msgspec", "Pydantic"]
PEERS = NODE_PEERS + PYTHON_PEERS
IMPLEMENTATIONS_BY_ROW = {
    "cpp": [CPP, *PEERS],
    "c": [C, *PEERS],
    "simdjson": [SIMDJSON],
    "parser": PARSERS,
    "python": [PYTHON, *PYTHON_PEERS],
    "node": [NODE, "Zod"],
    "wasm": [WASM, NODE],
}


@dataclass
class Case:
    workload: str
    size: int = DEFAULT_SIZE
    faults: float = 0
    nanoseconds: dict[str, float] = field(default_factory=dict)

    @property
    def label(self) -> str:
        if self.workload not in WORKLOADS:
            return self.workload
        return self.workload + ("" if self.workload == "order" else f" of {self.size}") + self.condition

    @property
    def condition(self) -> str:
        return f", {self.faults:.0%} faulty" if self.faults else ""

    def format_durations(self, *implementations: str) -> list[str]:
        return [format_duration(self.nanoseconds[name]) for name in implementations]

    def compute_speedup(self, ours: str, *peers: str) -> float:
        return min(self.nanoseconds[peer] for peer in peers) / self.nanoseconds[ours]


def build_command(environment: BenchmarkEnvironment, implementation: str, rules: Path, log: Path) -> Command:
    name = implementation.partition(",")[0].lower()
    if implementation in (NODE, WASM, *NODE_PEERS):
        backend = f"GATELANG_BACKEND={'wasm' if implementation == WASM else 'addon'}"
        return ["env", backend, "node", environment.node_scripts / "worker.js", name, rules, log]
    if implementation == SIMDJSON:
        return [environment.simdjson_worker, name, rules, log]
    if implementation in (PYTHON, *PYTHON_PEERS):
        return [environment.python, "-B", BENCH / "python" / "worker.py", name, rules, log]
    return [
        environment.programs / "bench_worker",
        {CPP: "check", C: "c"}.get(implementation, implementation),
        rules,
        log,
    ]


def generate_log(environment: BenchmarkEnvironment, case: Case) -> Path:
    count = ORDERS if case.workload == "order" else ANSWERS_BY_SIZE[case.size]
    lines = environment.generate_workload(case.workload, count, case.size, case.faults)
    return environment.save_log(case.label, [line | {"guard": case.workload} for line in lines])


def measure_case(
    environment: BenchmarkEnvironment, case: Case, implementations: list[str], rules: Path, log: Path
) -> None:
    log_progress(f"timing {case.label}")
    with start_workers({name: build_command(environment, name, rules, log) for name in implementations}) as workers:
        require_agreement(workers[CPP], {name: workers[name] for name in workers if name not in (CPP, *PARSERS)})
        case.nanoseconds = time_workers(workers, environment.rounds)


def measure_real_answers(environment: BenchmarkEnvironment, implementations: list[str]) -> Case:
    """The peers' salvage is simpler, so the answers that one of them reads differently are left out."""
    rules = BENCH / "workloads" / "real.guard"
    lines: list[Record] = [
        {"guard": file.stem, "content": json.loads(line)["content"]}
        for file in sorted(environment.options.real_answers.glob("*.jsonl"))
        for line in file.read_bytes().splitlines()
    ]
    if not lines:
        raise BenchError(f"there are no answers in {environment.options.real_answers}/*.jsonl")
    log = environment.save_log("real", lines)
    with start_workers(
        {name: build_command(environment, name, rules, log) for name in implementations if name in (CPP, *PEERS)}
    ) as workers:
        results = [worker.send_request("results") for worker in workers.values()]
    disputed = {line for theirs in results for line in find_differences(results[0], theirs)}
    agreed = [line for number, line in enumerate(lines) if number not in disputed]
    case = Case(f"{len(agreed):,} of {len(lines):,} real answers")
    measure_case(environment, case, implementations, rules, environment.save_log("real", agreed))
    return case


def compute_geometric_means(cases: list[Case], ours: str, peers: list[str]) -> dict[str, float]:
    """Over the three workloads, for each size and share of faults. An order has only one size."""
    means = {}
    for recipe in (case for case in cases if case.workload == "recipe"):
        group = [c for c in cases if c.faults == recipe.faults and (c.workload == "order" or c.size == recipe.size)]
        leads = [case.compute_speedup(ours, *peers) for case in group if case.workload in WORKLOADS]
        if len(leads) == len(WORKLOADS):
            means[f"geometric mean, size {recipe.size}{recipe.condition}"] = geometric_mean(leads)
    return means


def build_native_table(cases: list[Case], ours: str, shown: list[str]) -> Table:
    table = Table(f"{ours} beside the fastest peer", ["answers", "Gatelang", *shown, "lead"])
    for case in cases:
        table.rows.append(
            [case.label, *case.format_durations(ours, *shown), format_ratio(case.compute_speedup(ours, *PEERS))]
        )
    for label, mean in compute_geometric_means(cases, ours, PEERS).items():
        table.rows.append([label, *[""] * (1 + len(shown)), format_ratio(mean)])
    return table


def build_parser_table(cases: list[Case]) -> Table:
    rows = [
        [
            case.label,
            *case.format_durations(CPP, *PARSERS),
            format_ratio(case.compute_speedup("reader", CPP)),
            format_ratio(case.compute_speedup("basic_parser", CPP)),
        ]
        for case in cases
        if "reader" in case.nanoseconds
    ]
    columns = ["answers", "whole check", "bare parser", "reader", "over reader", "over bare parser"]
    remark = (
        "The bare parser is Boost.JSON's `basic_parser` with a handler that does nothing. "
        "The reader is Gatelang's own on top of it, which keeps the values."
    )
    return Table("A whole check beside parsing alone", columns, rows, remark)


def build_comparison_table(cases: list[Case], title: str, ours: str, peers: list[str]) -> Table:
    cases = [case for case in cases if peers[0] in case.nanoseconds]
    table = Table(title, ["answers", "Gatelang", *(f"over {peer}" for peer in peers)])
    for case in cases:
        leads = [case.compute_speedup(ours, peer) for peer in peers]
        table.rows.append([case.label, *case.format_durations(ours), *map(format_ratio, leads)])
    means = [compute_geometric_means(cases, ours, [peer]) for peer in peers]
    table.rows += [[label, "", *(format_ratio(mean[label]) for mean in means)] for label in means[0]]
    return table


TABLES: dict[str, Callable[[list[Case]], Table]] = {
    "cpp": partial(build_native_table, ours=CPP, shown=PEERS),
    "c": partial(build_native_table, ours=C, shown=[]),
    "parser": build_parser_table,
    "simdjson": partial(build_comparison_table, title=f"{CPP} beside simdjson", ours=CPP, peers=[SIMDJSON]),
    "python": partial(build_comparison_table, title=PYTHON, ours=PYTHON, peers=["Pydantic", "msgspec"]),
    "node": partial(build_comparison_table, title=NODE, ours=NODE, peers=["Zod"]),
    "wasm": partial(build_comparison_table, title=WASM, ours=WASM, peers=[NODE]),
}


def measure_interfaces(environment: BenchmarkEnvironment, rows: list[str]) -> list[Table]:
    """One measurement of each log serves all the rows."""
    for language in {"node" if row == "wasm" else row for row in rows} & {"python", "node"}:
        environment.install_package(language)
    implementations = list(dict.fromkeys([CPP, *(name for row in rows for name in IMPLEMENTATIONS_BY_ROW[row])]))
    checkers = [name for name in implementations if name not in CLEAN_ONLY]
    cases = [
        Case(workload, size, faults)
        for workload in environment.options.workloads
        for size in ([DEFAULT_SIZE] if workload == "order" else environment.options.sizes)
        for faults in ((0,) if set(rows) <= {"parser", "simdjson"} else (0, FAULT_RATE))
    ]
    for case in cases:
        measure_case(
            environment,
            case,
            checkers if case.faults else implementations,
            get_example_path(case.workload),
            generate_log(environment, case),
        )
    default_cases = {case.workload: case for case in cases if (case.size, case.faults) == (DEFAULT_SIZE, 0)}
    if environment.options.real_answers:
        cases.append(measure_real_answers(environment, checkers))
    tables = [TABLES[row](cases) for row in rows]
    tables[0].bars = {
        workload: {name: case.nanoseconds[name] for name in checkers if name != WASM}
        for workload, case in default_cases.items()
    }
    return tables


def measure_threads(environment: BenchmarkEnvironment) -> Table:
    table = Table("Two threads sharing one program", ["answers", "one thread", "two", "cores given", "gain"])
    for case in map(Case, environment.options.workloads):
        with start_workers(
            {CPP: build_command(environment, CPP, get_example_path(case.workload), generate_log(environment, case))}
        ) as workers:
            trials = {count: partial(workers[CPP].send_request, f"threads {count} 0.05") for count in (1, 2)}
            (one, _), (two, cores) = map(min, run_interleaved(trials, 2 * environment.rounds).values())
        row = [case.label, format_duration(one), format_duration(two), f"{cores:.2f}", format_ratio(one / two)]
        table.rows.append(row if cores >= MIN_CORES_FOR_TWO_THREADS else [*row[:-1], "not shown: too few cores"])
    return table

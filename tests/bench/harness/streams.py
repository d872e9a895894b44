"""Streaming one answer in small chunks, beside incremental parsers that validate each element."""

from .environment import BENCH, BenchmarkEnvironment, Command, get_example_path, log_progress
from .report import Table, format_duration, format_ratio
from .workers import require_agreement, start_workers, time_workers

# The number of steps in a recipe of about each size.
STEP_COUNTS = {"2.5 kB": 8, "50 kB": 180, "500 kB": 1800}
CHUNK_SIZES = (4, 64)
COLUMNS = [
    "answer",
    "chunk",
    "C++",
    "of Boost.JSON's time",
    "Python",
    "lead over ijson and Pydantic",
    "Node",
    "lead over @streamparser/json and Zod",
]


def measure_streams(environment: BenchmarkEnvironment) -> Table:
    log_progress("timing streams")
    table = Table("Streaming", COLUMNS)
    rules = get_example_path("recipe")
    environment.install_package("python")
    environment.install_package("node")
    native: Command = [environment.programs / "bench_worker"]
    python: Command = [environment.python, "-B", BENCH / "python" / "worker.py"]
    node: Command = ["node", environment.node_scripts / "worker.js"]
    jobs = {
        "C++": (native, "stream"),
        "Boost.JSON": (native, "basic_parser"),
        "Python": (python, "stream"),
        "ijson": (python, "ijson"),
        "Node": (node, "stream"),
        "streamparser": (node, "streamparser"),
    }
    for label, step_count in STEP_COUNTS.items():
        answers = environment.generate_workload("recipe", max(1, 400 // step_count), step_count)
        log = environment.save_log(f"stream of {label}", [answer | {"guard": "recipe"} for answer in answers])
        for chunk_size in CHUNK_SIZES:
            commands: dict[str, Command] = {
                name: [*program, f"{job}-{chunk_size}", rules, log] for name, (program, job) in jobs.items()
            }
            with start_workers(commands) as workers:
                require_agreement(workers["C++"], {name: workers[name] for name in jobs if name != "Boost.JSON"})
                times = time_workers(workers, environment.rounds)
            table.rows.append(
                [
                    label,
                    f"{chunk_size} bytes",
                    format_duration(times["C++"]),
                    format_ratio(times["C++"] / times["Boost.JSON"]),
                    format_duration(times["Python"]),
                    format_ratio(times["ijson"] / times["Python"]),
                    format_duration(times["Node"]),
                    format_ratio(times["streamparser"] / times["Node"]),
                ]
            )
    table.remark = (
        "Each time covers a whole valid recipe, from the first chunk to the result. Boost.JSON parses the same chunks"
        " with a handler that does nothing."
    )
    return table

"""Formulas beside cel-js, and a whole tool spec beside parsing it."""

import json
from random import Random

from .environment import BenchError, BenchmarkEnvironment, Command, Record, get_example_path
from .report import Table, format_duration, format_ratio
from .workers import require_agreement, start_workers, time_workers

# Each is the same text in both languages: CEL does not mix whole numbers with doubles. An input has a range and a
# number of decimal places, or is true or false.
CALCULATORS: dict[str, tuple[str, dict[str, tuple[float, float, int] | None]]] = {
    "Split a bill": (
        "bill * (1.0 + tip / 100.0) / people",
        {"bill": (10, 400, 2), "tip": (5, 25, 0), "people": (1, 9, 0)},
    ),
    "Body mass index": ("weight / (height * height)", {"weight": (45, 120, 1), "height": (1.5, 2, 2)}),
    "Celsius to Fahrenheit": ("celsius * 1.8 + 32.0", {"celsius": (-10, 40, 1)}),
    "Price with a discount": (
        "member && price > 50.0 ? price * quantity * 0.9 : price * quantity",
        {"member": None, "price": (5, 200, 2), "quantity": (1, 12, 0)},
    ),
    "Overtime pay": ("hours * wage + max(hours - 40.0, 0.0) * wage * 0.5", {"hours": (20, 60, 1), "wage": (11, 45, 2)}),
    "Screen diagonal": ("round(sqrt(width * width + height * height))", {"width": (20, 160, 0), "height": (10, 90, 0)}),
    "Loan payment": (
        "loan * rate / 1200.0 / (1.0 - pow(1.0 + rate / 1200.0, -months))",
        {"loan": (1000, 400_000, 0), "rate": (1, 9, 2), "months": (12, 360, 0)},
    ),
}
CALLS_EACH = 50


def generate_calls(rng: Random) -> list[Record]:
    def value(kind: tuple[float, float, int] | None) -> float | bool:
        return round(rng.uniform(kind[0], kind[1]), kind[2]) if kind else rng.random() < 0.5

    return [
        {"content": formula, "given": {name: value(kind) for name, kind in inputs.items()}}
        for _ in range(CALLS_EACH)
        for formula, inputs in CALCULATORS.values()
    ]


def generate_tool_specs() -> list[Record]:
    lines = []
    for title, (formula, inputs) in CALCULATORS.items():
        fields = [{"id": id, "label": id.title(), "type": "number" if kind else "bool"} for id, kind in inputs.items()]
        outputs = [{"id": "result", "label": "Result", "expression": formula}]
        spec = {"name": title, "icon": "calculator", "category": "general", "fields": fields, "outputs": outputs}
        lines.append({"content": json.dumps(spec)})
    return lines


def measure_formulas(environment: BenchmarkEnvironment) -> Table:
    table = Table("Formulas", ["job", "Gatelang", "beside", "its time", "ratio"])
    table.remark = f"The mean over {len(CALCULATORS)} calculators, from a temperature conversion to a loan payment."
    worker, rules = environment.programs / "bench_worker", get_example_path("tool")
    log = environment.save_log("formulas", generate_calls(Random(environment.options.seed)))
    for job in ("parse_and_evaluate", "evaluate"):
        cel: Command = ["node", environment.node_scripts / "cel.js", job, log]
        with start_workers({"ours": [worker, job, rules, log], "cel-js": cel}) as workers:
            require_agreement(workers["ours"], {"cel-js": workers["cel-js"]})
            ours, theirs = time_workers(workers, environment.rounds).values()
        table.rows.append(
            [
                job.replace("_", " "),
                format_duration(ours),
                "cel-js",
                format_duration(theirs),
                format_ratio(theirs / ours),
            ]
        )
    log = environment.save_log("tool specs", generate_tool_specs() * CALLS_EACH)
    with start_workers({job: [worker, job, rules, log] for job in ("check", "reader")}) as workers:
        if not all(result["ok"] for result in workers["check"].send_request("results")):
            raise BenchError(f"a tool spec in {log} was refused")
        check, parse = time_workers(workers, environment.rounds).values()
    table.rows.append(
        [
            "check a tool spec",
            format_duration(check),
            "reading its JSON",
            format_duration(parse),
            format_ratio(check / parse),
        ]
    )
    return table

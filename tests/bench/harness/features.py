"""Each feature through each interface, at its typical size and at ten times that."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

from . import free_text, quotes, sql
from .environment import BenchError, BenchmarkEnvironment, Command, Record, get_example_path
from .interfaces import CPP, NODE, PYTHON, WASM, C, build_command
from .report import Table, format_duration
from .workers import require_agreement, start_workers, time_workers

INTERFACES = [CPP, C, PYTHON, NODE, WASM]
LINE_COUNT = 10
TOOL_JOBS = {C: "c_tool_calls"} | dict.fromkeys([CPP, PYTHON, NODE, WASM], "tool_calls")


def generate_reply(rng: Random, byte_count: int) -> Record:
    return free_text.generate_reply(rng, byte_count, "")


def generate_quotes(rng: Random, byte_count: int) -> Record:
    document = quotes.generate_document(byte_count, rng)
    return {"content": quotes.generate_answer(document, 0, rng), "given": {"document": document}}


def generate_receipt(rng: Random, line_count: int) -> Record:
    items = [(rng.randrange(1, 6), rng.randrange(50, 3000)) for _ in range(line_count)]
    lines = [
        {"description": "Rye bread", "quantity": count, "unit_price": cents / 100, "amount": count * cents / 100}
        for count, cents in items
    ]
    subtotal = sum(count * cents for count, cents in items)
    tax = round(subtotal * 0.07)
    receipt = {"merchant": "Corner Market", "date": "2025-03-14", "currency": "USD", "lines": lines, "discounts": []}
    totals = {"subtotal": subtotal / 100, "tax_percent": 7, "tax": tax / 100, "total": (subtotal + tax) / 100}
    return {"content": json.dumps({"receipt": receipt | totals}), "given": {"uploaded_on": "2025-03-15"}}


def generate_form(rng: Random, term_count: int) -> Record:
    fields = [{"id": name, "label": name.title(), "type": "number", "min": 1} for name in ("width", "height", "depth")]
    terms = [f"{fields[index % 3]['id']} * {rng.randrange(2, 99)}.5" for index in range(term_count)]
    outputs = [
        {"id": "total", "label": "Total", "expression": " + ".join(terms)},
        {"id": "share", "label": "Share", "expression": "round(100 * width / total, 1)"},
    ]
    spec = {"name": "Estimate", "icon": "ruler", "category": "general", "fields": fields, "outputs": outputs}
    return {"content": json.dumps(spec)}


def generate_query(rng: Random, select_count: int) -> Record:
    selects = [f"SELECT id, status FROM orders WHERE total > {rng.randrange(1000)}" for _ in range(select_count)]
    return {"content": json.dumps({"sql": " UNION ".join(selects)}), "given": {"tables": sql.TABLES}}


def generate_tool_calls(rng: Random, call_count: int) -> Record:
    orders = [{"id": f"o{index}", "total": 100} for index in range(call_count)]
    arguments = [{"order_id": order["id"], "amount": rng.randrange(1, 100), "reason": "Damaged"} for order in orders]
    calls = [
        {"type": "tool_use", "id": f"call_{item['order_id']}", "name": "refund", "input": item} for item in arguments
    ]
    response = {"type": "message", "role": "assistant", "stop_reason": "tool_use", "content": calls}
    return {"content": json.dumps(response), "given": {"orders": orders, "contacts": []}}


@dataclass
class Feature:
    label: str
    guard: str
    typical_size: int
    generate_line: Callable[[Random, int], Record]


FEATURES = [
    Feature("free text: bytes", "chat", 2500, generate_reply),
    Feature("100 quotes: bytes of source", "evidence", 20_000, generate_quotes),
    Feature("a receipt's sums: lines", "receipt", 8, generate_receipt),
    Feature("a form's formulas: terms", "tool", 3, generate_form),
    Feature("SQL: selects", "query", 1, generate_query),
    Feature("tool calls with a policy: calls", "support", 2, generate_tool_calls),
]


def build_feature_command(environment: BenchmarkEnvironment, feature: Feature, interface: str, log: Path) -> Command:
    is_example = feature.guard != "evidence"
    rules = get_example_path(feature.guard) if is_example else environment.save_input("quotes.guard", quotes.RULES)
    command = build_command(environment, interface, rules, log)
    # The job's name precedes the rules and the log.
    return [*command[:-3], TOOL_JOBS[interface], rules, log] if feature.guard == "support" else command


def measure_feature(environment: BenchmarkEnvironment, feature: Feature, size: int) -> list[str]:
    rng = Random(environment.options.seed)
    lines = [feature.generate_line(rng, size) | {"guard": feature.guard} for _ in range(LINE_COUNT)]
    log = environment.save_log(f"{feature.label} {size}", lines)
    interfaces = [name for name in INTERFACES if (name, feature.guard) != (WASM, "query")]
    with start_workers(
        {name: build_feature_command(environment, feature, name, log) for name in interfaces}
    ) as workers:
        if any(result["outcome"] not in ("accepted", "repaired") for result in workers[CPP].send_request("results")):
            raise BenchError(f"an answer in {log} was refused")
        require_agreement(workers[CPP], workers)
        return [feature.label, f"{size:,}", *map(format_duration, time_workers(workers, environment.rounds).values())]


def measure_features(environment: BenchmarkEnvironment) -> Table:
    environment.install_package("python")
    environment.install_package("node")
    columns = ["feature: what grows", "size", *(name.partition(", ")[2] for name in INTERFACES)]
    rows = [measure_feature(environment, item, scale * item.typical_size) for item in FEATURES for scale in (1, 10)]
    return Table("Features", columns, rows, "Every answer is valid. WebAssembly has no SQL.")

"""Time and memory at one size and at ten times it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random
from string import ascii_lowercase

from .environment import BenchError, BenchmarkEnvironment, Command, Record, get_example_path, log_progress
from .report import Table, format_duration, format_ratio
from .workers import start_workers, time_processes, time_workers

ANSWERS = 20

# Rules, and a log.
Inputs = tuple[Path, list[Record]]


def generate_words(environment: BenchmarkEnvironment, count: int) -> list[str]:
    rng = Random(environment.options.seed)
    return ["".join(rng.choices(ascii_lowercase, k=10)) for _ in range(count)]


def make_recipe_factory(edit: Callable[[str], str] = str) -> Callable[[BenchmarkEnvironment, int], Inputs]:
    def make(environment: BenchmarkEnvironment, steps: int) -> Inputs:
        lines = environment.generate_workload("recipe", ANSWERS, steps)
        return get_example_path("recipe"), [{"content": edit(line["content"])} for line in lines]

    return make


def add_reasoning(text: str) -> str:
    """A reasoning block about as long as the answer, then prose and a fence."""
    thought = "A step looks like {heading, body}, see [1]. " * (len(text) // 44)
    return f"<think>{thought}</think>\nHere it is:\n```json\n{text}\n```"


def truncate_answer(text: str) -> str:
    return text[:-10]


def append_junk(text: str) -> str:
    return json.dumps(json.loads(text) | {"tips": ["As an AI language model, I cannot cook."]}, ensure_ascii=False)


def wrap_in_response(text: str) -> str:
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}
    usage = {"prompt_tokens": 900, "completion_tokens": len(text) // 4}
    return json.dumps({"object": "chat.completion", "model": "small", "choices": [choice], "usage": usage})


def generate_bad_verdicts(environment: BenchmarkEnvironment, count: int) -> Inputs:
    lines = environment.generate_workload("invoices", ANSWERS, count)
    return get_example_path("invoices"), [
        line | {"content": line["content"].replace('"risk": "', '"risk": "un')} for line in lines
    ]


def generate_long_history(environment: BenchmarkEnvironment, records: int) -> Inputs:
    (line,) = environment.generate_workload("invoices", 1)
    history = line["given"]["history"]
    history += [history[0] | {"doc_id": f"old_{number}"} for number in range(records - len(history))]
    return get_example_path("invoices"), [line]


def generate_large_set(environment: BenchmarkEnvironment, members: int) -> Inputs:
    words = generate_words(environment, members)
    rules = f"set Code {{ {', '.join(words)} }}\nguard codes v1 {{ output {{ codes: [Code] }} }}\n"
    rng = Random(environment.options.seed)
    lines = [{"content": json.dumps({"codes": rng.sample(words, 50)})} for _ in range(ANSWERS)]
    return environment.save_input(f"set {members}.guard", rules), lines


def generate_many_patterns(environment: BenchmarkEnvironment, count: int) -> Inputs:
    forms = [r"/\b{} (now|today)\b/i", r"/^{}[,:]/", r"/\bthe {}s? \d+/"]
    patterns = [
        f"  no_{word}: {forms[index % 3].format(word)}\n"
        for index, word in enumerate(generate_words(environment, count))
    ]
    step = "{ heading: string, body: string }"
    shape = f"{{ title: string, summary: string, difficulty: string, steps: [{step}], tips: [string] }}"
    rules = f"junk Many {{\n{''.join(patterns)}}}\nguard recipe v1 {{\n  junk Many\n  output {shape}\n}}\n"
    return environment.save_input(f"junk {count}.guard", rules), environment.generate_workload("recipe", ANSWERS)


@dataclass
class GrowthCase:
    label: str
    size: int
    # The name of a bench_worker job.
    job: str
    make: Callable[[BenchmarkEnvironment, int], Inputs]
    # The outcome that every line must have, so that the case measures what its label says.
    outcome: str = "accepted"


GROWTH_CASES = [
    GrowthCase("a clean recipe: steps", 8, "check", make_recipe_factory()),
    GrowthCase("salvage from reasoning and a fence: steps", 8, "check", make_recipe_factory(add_reasoning), "repaired"),
    GrowthCase("a cut answer, with its message: steps", 8, "report", make_recipe_factory(truncate_answer), "rejected"),
    GrowthCase("junk, with its message: steps", 8, "report", make_recipe_factory(append_junk), "rejected"),
    GrowthCase("a repair in each verdict, with messages: verdicts", 8, "report", generate_bad_verdicts, "repaired"),
    GrowthCase("a provider's response: steps", 8, "response", make_recipe_factory(wrap_in_response)),
    GrowthCase("a ladder of three calls: steps", 8, "ladder", make_recipe_factory()),
    GrowthCase("`given`: records", 10_000, "check", generate_long_history),
    GrowthCase("`given`, prepared: records", 10_000, "prepared", generate_long_history),
    GrowthCase("50 members of a set: its members", 1000, "check", generate_large_set),
    GrowthCase("compiling that set: members", 1000, "load", generate_large_set),
    GrowthCase("a recipe: junk patterns", 100, "check", generate_many_patterns),
    GrowthCase("compiling that list: patterns", 100, "load", generate_many_patterns),
]


def format_growth_row(label: str, size: int, nanoseconds: list[float], mebibytes: list[float]) -> list[str]:
    growth = nanoseconds[1] / nanoseconds[0]
    return [
        label,
        f"{size:,} → {10 * size:,}",
        " → ".join(map(format_duration, nanoseconds)),
        format_ratio(growth),
        " → ".join(f"{peak:.1f}" for peak in mebibytes),
    ]


def measure_library_growth(environment: BenchmarkEnvironment, case: GrowthCase) -> list[str]:
    commands: dict[int, Command] = {}
    for size in (case.size, 10 * case.size):
        rules, lines = case.make(environment, size)
        log = environment.save_log(f"{case.label} {size}", lines[:1] if case.job == "load" else lines)
        commands[size] = [environment.programs / "bench_worker", case.job, rules, log]
    with start_workers(commands) as workers:
        nanoseconds = list(time_workers(workers, environment.rounds).values())
        mebibytes = [worker.read_peak_mebibytes() for worker in workers.values()]
        outcomes = {result["outcome"] for worker in workers.values() for result in worker.send_request("results")}
    if outcomes != {case.outcome}:
        raise BenchError(f"{case.label}: the answers should be {case.outcome}, but are {sorted(outcomes)}")
    return format_growth_row(case.label, case.size, nanoseconds, mebibytes)


def generate_rule_file(lines: int) -> str:
    """Ten lines for each type, counting its field in the guard."""
    numbers = range(lines // 10)
    types = [
        f"## Part {n} of the form.\ntype Part{n} {{\n"
        f"  name:  string size 1..80\n  count: int in 0..{n + 9} else clamp\n"
        f'  grade: Grade else "low"\n\n  rule enough_{n}: grade != "high" || count > 0\n}}\n\n'
        for n in numbers
    ]
    fields = [f"    part_{n}: Part{n}\n" for n in numbers]
    return f"set Grade {{ low, high }}\n\n{''.join(types)}guard form v1 {{\n  output {{\n{''.join(fields)}  }}\n}}\n"


def generate_editor_session(path: Path, text: str) -> str:
    """Opens the file, asks for a hover and for completions in its first type, and leaves."""
    document = {"uri": path.as_uri()}
    position = {"textDocument": document, "position": {"line": 6, "character": 11}}
    opened = {"textDocument": document | {"languageId": "gatelang", "version": 1, "text": text}}
    messages: list[Record] = [
        {"id": 1, "method": "initialize", "params": {"processId": None, "rootUri": None, "capabilities": {}}},
        {"method": "initialized", "params": {}},
        {"method": "textDocument/didOpen", "params": opened},
        {"id": 2, "method": "textDocument/hover", "params": position},
        {"id": 3, "method": "textDocument/completion", "params": position},
        {"id": 4, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0"} | message) for message in messages]
    return "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)


def measure_command_growth(environment: BenchmarkEnvironment, name: str, lines: int = 500) -> list[str]:
    label = f"`gatelang {name}`, whole process: lines"
    commands: dict[int, Command] = {}
    stdin = {}
    for size in (lines, 10 * lines):
        text = generate_rule_file(size)
        path = environment.save_input(f"{name} {size}.guard", text)
        commands[size] = [environment.gatelang, name, *([path, "--for", "json-schema"] if name == "export" else [])]
        stdin[size] = {"export": "", "fmt": text, "lsp": generate_editor_session(path, text)}[name]
    runs = time_processes(environment, commands, environment.rounds, stdin).values()
    return format_growth_row(label, lines, [run.nanoseconds for run in runs], [run.mebibytes for run in runs])


def measure_growth(environment: BenchmarkEnvironment) -> Table:
    log_progress("timing growth")
    rows = [measure_library_growth(environment, case) for case in GROWTH_CASES]
    rows += [measure_command_growth(environment, name) for name in ("export", "fmt", "lsp")]
    remark = "Memory is the peak of the whole process, with its inputs."
    return Table("Growth", ["job: what grows", "size", "time", "growth", "MiB"], rows, remark)

"""The time that checking 100 quotes takes, by the size of their source."""

import json
import re
from random import Random

from .environment import ROOT, BenchError, BenchmarkEnvironment, Command
from .report import Table, format_duration
from .workers import start_workers, time_workers

QUOTE_COUNT = 100
RULES = """
given document: string
type Evidence { quote: quote from document as span, start = span.start, end = span.end }
guard evidence v1 { output [Evidence else drop] }
"""


def generate_document(byte_count: int, random: Random) -> str:
    """Wrapped lines with the word frequencies of the manual, and some typographic punctuation."""
    words = re.findall(r"[A-Za-z][a-z]*[,.]?", (ROOT / "docs" / "language.md").read_text(encoding="utf-8"))
    words += ["isn’t", "“ﬁnal”", "—", "$1,200.50", "well-known"] * (len(words) // 250)
    lines, size = [], 0
    while size < byte_count:
        lines.append(" ".join(random.choices(words, k=14)))
        size += len(lines[-1].encode()) + 1
    return "\n".join(lines)


def generate_answer(document: str, failure_count: int, random: Random) -> str:
    words = document.split()
    quotes = [words[start : start + 12] for start in random.sample(range(len(words) - 12), QUOTE_COUNT)]
    for quote in quotes[:failure_count]:
        quote[6] = "purportedly"
    return json.dumps([{"quote": " ".join(quote)} for quote in quotes])


def measure_quotes(environment: BenchmarkEnvironment) -> Table:
    table = Table("100 quotes", ["source", "all found", "all found, prepared", "20 fail", "20 fail, prepared"])
    rules = environment.save_input("quotes.guard", RULES)
    worker = environment.programs / "bench_worker"
    for label, byte_count in [("100 kB", 10**5), ("1 MB", 10**6), ("10 MB", 10**7)]:
        random = Random(environment.options.seed)
        document = generate_document(byte_count, random)
        commands: dict[tuple[int, str], Command] = {}
        for failure_count in (0, 20):
            line = {"content": generate_answer(document, failure_count, random), "given": {"document": document}}
            log = environment.save_log(f"quotes-{failure_count}", [line])
            commands |= {(failure_count, job): [worker, job, rules, log] for job in ("check", "prepared")}
        with start_workers(commands) as workers:
            for (failure_count, job), process in workers.items():
                found_count = len(process.send_request("results")[0]["value"])
                if found_count != QUOTE_COUNT - failure_count:
                    raise BenchError(f"the job {job} found {found_count} quotes; {failure_count} should fail")
            table.rows.append([label, *map(format_duration, time_workers(workers, environment.rounds).values())])
    table.remark = "Each quote has 12 words. Unprepared times include folding the source."
    return table

"""Checking a Markdown reply, beside the same checks with `re` and markdown-it-py."""

from random import Random

from .environment import BENCH, BenchmarkEnvironment, Command, Record, get_example_path
from .report import Table, format_duration, format_ratio
from .workers import require_agreement, start_workers, time_workers

PASSAGES = [{"id": index, "url": f"https://example.com/help/article-{index}"} for index in range(1, 7)]
BLOCKS = [
    "You can return most items within {number} days of delivery, provided that they are unused and still in their"
    " original packaging [{id}]. Refunds go back to the card that paid for the order.",
    "## What happens next\n\nThe warehouse inspects each parcel on the day that it arrives. If anything is missing, the"
    " support team writes to you before it changes the amount [1, {id}].",
    "1. Open **Orders** and choose the item.\n2. Print the label, as [the guide]({url}) shows.\n3. Hand the parcel in"
    " at any post office.",
    "Prices changed on 2026-03-{number}, so an order from before that date is refunded at the price of $4{number}.50,"
    " without the shipping fee. The full policy is at {url}.",
    "If you use the API, call `refunds.create` with the order's id, and retry after {number} seconds if the service is"
    " busy. Requests with the same key are processed only once [{id}].",
]


URL_IN_CODE = "Try `curl https://localhost/refunds`."
# The size in bytes and the last paragraph of each kind of reply.
REPLIES = {
    f"{size / 1000:g} kB{label}": (size, ending)
    for size in (2500, 25_000, 250_000)
    for label, ending in (("", ""), (", with a URL in code", URL_IN_CODE))
}


def generate_reply(rng: Random, size: int, ending: str) -> Record:
    text = ""
    while len(text) < size - 80:
        text += rng.choice(BLOCKS).format(number=rng.randrange(10, 29), **rng.choice(PASSAGES)) + "\n\n"
    return {"content": (text + ending).rstrip(), "given": {"passages": PASSAGES}, "guard": "chat"}


def measure_free_text(environment: BenchmarkEnvironment) -> Table:
    table = Table("Free text", ["reply", "Gatelang, C++", "Gatelang, Python", "re and markdown-it-py", "Python's lead"])
    rng, rules = Random(environment.options.seed), get_example_path("chat")
    environment.install_package("python")
    python_worker: Command = [environment.python, "-B", BENCH / "python" / "worker.py"]
    for name, (size, ending) in REPLIES.items():
        log = environment.save_log("chat", [generate_reply(rng, size, ending) for _ in range(max(2, 125_000 // size))])
        commands: dict[str, Command] = {
            "C++": [environment.programs / "bench_worker", "check", rules, log],
            "Python": [*python_worker, "gatelang", rules, log],
            "markdown-it-py": [*python_worker, "markdown-it-py", rules, log],
        }
        with start_workers(commands) as workers:
            require_agreement(workers["C++"], workers)
            native, python, peer = time_workers(workers, environment.rounds).values()
        table.rows.append([name, *map(format_duration, (native, python, peer)), format_ratio(peer / python)])
    table.remark = "Each reply is valid, and is checked with `without Secrets + PersonalData`, `links in` and `cites`."
    return table

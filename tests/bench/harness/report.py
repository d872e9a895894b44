"""Tables of figures, as Markdown."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from .environment import BenchError

START, END = "<!-- figures: written by tests/bench/run --write -->", "<!-- end of figures -->"


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[str]] = field(default_factory=list)
    remark: str = ""
    # For the chart: nanoseconds by workload and implementation.
    bars: dict[str, dict[str, float]] = field(default_factory=dict)

    def format_markdown(self) -> str:
        lines = [self.columns, *(row + [""] * (len(self.columns) - len(row)) for row in self.rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        lines.insert(1, ["-" * width for width in widths])
        grid = "\n".join("| " + " | ".join(map(str.ljust, line, widths, strict=False)) + " |" for line in lines)
        return "\n\n".join(filter(None, [f"### {self.title}", self.remark, grid]))


def format_duration(nanoseconds: float) -> str:
    unit, size = next(
        pair for pair in [("ns", 1), ("µs", 1e3), ("ms", 1e6), ("s", 1e9)] if nanoseconds < 999.5 * pair[1]
    )
    return f"{nanoseconds / size:#.3g}".rstrip(".") + f" {unit}"


def format_ratio(ratio: float) -> str:
    return f"{ratio:.2f}×" if ratio < 10 else f"{ratio:.1f}×"


def write_between_markers(page: Path, figures: str) -> None:
    between = re.compile(f"{re.escape(START)}.*{re.escape(END)}", re.S)
    text, count = between.subn(lambda _: f"{START}\n\n{figures}\n\n{END}", page.read_text(encoding="utf-8"))
    if count != 1:
        raise BenchError(f"{page} lacks the markers {START} and {END}")
    page.write_text(text, encoding="utf-8")

"""The few tables of docs/performance.md, selected from the benchmark's full output."""

from .interfaces import CPP, DEFAULT_SIZE, FAULT_RATE, NODE, PYTHON, WASM, WORKLOADS, C, Case
from .report import Table

CONDITIONS = (0, FAULT_RATE)
# The label on the page, then the table, the row and the columns of our time and of our lead, then the peer.
COMPARISONS = [
    ("parse and evaluate a formula, C++", "Formulas", "parse and evaluate", "Gatelang", "ratio", "cel-js"),
    ("evaluate a formula, C++", "Formulas", "evaluate", "Gatelang", "ratio", "cel-js"),
    ("a 2.5 kB reply, Python", "Free text", "2.5 kB", "Gatelang, Python", "Python's lead", "`re` and markdown-it-py"),
    ("a query, Python", "SQL", "", "Gatelang, Python", "Python's lead", "sqlglot"),
    ("`replay` 40,000 recipes", "`replay`", "recipe, 40,000 lines", "Gatelang", "lead", "a TypeBox script"),
]


def find_table(tables: list[Table], title: str) -> Table:
    """Returns the table with that title, or else the first whose title starts with it."""
    return min((table for table in tables if table.title.startswith(title)), key=lambda table: table.title != title)


def get_cell(table: Table, row_prefix: str, column: str) -> str:
    return next(row for row in table.rows if row[0].startswith(row_prefix))[table.columns.index(column)]


def list_row_labels() -> list[str]:
    labels = []
    for faults in CONDITIONS:
        cases = [Case(workload, DEFAULT_SIZE, faults) for workload in WORKLOADS]
        labels += [*(case.label for case in cases), f"geometric mean, size {DEFAULT_SIZE}{cases[0].condition}"]
    return labels + [Case(workload, 1, faults).label for faults in CONDITIONS for workload in WORKLOADS[1:]]


def join_columns(title: str, remark: str, sources: dict[str, tuple[Table, str]]) -> Table:
    """`sources` gives the table and the column that each new column comes from."""

    def find_cell(table: Table, label: str, column: str) -> str:
        return next((row[table.columns.index(column)] for row in table.rows if row[0] == label), "")

    rows = [
        [label, *(find_cell(table, label, name) for table, name in sources.values())] for label in list_row_labels()
    ]
    return Table(title, ["answers", *sources], rows, remark)


def summarize_tables(tables: list[Table]) -> list[Table]:
    cpp, c = (find_table(tables, f"{name} beside the fastest peer") for name in (CPP, C))
    simdjson, python, node, wasm = (find_table(tables, name) for name in (f"{CPP} beside simdjson", PYTHON, NODE, WASM))
    native = join_columns(
        "C++ and C",
        "The lead is over the fastest of TypeBox, Ajv, Zod, msgspec and Pydantic. "
        "A ratio above 1 means that Gatelang is faster.",
        {
            "C++": (cpp, "Gatelang"),
            "lead": (cpp, "lead"),
            "over simdjson": (simdjson, "over simdjson"),
            "C": (c, "Gatelang"),
            "C's lead": (c, "lead"),
        },
    )
    bindings = join_columns(
        "Python, Node and WebAssembly",
        "Each time includes reading the value.",
        {
            "Python": (python, "Gatelang"),
            "over Pydantic": (python, "over Pydantic"),
            "over msgspec": (python, "over msgspec"),
            "Node": (node, "Gatelang"),
            "over Zod": (node, "over Zod"),
            "WebAssembly": (wasm, "Gatelang"),
        },
    )
    others = Table("Other jobs", ["job", "Gatelang", "beside", "lead"])
    for label, title, row, time_column, lead_column, peer in COMPARISONS:
        table = find_table(tables, title)
        others.rows.append([label, get_cell(table, row, time_column), peer, get_cell(table, row, lead_column)])
    others.rows += [
        ["start the command, compile and check", get_cell(find_table(tables, "Start-up"), "time", "Gatelang")],
        ["load 100 tools, C++", get_cell(find_table(tables, "Loading tools"), "100", "load")],
    ]
    return [native, bindings, find_table(tables, "Streaming"), find_table(tables, "Features"), others]

"""Checking a SQL query, beside parsing and qualifying it with sqlglot."""

import json
from random import Random

from .environment import BENCH, BenchError, BenchmarkEnvironment, Command, get_example_path
from .report import Table, format_duration, format_ratio
from .workers import start_workers, time_workers

TABLES = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, city TEXT, joined TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, total REAL, placed TEXT, status TEXT);
CREATE TABLE items (order_id INTEGER, product TEXT, quantity INTEGER, price REAL);
"""
QUERIES = [
    "SELECT count(*) FROM orders WHERE total > {number}",
    "SELECT name, city FROM customers WHERE joined >= '2026-01-01' ORDER BY name LIMIT {number}",
    "SELECT c.name, sum(o.total) AS spent FROM customers c JOIN orders o ON o.customer_id = c.id"
    " GROUP BY c.name HAVING spent > {number} ORDER BY spent DESC",
    "SELECT product FROM items WHERE order_id IN (SELECT id FROM orders WHERE status = 'paid') AND quantity > {number}",
    "WITH sales AS (SELECT product, sum(quantity * price) AS revenue FROM items GROUP BY product)"
    " SELECT product, rank() OVER (ORDER BY revenue DESC) FROM sales WHERE revenue > {number}",
]


def measure_sql(environment: BenchmarkEnvironment) -> Table:
    rng = Random(environment.options.seed)
    queries = [query.format(number=rng.randrange(1000)) for query in QUERIES * 4]
    lines = [
        {"content": json.dumps({"sql": query}), "given": {"tables": TABLES}, "guard": "query"} for query in queries
    ]
    log, rules = environment.save_log("sql", lines), get_example_path("query")
    environment.install_package("python")
    python_worker: Command = [environment.python, "-B", BENCH / "python" / "worker.py"]
    commands: dict[str, Command] = {
        "C++": [environment.programs / "bench_worker", "check", rules, log],
        "Python": [*python_worker, "gatelang", rules, log],
        "sqlglot": [*python_worker, "sqlglot", rules, log],
    }
    with start_workers(commands) as workers:
        for name, worker in workers.items():
            if any(result["outcome"] != "accepted" for result in worker.send_request("results")):
                raise BenchError(f"{name} rejected a query in {log}")
        native, python, sqlglot = time_workers(workers, environment.rounds).values()
    row = [*map(format_duration, (native, python, sqlglot)), format_ratio(sqlglot / python)]
    remark = f"The mean over {len(QUERIES)} kinds of query. sqlglot parses and qualifies a query, and does not run it."
    return Table("SQL", ["Gatelang, C++", "Gatelang, Python", "sqlglot", "Python's lead"], [row], remark)

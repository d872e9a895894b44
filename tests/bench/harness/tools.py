"""The time and memory that loading tool definitions takes."""

import json

from .environment import BenchmarkEnvironment, Command, get_example_path
from .report import Table, format_duration
from .workers import start_workers, time_processes, time_workers

ARGUMENTS = {"query": "green tea", "limit": 5}


def generate_definitions(tool_count: int) -> str:
    properties = {
        "query": {"type": "string", "description": "The words to search for"},
        "limit": {"type": "integer", "minimum": 1, "maximum": 50},
        "order": {"enum": ["newest", "oldest"]},
    }
    schema = {"type": "object", "properties": properties, "required": ["query"]}
    return json.dumps([{"name": f"search_{index}", "input_schema": schema} for index in range(tool_count)])


def measure_bytes_per_tool(environment: BenchmarkEnvironment) -> float:
    call = {"type": "tool_use", "id": "a", "name": "search_0", "input": ARGUMENTS}
    response = environment.save_input(
        "call.json", json.dumps({"type": "message", "stop_reason": "tool_use", "content": [call]})
    )
    commands: dict[int, Command] = {
        count: [
            environment.gatelang,
            "tools",
            environment.save_input(f"tools-{count}.json", generate_definitions(count)),
            response,
        ]
        for count in (1, 10_001)
    }
    small, large = time_processes(environment, commands, 1).values()
    return (large.mebibytes - small.mebibytes) * 2**20 / 10_000


def measure_tool_loading(environment: BenchmarkEnvironment) -> Table:
    table = Table("Loading tools", ["tools", "load", "for each tool", "load, and check the first call"])
    for tool_count in (1, 100):
        log = environment.save_log("tools", [{"content": generate_definitions(tool_count), "given": ARGUMENTS}])
        worker = environment.programs / "bench_worker"
        jobs = ("load_tools", "load_and_call_tool")
        with start_workers({job: [worker, job, get_example_path("order"), log] for job in jobs}) as workers:
            load_time, call_time = time_workers(workers, environment.rounds).values()
        table.rows.append(
            [
                str(tool_count),
                format_duration(load_time),
                format_duration(load_time / tool_count),
                format_duration(call_time),
            ]
        )
    kilobytes = measure_bytes_per_tool(environment) / 1000
    table.remark = f"Each tool has three parameters, and takes {kilobytes:.1f} kB until its first call compiles it."
    return table

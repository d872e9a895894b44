import copy
import json
import os
import subprocess
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
EXAMPLES = ROOT / "examples"
ORDER = '{"order_id": "ord_00c0ffee", "quantity": 3, "unit_cents": 250, "total_cents": 750, "status": "new"}'
VALID_TICKET = '{"team": "billing", "refund_cents": 500}'
INVALID_TICKET = '{"team": "shipping", "refund_cents": 500}'


def run_process(*command, **options):
    process = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def run_cli(*arguments, **options):
    return run_process(ROOT / "build" / "gatelang", *arguments, **options)


def read_json_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def split_text(text, size):
    return [text[start : start + size] for start in range(0, len(text), size)]


def apply_patches(value, patches):
    """The reference for a stream's in-place updates. Returns the new value."""
    document = {"": value}
    for patch in patches:
        *path, key = (token.replace("~1", "/").replace("~0", "~") for token in patch["path"].split("/"))
        parent = document
        for token in path:
            parent = parent[int(token) if isinstance(parent, list) else token]
        key = int(key) if isinstance(parent, list) else key
        if patch["op"] == "remove":
            del parent[key]
        elif patch["op"] == "append":
            parent[key] += patch["value"]
        elif patch["op"] == "add" and isinstance(parent, list):
            parent.insert(key, copy.deepcopy(patch["value"]))
        else:
            parent[key] = copy.deepcopy(patch["value"])
    return document[""]


def make_completion(text, finish_reason="stop", **members):
    choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": text, **members}}
    usage = {"prompt_tokens": 1000, "completion_tokens": 200, "total_tokens": 1200}
    return {"id": "c", "created": 1, "object": "chat.completion", "model": "m", "choices": [choice], "usage": usage}


def make_tool_completion(*calls, finish_reason="tool_calls"):
    """Each call is a name, and its arguments as a dict or as text."""
    tool_calls = [
        {
            "index": index,
            "id": f"call_{uuid.uuid4().hex}",
            "type": "function",
            "function": {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)},
        }
        for index, (name, arguments) in enumerate(calls)
    ]
    return make_completion(None, finish_reason, tool_calls=tool_calls)


def format_event_stream(completion):
    [choice] = completion["choices"]
    message = choice["message"]
    deltas = [{"role": "assistant"}, *({"content": chunk} for chunk in split_text(message["content"] or "", 8))]
    for call in message.get("tool_calls", []):
        deltas.append({"tool_calls": [{**call, "function": {**call["function"], "arguments": ""}}]})
        for chunk in split_text(call["function"]["arguments"], 8):
            deltas.append({"tool_calls": [{"index": call["index"], "function": {"arguments": chunk}}]})
    choices = [{"index": 0, "delta": delta} for delta in deltas]
    choices.append({"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]})
    chunks = [json.dumps({**completion, "object": "chat.completion.chunk", "choices": [item]}) for item in choices]
    return "".join(f"data: {chunk}\n\n" for chunk in [*chunks, "[DONE]"])


@contextmanager
def serve_mock_provider(*script):
    """Each reply in `script` is text, a response body, an HTTP status, or None to disconnect. Yields URL, requests."""
    replies, requests = iter(script), []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            if (reply := next(replies)) is None:
                return
            reply = make_completion(reply) if isinstance(reply, str) else reply
            status, body = (reply, {"error": {"message": "no"}}) if isinstance(reply, int) else (200, reply)
            is_stream = status == 200 and requests[-1].get("stream")
            self.send_response(status)
            self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
            self.end_headers()
            self.wfile.write((format_event_stream(body) if is_stream else json.dumps(body)).encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", requests
        finally:
            server.shutdown()


def assert_example_runs(python, examples, environment=os.environ):
    with serve_mock_provider(503, INVALID_TICKET, VALID_TICKET) as (url, requests):
        variables = {**environment, "OPENAI_BASE_URL": url, "OPENAI_API_KEY": "unused", "no_proxy": "127.0.0.1"}
        output = run_process(
            python, examples / "python" / "route_ticket.py", "Charged twice", env=variables, cwd=examples
        )
    assert output.splitlines() == [
        "small-1, first: server_error",
        "small-1, retry: only_billing_refunds",
        "small-1, correction: accepted",
        "accepted {'team': 'billing', 'refund_cents': 500}, spent 0.00054, charged 0.00027",
    ]
    assert ["only_billing_refunds" in request["messages"][0]["content"] for request in requests] == [False, False, True]
    assert requests[0]["response_format"]["json_schema"]["schema"]["required"] == ["team", "refund_cents"]

"""Streams tests/data/stream_sdk_events.json through the real SDKs, sync and async."""

import asyncio
import copy
import inspect
import json
from decimal import Decimal

import anthropic
import gatelang
import ollama
import openai
import pytest
from google import genai
from provider_mock import make_bedrock_client
from provider_mock import server as server
from support import ROOT, apply_patches, split_text

TABLE = json.loads((ROOT / "tests" / "data" / "stream_sdk_events.json").read_bytes())
PLAN = json.loads((ROOT / "tests" / "data" / "ladder_sdk_cases.json").read_bytes())["plan"]
GUARD = gatelang.compile(TABLE["rules"]).guard()
VALID, JUNK = TABLE["valid_value"], TABLE["junk_value"]
MESSAGES = [{"role": "user", "content": "Write."}]


def make_client(api, url, is_async):
    options = {"base_url": url, "api_key": "unused", "max_retries": 0}
    match api:
        case "openai_chat" | "openai_responses":
            return (openai.AsyncOpenAI if is_async else openai.OpenAI)(**options)
        case "anthropic":
            return (anthropic.AsyncAnthropic if is_async else anthropic.Anthropic)(**options)
        case "gemini":
            http_options = {"base_url": url, "retry_options": {"attempts": 1}}
            return genai.Client(vertexai=False, api_key="unused", http_options=http_options)
        case "ollama":
            return (ollama.AsyncClient if is_async else ollama.Client)(host=url)
    return make_bedrock_client(url)


class Caller:
    """One way to stream from one SDK. `mode` is `sync` or `async`, with `helper` for the SDK's accumulating stream."""

    def __init__(self, api, mode, server):
        self.api, self.is_async, self.uses_helper, self.server = api, "async" in mode, "helper" in mode, server
        self.client = make_client(api, server.url, self.is_async)

    def serve(self, value, kind="text", ending="end"):
        """`ending` is `end`, or what follows half of the deltas: `error`, `disconnect`, `keep_open` or `nothing`."""
        api = TABLE["apis"][self.api]
        script, answer = api[kind], json.dumps(value, ensure_ascii=False)

        def substitute(events, text):
            return json.loads(json.dumps(events).replace('"$TEXT"', json.dumps(text)))

        deltas = [substitute(script["delta"], chunk) for chunk in split_text(answer, 12) if script["delta"]]
        if ending == "end":
            events = [*script["start"], *deltas, *substitute(script["end"], answer)]
        else:
            events = [*script["start"], *deltas[: len(deltas) // 2], *([api["error"]] if ending == "error" else [])]
        self.server.response = {api["framing"]: events, ending: True}

    def open_source(self):
        client = self.client
        match self.api:
            case "openai_chat":
                resource, request = client.chat.completions, {"messages": MESSAGES}
            case "openai_responses":
                resource, request = client.responses, {"input": "Write."}
            case "anthropic":
                resource, request = client.messages, {"messages": MESSAGES, "max_tokens": 9}
            case "gemini":
                models = (client.aio if self.is_async else client).models
                return models.generate_content_stream(model="m", contents="Write.")
            case "ollama":
                return client.chat("m", MESSAGES, stream=True)
            case "bedrock":
                return client.converse_stream(modelId="m", messages=[{"role": "user", "content": [{"text": "Write."}]}])
        if self.uses_helper:
            return resource.stream(model="m", **request)
        return resource.create(model="m", stream=True, **request)

    def collect_values(self, iterate, patch_owner, is_closed_early=False):
        """Returns a copy of each value of `iterate(source)`, after comparing it with the patches."""
        values = [None]

        def record(value):
            assert apply_patches(copy.deepcopy(values[-1]), patch_owner.patches) == value
            values.append(copy.deepcopy(value))

        async def run_async():
            source = self.open_source() if patch_owner is not iterate else None
            source = await source if inspect.isawaitable(source) else source
            async for value in iterate(source) if source is not None else iterate:
                record(value)
            assert not is_closed_early or await asyncio.to_thread(self.server.client_closed.wait, 10)

        if self.is_async:
            asyncio.run(run_async())
        else:
            for value in iterate if patch_owner is iterate else iterate(self.open_source()):
                record(value)
            assert not is_closed_early or self.server.client_closed.wait(10)
        return values[1:]

    def consume(self, stream, **options):
        return self.collect_values(stream.consume, stream, **options)


MODES = [(api, mode) for api in TABLE["apis"] for mode in ("sync", "async") if (api, mode) != ("bedrock", "async")]
MODES += [(api, "helper") for api in ("openai_chat", "openai_responses", "anthropic")] + [("anthropic", "async helper")]


@pytest.fixture(params=MODES, ids=" ".join)
def caller(request, server):
    return Caller(*request.param, server)


def test_a_valid_answer_flows(caller):
    caller.serve(VALID)
    values = caller.consume(stream := GUARD.stream())
    assert (stream.result.outcome, stream.result.value, values[-1]) == ("accepted", VALID, VALID)
    assert list(stream.result.usage) == TABLE["usage"]
    assert len({value.get("body") for value in values}) > 3


def test_an_abort_closes_the_connection(caller):
    caller.serve(JUNK, ending="keep_open")
    values = caller.consume(stream := GUARD.stream(), is_closed_early=True)
    assert (stream.result.gate, values[-1]) == ("junk", None) and "As an AI" not in json.dumps(values)


@pytest.mark.parametrize(
    ("ending", "code"), [("error", "server_error"), ("disconnect", "unfinished"), ("nothing", "unfinished")]
)
def test_a_broken_stream_is_retracted(caller, ending, code):
    caller.serve(VALID, ending=ending)
    *_, last_shown, final = caller.consume(stream := GUARD.stream())
    assert (stream.result.gate, stream.result.code, stream.result.retry) == ("call", code, True)
    assert (last_shown["title"], final) == (VALID["title"], None)


def test_a_tool_call_flows(caller):
    caller.serve(VALID, "tool")
    [partial_call] = caller.consume(stream := gatelang.Tools(TABLE["tools"]).stream())[-1]
    [call] = stream.result.calls
    assert (call.name, call.result.value, partial_call["arguments"]) == ("save_note", VALID, VALID)


def test_the_ladder_cancels_a_failed_call_and_streams_the_next(caller):
    def ask(call):
        caller.serve(JUNK, ending="keep_open") if call.tier == "cheap" else caller.serve(VALID)
        return caller.open_source()

    climb = gatelang.Ladder(GUARD, PLAN).stream(ask, pause=0)
    values = caller.collect_values(climb, climb, is_closed_early=True)
    *failed, answered = climb.receipt.attempts
    assert values.count(None) == len(failed) > 0 and values[-1] == climb.result.value == VALID
    assert all(attempt.gate == "junk" and attempt.estimated and attempt.cost > Decimal(0) for attempt in failed)
    assert (list(answered.usage), answered.estimated) == (TABLE["usage"], False)

"""Runs tests/data/ladder_sdk_cases.json through the real SDKs. Node's ladder_sdks.test.js expects the same receipts."""

import json
import types
from decimal import Decimal

import anthropic
import botocore.exceptions
import gatelang
import ollama
import openai
import pydantic
import pytest
from google import genai
from provider_mock import make_bedrock_client
from provider_mock import server as server
from support import ROOT

TABLE = json.loads((ROOT / "tests" / "data" / "ladder_sdk_cases.json").read_bytes())
GUARD = gatelang.compile("guard g v1 { output { n: int } }").guard()
MESSAGES = [{"role": "user", "content": "Count."}]


class Answer(pydantic.BaseModel):
    n: int


def call_openai(url, mode):
    with openai.OpenAI(base_url=url, api_key="unused", max_retries=0) as client:
        completions = client.chat.completions
        if mode == "responses_stream":
            with client.responses.stream(model="m", input="Count.") as stream:
                return stream.get_final_response()
        if mode == "stream":
            with completions.stream(model="m", messages=MESSAGES) as stream:
                return stream.get_final_completion()
        if mode == "parse":
            return completions.parse(model="m", messages=MESSAGES, response_format=Answer)
        return completions.create(model="m", messages=MESSAGES)


def call_anthropic(url, mode):
    with anthropic.Anthropic(base_url=url, api_key="unused", max_retries=0) as client:
        if mode == "stream":
            with client.messages.stream(model="m", max_tokens=9, messages=MESSAGES) as stream:
                return stream.get_final_message()
        return client.messages.create(model="m", max_tokens=9, messages=MESSAGES)


def call_gemini(url, mode):
    options = {"base_url": url, "retry_options": {"attempts": 1}}
    with genai.Client(vertexai=False, api_key="unused", http_options=options) as client:
        if mode == "stream":
            return list(client.models.generate_content_stream(model="m", contents="Count."))[-1]
        return client.models.generate_content(model="m", contents="Count.")


def call_ollama(url, mode):
    response = ollama.Client(host=url).chat("m", MESSAGES, stream=mode == "stream")
    return list(response)[-1] if mode == "stream" else response


def call_bedrock(url, mode):
    client = make_bedrock_client(url)
    request = {"modelId": "m", "messages": [{"role": "user", "content": [{"text": "Count."}]}]}
    return list(client.converse_stream(**request)["stream"])[-1] if mode == "stream" else client.converse(**request)


CALLERS = {
    "openai": call_openai,
    "anthropic": call_anthropic,
    "gemini": call_gemini,
    "ollama": call_ollama,
    "bedrock": call_bedrock,
}
# The AI SDK exists only for Node.
CASES = [case for case in TABLE["cases"] if case["sdk"] != "ai"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['sdk']}: {case['name']}")
def test_a_failed_call_reaches_the_next_step(case, server, monkeypatch):
    delays = []
    monkeypatch.setattr("gatelang._ladder.time", types.SimpleNamespace(sleep=delays.append))
    answer = TABLE["answers"][case["sdk"]]

    def ask(call):
        server.response, mode = (case["response"], case["mode"]) if call.tier == "cheap" else (answer, "create")
        return CALLERS[case["sdk"]](server.url, mode)

    result, receipt = gatelang.Ladder(GUARD, TABLE["plan"]).run(ask, pause=0)
    failure_cost, answer_cost = Decimal(case.get("cost", 0)), Decimal(answer["cost"])
    expected = [("cheap", case["code"], failure_cost)] * case["call_count"] + [("strong", None, answer_cost)]
    assert [(attempt.call.tier, attempt.code, attempt.cost) for attempt in receipt.attempts] == expected
    assert (receipt.spent, receipt.charged) == (failure_cost * case["call_count"] + answer_cost, answer_cost)
    assert (result.value, server.request_count) == ({"n": 1}, len(expected))
    assert delays == [case.get("delay_ms", 0) / 1000] * (case["call_count"] - 1)


class APIError(Exception):
    """A host's own exception, with the name of an SDK's."""


class ProcessError(Exception):
    status = 1


@pytest.mark.parametrize(
    "error",
    [
        KeyError("insufficient_quota"),
        RuntimeError("\ud800"),
        APIError("no body"),
        ProcessError(),
        openai.OpenAIError("the api_key option must be set"),
        botocore.exceptions.ParamValidationError(report="missing modelId"),
    ],
    ids=lambda error: type(error).__name__,
)
def test_a_programming_error_propagates(error):
    def ask(call):
        raise error

    with pytest.raises(type(error)) as raised:
        gatelang.Ladder(GUARD, TABLE["plan"]).run(ask)
    assert raised.value is error


def test_a_host_reports_retry_after_and_cached_tokens():
    with gatelang.Ladder(GUARD, TABLE["plan"]).climb() as climb:
        climb.next()
        assert not climb.report_exception(ValueError())
        climb.fail(429, retry_after=1.5)
        assert (climb.retry_delay, climb.next().reason, climb.retry_delay) == (1.5, "retry", None)
        climb.answer('{"n": 1}', usage=gatelang.Usage(1000, 200, cache_read_tokens=800))
    attempt = climb.receipt.attempts[-1]
    assert (attempt.cost, attempt.usage, attempt.usage.cache_read_tokens) == (Decimal("0.00048"), (1000, 200), 800)

import json

import anthropic
import gatelang
import openai
import pytest
from google.genai import types as gemini
from support import EXAMPLES, ROOT, read_json_lines, run_cli

DATA = ROOT / "tests" / "data"
RESPONSES = {entry["id"]: entry for entry in read_json_lines(DATA / "responses.jsonl")}


def run_replay(*arguments, **options):
    results = [json.loads(line) for line in run_cli("replay", "--each", *arguments, **options).split("\n")[:-1]]
    assert results
    return results


def assert_result_equals(result, expected):
    assert result.to_dict() == json.loads(result.json()) == expected
    for name in "guard", "version", "outcome", "ok", "value", "posture", "gate", "code", "retry", "model":
        assert repr(getattr(result, name)) == repr(expected.get(name))
    assert bool(result) is expected["ok"]
    assert (result.usage and result.usage._asdict()) == expected.get("usage")
    for finding, fields in zip(result.findings, expected["findings"], strict=True):
        assert fields.items() <= finding._asdict().items()


@pytest.mark.parametrize("log", sorted(EXAMPLES.glob("*/answers.jsonl")), ids=lambda log: log.parent.name)
def test_examples(log):
    rules, given_file = log.with_name(f"{log.parent.name}.guard"), log.with_name("given.json")
    guard = gatelang.load(rules).guard()
    text = given_file.read_bytes() if given_file.exists() else None
    expected = run_replay(rules, log, *(["--given", given_file] if text else []))
    answers = [entry["content"] for entry in read_json_lines(log)]
    for given in text, text and json.loads(text), guard.prepare(text):
        for answer, batch_result, expected_result in zip(
            answers, guard.check_many(iter(answers), given), expected, strict=True
        ):
            assert_result_equals(guard.check(answer, given=given), expected_result)
            assert_result_equals(guard.check(answer.encode(), given), expected_result)
            assert_result_equals(batch_result, expected_result)


@pytest.mark.parametrize(("log", "fields"), [("salvage", "name: string\ncount: int"), ("junk", "text: string")])
def test_cases(log, fields, tmp_path):
    rules = tmp_path / "case.guard"
    rules.write_text(f"guard case v1 {{ output {{ {fields} }} }}")
    guard = gatelang.load(rules).guard()
    for entry, expected_result in zip(
        read_json_lines(DATA / f"{log}.jsonl"), run_replay(rules, DATA / f"{log}.jsonl"), strict=True
    ):
        assert_result_equals(guard.check(entry["content"]), expected_result)


@pytest.fixture
def count_rules_path(tmp_path):
    rules = tmp_path / "count.guard"
    rules.write_text("guard count v1 { output { n: int } }")
    return rules


@pytest.mark.parametrize("tool", ["", "save"])
def test_responses(tool, count_rules_path):
    guard = gatelang.load(count_rules_path).guard()
    responses = [entry["response"] for entry in RESPONSES.values()]
    log = "".join(json.dumps({"response": response}) + "\n" for response in responses)
    for response, expected_result in zip(
        responses, run_replay(count_rules_path, "--tool", tool, input=log), strict=True
    ):
        assert_result_equals(guard.check_response(response, tool=tool), expected_result)
        assert_result_equals(guard.check_response(json.dumps(response), tool=tool), expected_result)


@pytest.mark.parametrize(
    ("make", "names"),
    [
        (lambda body: openai.types.chat.ChatCompletion.construct(**body), "chat chat-length chat-named-tool"),
        (lambda body: openai.types.responses.Response.construct(**body), "responses responses-tool responses-limit"),
        (lambda body: anthropic.types.Message.construct(**body), "anthropic anthropic-tool anthropic-refusal"),
        (gemini.GenerateContentResponse.model_validate, "gemini gemini-tool gemini-max_tokens gemini-blocked"),
    ],
)
def test_sdk_response_objects(make, names, count_rules_path):
    guard = gatelang.load(count_rules_path).guard()
    for entry in map(RESPONSES.get, names.split()):
        body, tool = entry["response"], entry.get("tool", "")
        expected_result = guard.check_response(body, tool=tool).to_dict()
        assert_result_equals(guard.check_response(make(body), tool=tool), expected_result)
        assert_result_equals(guard.check_response(make(body).model_dump(warnings=False), tool=tool), expected_result)


@pytest.mark.parametrize("target", ["json-schema", "openai", "anthropic", "gemini"])
def test_export(target):
    rules, given = EXAMPLES / "ranking" / "ranking.guard", EXAMPLES / "ranking" / "given.json"
    exported = gatelang.load(rules).guard().export(target, given.read_text())
    assert exported.schema == json.loads(run_cli("export", rules, "--for", target, "--given", given))
    assert any(check.path == "$.matches" for check in exported.local)

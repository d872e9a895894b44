"""`gatelang stream --events`: every provider's events give the result of `check --response`."""

import itertools
import json
import re

from harness import CommandTest, json_lines
from stream_support import (
    BUILDERS,
    TOOL,
    build_ai_sdk,
    build_anthropic,
    build_bedrock,
    build_chat,
    build_gemini,
    build_interaction,
    build_ollama,
    build_responses,
    make_chat_chunk,
    make_gemini_chunk,
)

RULES = "guard note v1 { output { minutes: int in 1..60, body: string, tags?: [{ name: string, new: bool | null }] } }"
VALUE = {"minutes": 5, "body": "Brush each pin from the base to the tip 🧹, and wipe the plate with a dry cloth."}
ANSWER = json.dumps(VALUE, ensure_ascii=False)
INVALID_ANSWER = ANSWER.replace("5", "99")


def convert_keys(value, convert):
    if isinstance(value, dict):
        return {convert(key): convert_keys(item, convert) for key, item in value.items()}
    return [convert_keys(item, convert) for item in value] if isinstance(value, list) else value


def to_snake_case(key):
    return re.sub("[A-Z]", lambda match: "_" + match[0].lower(), key)


def to_camel_case(key):
    return re.sub("_(.)", lambda match: match[1].upper(), key)


class StreamEvents(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("note.guard", RULES)

    def run_stream(self, events, *options):
        """Returns the output before the result, and the result. `events` may also be the bytes of a body."""
        body = events if isinstance(events, bytes | str) else json_lines(*events)
        run = self.gatelang("stream", "note.guard", "--events", "--json", *options, stdin=body, status=None)
        self.assertEqual(run.err, "")
        self.assertNotIn("THOUGHT", run.out)
        *outputs, last = run.json_lines()
        self.assertEqual(run.status, 0 if last["result"]["ok"] else 1)
        return outputs, last["result"]

    def assert_value(self, events, expected=VALUE):
        outputs, result = self.run_stream(events)
        self.assertEqual((result["outcome"], result["value"]), ("accepted", expected), result)
        self.assertLessEqual({output["op"] for output in outputs}, {"add", "append"})
        return result

    def assert_failure(self, events, code, *, aborts):
        outputs, result = self.run_stream(events)
        self.assertEqual((result["code"], result["value"]), (code, None), result)
        self.assertEqual([output["code"] for output in outputs if output["op"] == "abort"], [code] if aborts else [])
        return result

    def test_the_result_is_that_of_the_whole_response(self):
        for build, text, is_tool in itertools.product(BUILDERS, (ANSWER, INVALID_ANSWER), (False, True)):
            with self.subTest(build.__name__, text=text, is_tool=is_tool):
                call, options = build(text, is_tool), ["--tool", TOOL] * is_tool
                arguments = ["check", "note.guard", "--response", "--json", *options]
                expected = self.gatelang(*arguments, stdin=call.response, status=int(text != ANSWER)).json()
                outputs, result = self.run_stream(call.events, *options)
                self.assertEqual(result, expected)
                self.assertEqual((result["usage"]["input_tokens"], result["usage"]["output_tokens"]), (100, 20))
                terminal_offset = len(json_lines(*call.events[: call.complete_count]))
                early = [output for output in outputs if output["offset"] < terminal_offset]
                self.assertEqual(any(output["op"] == "abort" for output in early), text != ANSWER)
                self.assertEqual("Brush" in json.dumps(early), text == ANSWER)

    def test_a_stream_is_unfinished_until_its_terminal_event(self):
        for build in BUILDERS:
            with self.subTest(build.__name__):
                call = build(ANSWER, False)
                for count in (0, 1, call.complete_count - 1):
                    self.assertTrue(self.assert_failure(call.events[:count], "unfinished", aborts=False)["retry"])
                self.assert_value(call.events[: call.complete_count])

    def test_keys_may_be_snake_case_or_camel_case(self):
        self.assert_value(convert_keys(build_gemini(ANSWER, False).events, to_snake_case))
        self.assert_value([{"data": event} for event in convert_keys(build_chat(ANSWER, True).events, to_camel_case)])

    def test_an_error_event_aborts_and_keeps_the_usage(self):
        errors = [
            (build_chat, {"error": {"type": "rate_limit_exceeded", "message": "Slow down."}}, "rate_limited"),
            (
                build_chat,
                {"choices": [{"delta": {}, "error": {"code": 502}, "finish_reason": "error"}]},
                "server_error",
            ),
            (build_responses, {"type": "error", "code": "server_error", "message": "Failed."}, "server_error"),
            (build_responses, {"type": "response.failed", "response": {"error": {"code": "bio_policy"}}}, "filtered"),
            (build_bedrock, {"throttlingException": {"message": "Slow down."}}, "rate_limited"),
            (build_gemini, {"error": {"code": 503, "status": "UNAVAILABLE"}}, "server_error"),
            (build_interaction, {"event_type": "error", "error": {"code": "DEADLINE_EXCEEDED"}}, "timeout"),
            (build_ollama, {"error": "error parsing tool call"}, "garbled"),
            (build_ai_sdk, {"type": "error", "error": {}}, "unknown_error"),
            (build_anthropic, {"type": "error", "error": {"type": "overloaded_error"}}, "server_error"),
        ]
        for build, error, code in errors:
            with self.subTest(error):
                result = self.assert_failure([*build(ANSWER, False).events[:8], error], code, aborts=True)
        self.assertEqual(result["usage"]["input_tokens"], 100)

    def test_a_refusal_aborts(self):
        self.assert_failure([make_chat_chunk({"refusal": "No."})], "refused", aborts=True)
        self.assert_failure([{"type": "response.refusal.delta", "delta": "No."}], "refused", aborts=True)
        self.assert_failure([{"promptFeedback": {"blockReason": "SAFETY"}}], "filtered", aborts=True)

    def test_a_later_stop_reason_does_not_replace_a_failure(self):
        events = [make_chat_chunk({"content": ANSWER}, "length"), make_chat_chunk({}, "stop")]
        self.assert_failure(events, "token_limit", aborts=False)
        parts = [({"text": ANSWER[:20]}, "CONTINUATION"), ({"text": ANSWER[20:]}, "STOP")]
        self.assert_value([make_gemini_chunk(part, finishReason=reason) for part, reason in parts])

    def test_every_choice_must_end_and_agree(self):
        first = make_chat_chunk({"content": ANSWER}, "stop")
        self.assert_value([first, make_chat_chunk({"content": ANSWER}, "stop", 1)])
        self.assert_failure([first, make_chat_chunk({"content": ANSWER}, None, 1)], "unfinished", aborts=False)
        self.assert_failure([first, make_chat_chunk({"content": "{}"}, "stop", 1)], "ambiguous", aborts=False)

    def test_text_after_an_unrelated_call_is_the_answer(self):
        call = {"functionCall": {"name": "search", "args": {"query": "pins"}}}
        self.assert_value([make_gemini_chunk(call), make_gemini_chunk({"text": ANSWER}, finishReason="STOP")])

    def test_vertex_arguments_are_assembled_by_path(self):
        arguments = [
            {"jsonPath": "$.minutes", "numberValue": 5},
            {"jsonPath": "$.body", "stringValue": "Brush ", "willContinue": True},
            {"jsonPath": "$.body", "stringValue": "the pins."},
            {"jsonPath": "$.tags[0]['name']", "stringValue": "care"},
            {"jsonPath": "$.tags[0].new", "nullValue": None},
        ]
        calls = [{"name": TOOL}, *({"partialArgs": [argument]} for argument in arguments)]
        events = [make_gemini_chunk({"functionCall": {**call, "willContinue": True}}) for call in calls]
        end = make_gemini_chunk({"functionCall": {}}, finishReason="STOP")
        expected = {"minutes": 5, "body": "Brush the pins.", "tags": [{"name": "care", "new": None}]}
        self.assert_value([*events, end], expected)
        self.assert_failure([*events, make_gemini_chunk(finishReason="STOP")], "unfinished", aborts=False)
        self.assert_failure(json_lines(*events, end).replace(b"[0]", b"[7]"), "unfinished", aborts=False)

    def test_withdrawn_text_is_retracted(self):
        first_step = [{"type": "start-step"}, {"type": "text-delta", "id": "0", "text": INVALID_ANSWER}]
        outputs, result = self.run_stream([*first_step, {"type": "start-step"}, *build_ai_sdk(ANSWER, False).events])
        self.assertEqual(result["value"], VALUE)
        self.assertIn(("replace", None), [(output["op"], output.get("value")) for output in outputs])

    def test_a_fallback_model_continues_the_text(self):
        blocks = [{"type": "text", "text": ANSWER[:9]}, {"type": "fallback", "to": {"model": "other"}}]
        blocks.append({"type": "text", "text": ANSWER[9:]})
        starts = [{"type": "content_block_start", "index": i, "content_block": b} for i, b in enumerate(blocks)]
        events = build_anthropic("", False).events
        self.assertEqual(self.assert_value([events[1], *starts, *events[-2:]])["model"], "other")

    def test_a_whole_response_is_accepted_only_as_the_only_event(self):
        response = build_chat(ANSWER, False).response
        self.assert_value([response])
        self.assert_failure([response, response], "unknown_response", aborts=True)
        self.assert_failure([{"greeting": "hello"}], "unknown_response", aborts=False)

    def test_a_surrogate_pair_may_span_events(self):
        before, after = ANSWER.split("🧹")
        chunks = [
            make_chat_chunk({"content": before + "\ud83e"}),
            make_chat_chunk({"content": "\uddf9" + after}, "stop"),
        ]
        self.assert_value(chunks)
        self.assert_failure([chunks[0], make_chat_chunk({"content": after}, "stop")], "unknown_response", aborts=False)

    def test_every_framing_gives_the_same_result(self):
        events = build_gemini(ANSWER, False).events
        sse = "".join(f": comment\nevent: message\nid: 1\ndata: {json.dumps(event)}\n\n" for event in events)
        multiline = "".join("data:" + json.dumps(event, indent=1).replace("\n", "\ndata:") + "\n\n" for event in events)
        for body in (
            sse + "event: ping\ndata: alive\n\ndata: [DONE]\n\n",
            "\ufeff" + sse.replace("\n", "\r\n"),
            sse.replace("\n", "\r"),
            sse.replace("\n\n", "\n").rstrip(),
            multiline,
            json.dumps(events),
            json.dumps(events, indent=2),
        ):
            with self.subTest(body[:80]):
                self.assert_value(body)

    def test_an_unreadable_event_names_its_position(self):
        first = json.dumps(make_chat_chunk({"content": ANSWER}))
        for line, phrase in (('data: {"choices": [}', "event 2"), ("<html>", "line 2"), ('{"a": "b\n{}', "event 2")):
            result = self.assert_failure(f"{first}\n{line}\n", "unknown_response", aborts=True)
            self.assertIn(phrase, result["findings"][0]["message"])
        result = self.assert_failure((first + "\n").encode("utf-16"), "unknown_response", aborts=True)
        self.assertIn("UTF-16", result["findings"][0]["message"])

    def test_the_limit_applies_to_the_response_and_not_to_its_events(self):
        events = build_chat(ANSWER, False).events
        self.assertGreater(len(json_lines(*events)), 1000)
        self.assertTrue(self.run_stream(events, "--limit", "answer_bytes=1000")[1]["ok"])
        reasoning = [make_chat_chunk({"reasoning": "x" * 100})] * 11
        outputs, result = self.run_stream([*reasoning, *events], "--limit", "answer_bytes=1000")
        self.assertEqual([(item["gate"], item["code"]) for item in (*outputs, result)], [("limit", "size")] * 2)

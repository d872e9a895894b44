import asyncio
import copy
import dataclasses
import gc
import json
import weakref

import gatelang
import pytest
from gatelang._relay import AppendOnlyWriter
from support import EXAMPLES, apply_patches, format_event_stream, make_completion, read_json_lines, split_text

NOTE = gatelang.compile("guard note v1 { output { body: string, tags: [string], count: int in 0..9 } }").guard()
BODY = "Switch the café sign off — and wait until the plate has cooled 😀. " + "Brush each pin, then dry it. " * 3
VALUE = {"body": BODY, "tags": [BODY.swapcase(), "a/b"], "count": 3}
ANSWER = json.dumps(VALUE, ensure_ascii=False)
JUNK = json.dumps({**VALUE, "body": "As an AI language model, I cannot clean anything."})


@pytest.mark.parametrize("log", sorted(EXAMPLES.glob("*/answers.jsonl")), ids=lambda log: log.parent.name)
def test_the_value_follows_the_patches_and_ends_as_the_result(log):
    guard = gatelang.load(log.with_name(f"{log.parent.name}.guard")).guard()
    given = path.read_text(encoding="utf-8") if (path := log.with_name("given.json")).exists() else None
    answers = [line["content"] for line in read_json_lines(log) if isinstance(line.get("content"), str)]
    for answer in answers[:12]:
        stream, expected, writer, text = guard.stream(given), None, AppendOnlyWriter(), ""
        for chunk in [*split_text(answer.encode(), 7), None]:
            stream.feed(chunk) if chunk else stream.finish()
            expected = apply_patches(expected, stream.patches)
            assert stream.value == expected
            text += "".join(map(writer.write_patch, stream.patches))
        assert stream.result.json() == guard.check(answer, given).json()
        assert stream.value == stream.result.value
        if stream.result.ok and not writer.is_stopped:
            assert (text if isinstance(expected, str) else json.loads(text + writer.close())) == expected


def test_containers_are_mutated_but_retained_strings_are_not():
    stream, first_value, kept_texts = NOTE.stream(), None, []
    for chunk in split_text(ANSWER, 3):
        stream.feed(chunk)
        first_value = stream.value if first_value is None else first_value
        if len(kept_texts) < 8 and (text := first_value.get("body")):
            kept_texts.append((text, text.encode()))
    assert stream.finish().ok and stream.value is first_value and first_value == VALUE
    assert kept_texts and all(text.encode() == encoded for text, encoded in kept_texts)


@pytest.mark.parametrize("retained_key", [None, "tags"])
@pytest.mark.parametrize("read_interval", [1, 7, 1000])
def test_buffered_text_is_never_observable(retained_key, read_interval):
    stream, expected, retained = NOTE.stream(), None, None
    assert stream.value is None
    for index, chunk in enumerate(split_text(ANSWER.encode(), 3)):
        expected = apply_patches(expected, stream.feed(chunk))
        if retained is not None:
            assert retained == expected[retained_key]
        elif retained_key in expected:
            retained = stream.value[retained_key]
        elif index % read_interval == 0:
            assert stream.value == expected
    assert stream.finish().value == stream.value == VALUE


def test_a_value_that_is_first_read_late_is_complete():
    stream = NOTE.stream()
    expected = apply_patches(None, stream.feed(ANSWER[:200]))
    assert stream.value == expected and expected["body"] == BODY
    stream.feed(ANSWER[200:])
    assert stream.finish() is stream.result and stream.value == VALUE


def test_patches_stay_valid_after_later_calls():
    stream = NOTE.stream()
    batches = [stream.feed(chunk) for chunk in split_text(ANSWER, 5)]
    stream.finish()
    batches.append(stream.patches)
    del stream
    assert apply_patches(None, [patch for batch in batches for patch in batch]) == VALUE
    first = next(filter(None, batches))
    assert (first[0]["path"], first[-1:], len(first)) == ("", [first[-1]], len(list(first))) and first == list(first)


@pytest.mark.parametrize("source", [split_text(JUNK, 8), [JUNK[:100]]], ids=["chunks", "one chunk"])
def test_consume_closes_the_source_at_an_abort(source):
    chunks = (chunk for chunk in source + ["unread"])
    stream = NOTE.stream()
    values = [copy.deepcopy(value) for value in stream.consume(chunks)]
    assert next(chunks, None) is None and "As an AI" not in json.dumps(values) and stream.value is None
    assert (stream.should_abort, stream.abort_gate, stream.abort_code) == (True, "junk", stream.result.code)


def test_consume_takes_an_async_source():
    async def generate_chunks():
        for chunk in split_text(ANSWER, 16):
            yield chunk

    async def collect_values(stream):
        return [copy.deepcopy(value) async for value in stream.consume(generate_chunks())]

    values = asyncio.run(collect_values(NOTE.stream()))
    assert len(values) > 3 and values[-1] == VALUE


def test_consume_raises_a_programming_error():
    def generate_chunks():
        yield ANSWER[:20]
        raise KeyError("typo")

    with pytest.raises(KeyError):
        list(NOTE.stream().consume(generate_chunks()))
    with pytest.raises(TypeError, match="not str"):
        NOTE.stream().consume(ANSWER)


def test_a_raw_body_and_a_failed_call():
    stream = NOTE.stream()
    for chunk in split_text(format_event_stream(make_completion(ANSWER)).encode(), 50):
        stream.feed_body(chunk)
    assert stream.finish().value == VALUE
    stream = NOTE.stream()
    stream.feed(ANSWER[:150])
    stream.fail(0, "timed out")
    assert (stream.finish().gate, stream.value) == ("call", None)


def test_into_converts_the_result_or_retracts_the_value():
    results = []
    for count_type in (int, str):
        stream = NOTE.stream(into=dataclasses.make_dataclass("Note", [("count", count_type)]))
        list(stream.consume([ANSWER]))
        results.append((stream.result.code, getattr(stream.result.value, "count", None), stream.value))
    assert results == [(None, 3, VALUE), ("model_validation", None, None)]


def test_misuse_raises():
    stream = NOTE.stream()
    with pytest.raises(gatelang.Error, match="after finish"):
        _ = stream.result
    stream.feed('{"body": "Fine.", "tags": [')
    stream.value.clear()
    with pytest.raises(KeyError):
        stream.feed('"one", "two"],')
    stream.finish()
    with pytest.raises(gatelang.Error):
        stream.feed("}")
    with pytest.raises(TypeError, match="feed_event"):
        gatelang.Tools([{"name": "a", "input_schema": {"type": "object"}}]).stream().feed("{}")


def test_a_host_function_cannot_reenter_its_stream_and_the_cycle_is_collected():
    class Shop:
        def is_stocked(self, item: str) -> bool:
            self.stream.feed(" ")
            return True

    shop = Shop()
    source = "guard pick v1 { output { item: string, rule stocked: is_stocked(item) } }"
    shop.stream = gatelang.compile(source, functions={"is_stocked": shop.is_stocked}).guard().stream()
    shop.stream.feed('{"item": "kettle"}')
    assert "already in use" in shop.stream.finish().findings[0].message
    reference = weakref.ref(shop)
    del shop
    gc.collect()
    assert reference() is None

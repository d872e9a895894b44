"""The plain iterables that `Stream.consume` takes."""

import asyncio

import gatelang
import pytest

GUARD = gatelang.compile("guard note v1 { output { minutes: int } }").guard()


def test_a_tuple_is_a_source():
    assert list(GUARD.stream().consume(('{"minutes"', ": 5}")))[-1] == {"minutes": 5}


def test_an_item_that_is_none_is_named_in_the_error():
    with pytest.raises(TypeError, match="each item of source must be text or an event, not None"):
        list(GUARD.stream().consume(['{"minutes"', None]))


def test_an_abort_closes_the_generator_of_an_async_iterable():
    class Source:
        def __aiter__(self):
            self.generator = self.generate_chunks()
            return self.generator

        async def generate_chunks(self):
            yield '{"minutes": "many", '
            yield "}"

    async def consume_source():
        async for _ in GUARD.stream().consume(source := Source()):
            pass
        return source.generator.ag_frame

    assert asyncio.run(consume_source()) is None

"""pydantic-ai reports `stop` for a Chat Completions call that has no stop reason, such as a stream that ends early."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any, override

from pydantic_ai import ModelResponse
from pydantic_ai.models import StreamedResponse
from pydantic_ai.models.wrapper import WrapperModel


def _has_default_stop_reason(source: object) -> bool:
    """False also for the subclass of a provider that never sends a stop reason, which derives one."""
    method = getattr(source, "_missing_finish_reason", None)
    return method is not None and method.__module__.startswith("pydantic_ai.models.openai.")


class StopReasonModel(WrapperModel):
    """Leaves `finish_reason` None if the provider sent none."""

    @override
    async def request(self, *arguments: Any, **options: Any) -> ModelResponse:
        response = await super().request(*arguments, **options)
        is_default = response.finish_reason == "stop" and "finish_reason" not in (response.provider_details or {})
        return (
            replace(response, finish_reason=None) if is_default and _has_default_stop_reason(self.wrapped) else response
        )

    @override
    @asynccontextmanager
    async def request_stream(self, *arguments: Any, **options: Any) -> AsyncIterator[StreamedResponse]:
        stream: Any
        async with super().request_stream(*arguments, **options) as stream:
            if _has_default_stop_reason(stream):
                stream._missing_finish_reason = lambda: None
            yield stream

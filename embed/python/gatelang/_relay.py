"""Passes an agent's streamed answer through a Stream, for the adapters. It imports no framework."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from . import _native
from ._adapters import format_text_output, resolve_given
from ._native import Guard, Result
from ._records import Patch

type PartialCallback = Callable[[Any, Any, list[Patch]], object]


class RelayOptions(NamedTuple):
    guard: Guard
    given: object
    on_partial: PartialCallback | None
    starts_in_reasoning: bool


@dataclass
class _OpenContainer:
    path: str
    closing_bracket: str
    child_count: int = 0


class AppendOnlyWriter:
    """Converts patches to text for a channel that cannot retract: a string as it is, and any other value as JSON.

    It writes nothing more after the first patch that does not extend the end of the text.
    """

    def __init__(self) -> None:
        self._containers: list[_OpenContainer] = []
        self._string_path: str | None = None
        self._has_root = False
        self.is_stopped = False

    def write_patch(self, patch: Patch) -> str:
        operation, path, value = patch["op"], patch["path"], patch.get("value")
        if self.is_stopped:
            return ""
        if operation == "append" and path == self._string_path:
            return _native.to_json(value, "value")[1:-1] if path else str(value)
        if path == "" and not self._has_root:
            self._has_root = True
            self._string_path = "" if isinstance(value, str) else None
            return value if isinstance(value, str) else self._open_value(path, value)
        parent_path, _, token = path.rpartition("/")
        parent = next((container for container in self._containers if container.path == parent_path), None)
        if (
            operation == "add"
            and path
            and parent
            and (parent.closing_bracket == "}" or token == str(parent.child_count))
        ):
            return self._add_child(parent, token.replace("~1", "/").replace("~0", "~"), value)
        self.is_stopped = True
        return ""

    def close(self) -> str:
        return "" if self.is_stopped else self._close_children(None)

    def _close_children(self, parent: _OpenContainer | None) -> str:
        text = '"' if self._string_path else ""
        self._string_path = None
        while self._containers and self._containers[-1] is not parent:
            text += self._containers.pop().closing_bracket
        return text

    def _add_child(self, parent: _OpenContainer, key: str, value: object) -> str:
        text = self._close_children(parent) + ("," if parent.child_count else "")
        parent.child_count += 1
        if parent.closing_bracket == "}":
            text += _native.to_json(key, "key") + ":"
        return text + self._open_value(f"{parent.path}/{key.replace('~', '~0').replace('/', '~1')}", value)

    def _open_value(self, path: str, value: object) -> str:
        """Returns the JSON of `value` without its closing quote and brackets, so that later patches can extend it."""
        if isinstance(value, str):
            self._string_path = path
            return _native.to_json(value, "value")[:-1]
        if not isinstance(value, dict | list):
            return _native.to_json(value, "value")
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        self._containers.append(container := _OpenContainer(path, closing))
        children = value.items() if isinstance(value, dict) else enumerate(value)
        return opening + "".join([self._add_child(container, str(key), child) for key, child in children])


class AnswerRelay:
    """One streamed answer. `feed` and `finish` return the checked text that replaces the model's in the channel."""

    def __init__(self, options: RelayOptions, context: object) -> None:
        given = resolve_given(options.given, context)
        self._stream = options.guard.stream(given, starts_in_reasoning=options.starts_in_reasoning)
        self._on_partial, self._context = options.on_partial, context
        self._writer = AppendOnlyWriter()
        self._raw_chunks: list[str] = []
        self._has_value = False
        # What `feed` has returned. After `finish`, the whole checked text, or nothing if the answer failed.
        self.checked_text = ""
        self.result: Result | None = None

    @property
    def raw_text(self) -> str:
        return "".join(self._raw_chunks)

    @property
    def should_abort(self) -> bool:
        return self._stream.should_abort

    @property
    def is_channel_complete(self) -> bool:
        """After `finish`: True if the returned texts add up to the whole checked value."""
        return bool(self.result) and not self._writer.is_stopped

    def feed(self, text: str) -> str:
        self._raw_chunks.append(text)
        if self.result is not None or not text:
            return ""
        checked = self._publish(list(self._feed_choice({"delta": {"content": text}})))
        # CPython extends a string in place only through a local variable that has its one reference.
        accumulated, self.checked_text = self.checked_text, ""
        accumulated += checked
        self.checked_text = accumulated
        return checked

    def finish(self, finish_reason: str | None, native_reason: str | None = None) -> str:
        """The reasons are those of OpenAI Chat. None means that the call ended early, or was cancelled at an abort."""
        if self.result is not None:
            return ""
        patches: list[Patch] = []
        if finish_reason is not None:
            reasons = {"finish_reason": finish_reason, "native_finish_reason": native_reason}
            patches += self._feed_choice({"delta": {}, **reasons})
        self.result = self._stream.finish()
        if not self.result.ok:
            self.checked_text = ""
            if self._has_value and self._on_partial is not None:
                self._on_partial(self._context, None, [{"op": "replace", "path": "", "value": None}])
            return ""
        self.checked_text = format_text_output(self.result)
        return self._publish([*patches, *self._stream.patches]) + self._writer.close()

    def _feed_choice(self, choice: dict[str, Any]) -> _native.Patches:
        return self._stream.feed_event({"object": "chat.completion.chunk", "choices": [{"index": 0, **choice}]})

    def _publish(self, patches: list[Patch]) -> str:
        text = "".join(map(self._writer.write_patch, patches))
        if patches and self._on_partial is not None:
            self._has_value = self._stream.value is not None
            self._on_partial(self._context, self._stream.value, patches)
        return text

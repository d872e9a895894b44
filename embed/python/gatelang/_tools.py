"""Checks a model's tool calls against their definitions."""

from collections.abc import Mapping
from typing import Any, Unpack, overload

from . import _native
from ._conversion import Target, TypedResult
from ._definitions import ToolSerializer
from ._errors import Error
from ._native import Result, Stream
from ._records import PartialCall, ToolCalls
from ._rules import Rules
from ._serialization import serialize_message
from ._settings import Options, Reader, Settings
from ._source import CachingReader, TextCache


class Tools:
    """Checks tool calls against the definitions that were sent to the model. It is thread-safe. Raises Error.

    The definitions are data or JSON text, in the shapes of OpenAI, Anthropic, Gemini, Bedrock or MCP. A Pydantic model
    can be a tool's schema or a whole tool, and its own validation also runs. `exact` turns coercion off, and `junk`
    checks the arguments against the junk list `ToolArguments`. `rules` is the policy: the guard that is named after a
    tool checks each of its calls, with the `given` data of the check.
    """

    def __init__(
        self,
        definitions: object,
        *,
        rules: Rules | None = None,
        exact: bool = False,
        junk: bool = True,
        **options: Unpack[Options],
    ) -> None:
        if not isinstance(rules, Rules | None):
            raise TypeError(f"rules must be the Rules that gatelang.load or gatelang.compile returns, not {rules!r}")
        serializer = ToolSerializer()
        text = serializer.serialize(definitions)
        settings = Settings(options, naive_times=bool(serializer.validators))
        documents: TextCache = {}
        self.__setstate__(
            (text, settings, exact, junk, documents, serializer.validators, rules), options.get("resolve")
        )
        if self._validators and (unmatched := self._validators.keys() - self.names):
            raise Error(f"tools: a Pydantic model is given under {min(unmatched)!r}, which is not the name of a tool")

    @property
    def names(self) -> list[str]:
        return self._native.names()

    def definition_error(self, name: str) -> str | None:
        """Compiles the tool now, and returns the reason if its definition is unusable."""
        return self._native.definition_error(name)

    @overload
    def check(self, name: str, arguments: object, given: object = None, *, into: None = None) -> Result: ...
    @overload
    def check[T](self, name: str, arguments: object, given: object = None, *, into: Target[T]) -> TypedResult[T]: ...
    def check(self, name: str, arguments: object, given: object = None, *, into: object = None) -> Result:
        """Checks one call, whose arguments are JSON text or a dict."""
        text = arguments if isinstance(arguments, str | bytes) else serialize_message(arguments)
        return self._native.check(name, text, given, self._policy_source, self._validators, into)

    def check_response(
        self, response: object, given: object = None, *, into: Mapping[str, Target[Any]] | None = None
    ) -> ToolCalls:
        """Checks every call in an SDK's response object, a dict or JSON text. `into` maps tool names to types."""
        targets = self._validate_targets(into)
        return self._native.check_response(response, given, self._policy_source, self._validators, targets)

    def stream(
        self, given: object = None, *, into: Mapping[str, Target[Any]] | None = None
    ) -> Stream[ToolCalls, list[PartialCall]]:
        """Checks the calls of a streamed response. A call is safe to execute only after `finish`."""
        return self._native.stream(given, self._policy_source, self._validators, self._validate_targets(into))

    def _validate_targets(self, into: Mapping[str, object] | None) -> dict[str, object]:
        if into is None:
            return {}
        if not isinstance(into, Mapping):
            raise TypeError(f"into must be a mapping from tool names to types, not {into!r}")
        if unknown_names := into.keys() - self.names:
            raise Error(f"into: {min(unknown_names)!r} is not the name of a tool")
        return dict(into)

    def __getstate__(self) -> tuple[Any, ...]:
        return self._source

    def __setstate__(self, source: tuple[Any, ...], resolve: Reader | None = None) -> None:
        # Pickles of format version 0 have no validators, and those before version 3 have no rules.
        self._source = source + ({}, None)[len(source) - 5 :]
        text, settings, exact, junk, documents, self._validators, rules = self._source
        self._policy_source = rules and rules._source
        self._native = _native.Tools.compile(
            text, settings, exact, junk, CachingReader(documents, resolve), rules and rules._native
        )

from collections.abc import AsyncGenerator, Callable, Generator, Iterable, Iterator
from typing import Any, Literal, Protocol, Unpack, final, overload, type_check_only

from ._conversion import Target, TypedResult
from ._formula import ReleasedFormula
from ._pydantic import ModelValidator
from ._records import (
    Call,
    Evaluation,
    ExportedSchema,
    Finding,
    Gate,
    LocalCheck,
    Outcome,
    PartialCall,
    Patch,
    SchemaTarget,
    ToolCalls,
    Usage,
)
from ._replay import ReplayOptions
from ._settings import Settings
from ._source import Path
from ._streams import AsyncSource, SyncSource

version: str

class Result:
    """The result of checking one answer. Its truth value is `ok`."""

    @property
    def ok(self) -> bool:
        """True if the outcome is `accepted` or `repaired`, so the value may be shown."""
    @property
    def outcome(self) -> Outcome: ...
    @property
    def value(self) -> Any:
        """Dicts, lists and scalars; None if the answer was rejected. A number that a float would round is a Decimal."""
    @property
    def gate(self) -> Gate | None:
        """With `code`, identifies the first unhandled failure, or the first rule that escalated."""
    @property
    def code(self) -> str | None: ...
    @property
    def retry(self) -> bool:
        """True if repeating the same request may succeed."""
    @property
    def posture(self) -> Literal["degrade", "escalate"] | None: ...
    @property
    def feedback(self) -> str | None:
        """The text to send back to the model; None if the result is ok or the model call failed."""
    @property
    def formulas(self) -> dict[str, ReleasedFormula]:
        """The formulas in `value`, compiled, by their `defines` name or else their path without `$.`."""
    @property
    def findings(self) -> list[Finding]: ...
    @property
    def findings_omitted(self) -> int: ...
    @property
    def guard(self) -> str | None: ...
    @property
    def version(self) -> int: ...
    @property
    def model(self) -> str | None: ...
    @property
    def usage(self) -> Usage | None: ...
    def json(self) -> str:
        """Returns the line that `gatelang check --json` prints."""
    def to_dict(self) -> dict[str, Any]:
        """Returns the content of `json()` as a dict."""
    def __bool__(self) -> bool: ...

@type_check_only
class OkResult[T](Result):
    @property
    def ok(self) -> Literal[True]: ...
    @property
    def value(self) -> T: ...
    def __bool__(self) -> Literal[True]: ...

@type_check_only
class NotOkResult[T](Result):
    @property
    def ok(self) -> Literal[False]: ...
    @property
    def value(self) -> T | None: ...
    def __bool__(self) -> Literal[False]: ...

@final
class Given:
    """Given data that Guard.prepare has typed and indexed."""

@final
class Patches:
    """The changes that one call made to a stream's value. They are converted on first use, and stay valid."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Patch]: ...
    @overload
    def __getitem__(self, index: int, /) -> Patch: ...
    @overload
    def __getitem__(self, index: slice, /) -> list[Patch]: ...

@final
class Stream[R = Result, P = Any]:
    """One answer, or the tool calls of one response, checked as they arrive. One thread may use it at a time."""

    def feed(self, text: str | bytes, /) -> Patches:
        """Takes the next part of the model's text. Bytes may end inside a UTF-8 sequence."""
    def feed_event(self, event: object, /) -> Patches:
        """Takes the next event of a provider's stream: an SDK's object, a dict or JSON text."""
    def feed_body(self, body: str | bytes, /) -> Patches:
        """Takes the next bytes of a provider's HTTP body, which is SSE or JSON Lines."""
    def fail(self, status: int, detail: str = "") -> None:
        """Reports that the call failed. `status` is the HTTP status, or 0 for a timeout or a lost connection."""
    def report_exception(self, error: Exception) -> bool:
        """Reports an SDK or network error as a failed call. Returns False, and reports nothing, for any other."""
    def finish(self) -> R:
        """Returns the result of checking the whole input. `patches` then has the last changes."""
    @overload
    def consume(self, source: SyncSource, *, stop_at_abort: bool = True) -> Generator[P | None]:
        """Feeds each item of `source`, and yields `value` after each change. It then closes `source` and finishes."""
    @overload
    def consume(self, source: AsyncSource, *, stop_at_abort: bool = True) -> AsyncGenerator[P | None]: ...
    @property
    def value(self) -> P | None:
        """The checked part so far. Later calls update its dicts and lists in place, so do not modify it."""
    @property
    def patches(self) -> Patches: ...
    @property
    def should_abort(self) -> bool:
        """True if the answer has failed, so the host should cancel the call."""
    @property
    def abort_gate(self) -> Gate | None: ...
    @property
    def abort_code(self) -> str | None: ...
    @property
    def result(self) -> R:
        """What `finish` returned. Raises Error before that."""

@final
class Guard[R: Result = Result]:
    """One guard of a rule file. It is immutable, thread-safe and picklable.

    `given` is a dict, JSON text or a Given. Data that does not match the guard's declarations raises GivenError.
    `into` is a type, such as a Pydantic model or a dataclass, of which the result's value is then an instance.
    """

    @property
    def name(self) -> str: ...
    @property
    def version(self) -> int: ...
    @overload
    def check(self, text: str | bytes, given: object = None, *, into: None = None) -> R:
        """Checks the text that a model wrote."""
    @overload
    def check[T](self, text: str | bytes, given: object = None, *, into: Target[T]) -> TypedResult[T]: ...
    @overload
    def check_value(self, value: object, given: object = None, *, into: None = None) -> R:
        """Checks an answer that is already parsed. A `str` is read as the model's text."""
    @overload
    def check_value[T](self, value: object, given: object = None, *, into: Target[T]) -> TypedResult[T]: ...
    @overload
    def check_many(self, texts: Iterable[str | bytes], given: object = None, *, into: None = None) -> list[R]:
        """Checks several answers against the same given data, with the GIL released."""
    @overload
    def check_many[T](
        self, texts: Iterable[str | bytes], given: object = None, *, into: Target[T]
    ) -> list[TypedResult[T]]: ...
    @overload
    def check_response(self, response: object, given: object = None, *, tool: str = "", into: None = None) -> R:
        """Checks an SDK's response object, a dict or JSON text: its text, or the arguments of its call of `tool`."""
    @overload
    def check_response[T](
        self, response: object, given: object = None, *, tool: str = "", into: Target[T]
    ) -> TypedResult[T]: ...
    @overload
    def call_failed(self, status: int, detail: str = "", given: object = None, *, into: None = None) -> R:
        """Returns the result for a call with no response. `status` is the HTTP status, or 0 for a timeout."""
    @overload
    def call_failed[T](
        self, status: int, detail: str = "", given: object = None, *, into: Target[T]
    ) -> TypedResult[T]: ...
    @overload
    def stream(
        self, given: object = None, *, tool: str = "", starts_in_reasoning: bool = False, into: None = None
    ) -> Stream[R]:
        """Starts checking an answer that arrives in parts. `into` applies to the result, not to the partial value."""
    @overload
    def stream[T](
        self, given: object = None, *, tool: str = "", starts_in_reasoning: bool = False, into: Target[T]
    ) -> Stream[TypedResult[T]]: ...
    def prepare(self, given: object) -> Given:
        """Copies, types and indexes the data once, for many checks."""
    def export(self, target: SchemaTarget = "json-schema", given: object = None) -> ExportedSchema:
        """Returns the schema to send with a request. With `given`, each `ref` becomes an enum of the real ids."""
    def replay(
        self, paths: Path | Iterable[Path], given: object = None, **options: Unpack[ReplayOptions]
    ) -> dict[str, Any]:
        """Checks each line of the log files, and returns the report of `gatelang replay --json`."""

# The remaining declarations are internal to the package.

def to_json(data: object, subject: str) -> str: ...
def from_json(json: str) -> Any: ...
def read_file(path: bytes, settings: Settings, /) -> bytes: ...
def fail_stream(stream: Stream[Any, Any], status: int, detail: str, /) -> None: ...
def report_stream_exception(stream: Stream[Any, Any], description: str, /) -> bool: ...
def report_tests(rules: Rules, filter: str, /) -> dict[str, Any]: ...
def report_lint(rules: Rules, explain: bool, /) -> dict[str, Any]: ...
def report_replay(
    guard: Guard, paths: list[bytes], given: object, against: Guard | None, options: dict[str, object]
) -> dict[str, Any]: ...
def list_tests(rules: Rules, /) -> list[tuple[str, int]]: ...
def run_test(rules: Rules, name: str, line: int, /) -> str: ...

class GivenShape:
    @property
    def is_complete(self) -> bool: ...
    @property
    def elements(self) -> GivenShape: ...
    def find_member(self, key: object) -> GivenShape | None: ...

type _Reader = Callable[[bytes], str | bytes | None]

class Compiler(Protocol):
    def __call__(
        self, text: str | bytes, name: bytes, settings: Settings, read_import: _Reader, resolve: _Reader, /
    ) -> Rules: ...

class Rules:
    rules: Compiler
    schema: Compiler
    validator: Compiler
    def guard_names(self) -> list[str]: ...
    def guard(self, name: str, source: object, /) -> Guard: ...
    def export_tools(self, target: str, given: object) -> tuple[list[dict[str, Any]], list[LocalCheck]]: ...

class LiveRules:
    def __init__(self, rules: Rules, /) -> None: ...
    def set_path(self, path: bytes, has_import_reader: bool, /) -> None: ...
    def require_guard(self, name: str, /) -> None: ...
    def reload_with(self, load_and_replace: Callable[[bytes], None], /) -> None: ...
    def replace(self, rules: Rules, /) -> None: ...

class Tools:
    @staticmethod
    def compile(
        json: str | bytes, settings: Settings, exact: bool, junk: bool, resolve: _Reader, rules: Rules | None
    ) -> Tools: ...
    def names(self) -> list[str]: ...
    def definition_error(self, name: str, /) -> str | None: ...
    def check(
        self,
        name: str,
        arguments: str | bytes,
        given: object,
        source: object,
        validators: dict[str, ModelValidator],
        into: object,
    ) -> Result: ...
    def check_response(
        self,
        response: object,
        given: object,
        source: object,
        validators: dict[str, ModelValidator],
        into: dict[str, object],
    ) -> ToolCalls: ...
    def stream(
        self, given: object, source: object, validators: dict[str, ModelValidator], into: dict[str, object]
    ) -> Stream[ToolCalls, list[PartialCall]]: ...

class Formula:
    @staticmethod
    def compile(text: str, inputs: list[tuple[str, str]], calls: list[str] | None, settings: Settings) -> Formula: ...
    def evaluate(self, inputs: object, /) -> Any: ...
    def try_evaluate(self, inputs: object, /) -> Evaluation: ...
    def json(self) -> str: ...
    def describe(self) -> dict[str, Any]: ...

class Bill:
    def __init__(self, usage: tuple[int, int, int, int] | None, cost: str | None) -> None: ...

class Account:
    @staticmethod
    def restore(json: str, /) -> Account: ...
    def json(self) -> str: ...
    def spent(self, now: int, /) -> str: ...
    def add(self, amount: str, now: int, /) -> None: ...

class Counters:
    def record(self, result: Result, tier: str, model: str, bill: Bill, /) -> None: ...
    def merge_json(self, json: str, /) -> None: ...
    def json(self) -> str: ...
    def prometheus(self) -> str: ...

class Climb:
    def next(self, now: int, /) -> Call | None: ...
    def answer(self, text: str | bytes, bill: Bill) -> str: ...
    def respond(self, response: object, bill: Bill, tool: str) -> str: ...
    def fail(self, status: int, detail: str, bill: Bill, retry_after: str, /) -> str: ...
    def report_exception(self, description: str, /) -> str | None: ...
    def stream(self, tool: str, starts_in_reasoning: bool, /) -> Stream: ...
    def report_stream(self, stream: Stream, bill: Bill, /) -> str: ...
    def get_retry_delay_ms(self) -> int | None: ...
    def abandon(self, bill: Bill, /) -> None: ...
    def take_result(self) -> Result: ...
    def receipt(self) -> dict[str, Any]: ...

class Ladder:
    def __init__(self, guard: Guard, plan: str | None, account: Account, counters: Counters) -> None: ...
    def plan(self) -> dict[str, Any]: ...
    def climb(self, guard: Guard, given: object) -> Climb: ...

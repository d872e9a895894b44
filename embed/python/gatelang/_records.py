"""The named tuples that the package returns."""

from decimal import Decimal
from typing import Any, Literal, NamedTuple, NotRequired, Self, TypedDict

from ._native import Result
from ._usage import Usage as Usage

type Outcome = Literal["accepted", "repaired", "fallback", "rejected", "escalated"]
type Gate = Literal["call", "parse", "schema", "junk", "rule", "sandbox", "limit"]
type SchemaTarget = Literal["json-schema", "openai", "anthropic", "gemini"]


class Diagnostic(NamedTuple):
    """A compile error in a rule file. `line` and `column` are 1-based, and line 0 means the whole file."""

    file: str
    line: int
    column: int
    message: str
    hint: str = ""
    excerpt: str = ""


class Finding(NamedTuple):
    """A defect in an answer, and the action that the guard took. `file` and `line` locate the check."""

    gate: Gate
    code: str
    path: str
    action: str
    message: str
    was: Any
    now: Any
    file: str | None
    line: int


class Evaluation(NamedTuple):
    """A formula's `value`, or the `code` and `message` of its failure. Its truth value is `ok`."""

    ok: bool
    value: Any
    code: str | None = None
    message: str | None = None

    def __bool__(self) -> bool:
        return self.ok


class LocalCheck(NamedTuple):
    """A check that an exported schema cannot express, so only the guard enforces it."""

    path: str
    check: str


class ExportedSchema(NamedTuple):
    schema: dict[str, Any]
    local: list[LocalCheck]


class ExportedTools(NamedTuple):
    tools: list[dict[str, Any]]
    local: list[LocalCheck]


class _ToolCallItems(NamedTuple):
    id: str
    name: str
    result: Result


class ToolCall(_ToolCallItems):
    """`result.value` holds the arguments. `id` is empty if the provider sent none. Its truth value is `result.ok`.

    `namespace` is the namespace or toolset that the call names. It is an attribute, not a tuple item.
    """

    namespace: str | None = None

    def __new__(cls, id: str, name: str, result: Result, namespace: str | None = None) -> Self:
        call = super().__new__(cls, id, name, result)
        call.namespace = namespace
        return call

    def __bool__(self) -> bool:
        return self.result.ok


class ToolCalls(NamedTuple):
    """The checked calls of one response. A truncated, refused or unreadable response has a `failure` and no calls."""

    ok: bool
    failure: Result | None
    calls: list[ToolCall]

    def __bool__(self) -> bool:
        return self.ok


class Patch(TypedDict):
    """One change of a stream's value. `path` is a JSON Pointer. `append` extends a string."""

    op: Literal["add", "replace", "remove", "append"]
    path: str
    value: NotRequired[Any]


class PartialCall(TypedDict, total=False):
    """A tool call that is still arriving. `name` is None for an unknown tool, and `arguments` is the checked part."""

    id: str
    name: str | None
    arguments: Any


class Call(NamedTuple):
    """A model call that a ladder requests. A non-empty `correction` is text to add to the request."""

    tier: str
    model: str
    attempt: int
    reason: Literal["first", "retry", "correction"]
    correction: str


class _AttemptItems(NamedTuple):
    call: Call
    outcome: Outcome
    gate: Gate | None
    code: str | None
    cost: Decimal | None
    usage: Usage | None


class Attempt(_AttemptItems):
    """A completed model call and its outcome. `cost` is None if it is unknown.

    `estimated` means that a stream ended before the provider's token counts. It is an attribute, not a tuple item.
    """

    estimated: bool = False


class Receipt(NamedTuple):
    """The costs of one climb: `spent` is the cost of every attempt, and `charged` is what the user owes."""

    stop: Literal["answered", "escalated", "exhausted", "budget", "abandoned"] | None
    attempts: list[Attempt]
    spent: Decimal
    charged: Decimal

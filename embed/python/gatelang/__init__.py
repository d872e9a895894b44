"""Rules between a language model and its readers.

guard = gatelang.load("order.guard").guard("order")
result = guard.check(text)
if result.ok:
    ship(result.value["order_id"])
"""

from ._accounts import Account, Counters
from ._climbs import Climb, Climbed, Reply
from ._conversion import TypedResult
from ._errors import Error, FormulaError, GivenError, RuleError
from ._formula import Formula, ReleasedFormula
from ._ladder import Ladder, StreamedClimb
from ._native import Given, Guard, Patches, Result, Stream
from ._native import version as __version__
from ._records import (
    Attempt,
    Call,
    Diagnostic,
    Evaluation,
    ExportedSchema,
    ExportedTools,
    Finding,
    LocalCheck,
    PartialCall,
    Patch,
    Receipt,
    ToolCall,
    ToolCalls,
    Usage,
)
from ._rules import LiveRules, Rules, compile, load
from ._schemas import Schema, from_schema
from ._settings import Options
from ._tools import Tools

__all__ = [
    "Account",
    "Attempt",
    "Call",
    "Climb",
    "Climbed",
    "Counters",
    "Diagnostic",
    "Error",
    "Evaluation",
    "ExportedSchema",
    "ExportedTools",
    "Finding",
    "Formula",
    "FormulaError",
    "Given",
    "GivenError",
    "Guard",
    "Ladder",
    "LiveRules",
    "LocalCheck",
    "Options",
    "PartialCall",
    "Patch",
    "Patches",
    "Receipt",
    "ReleasedFormula",
    "Reply",
    "Result",
    "RuleError",
    "Rules",
    "Schema",
    "Stream",
    "StreamedClimb",
    "ToolCall",
    "ToolCalls",
    "Tools",
    "TypedResult",
    "Usage",
    "__version__",
    "compile",
    "from_schema",
    "load",
]

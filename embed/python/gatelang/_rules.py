"""Rule files."""

import os
import threading
from typing import Any, Unpack

from . import _native
from ._native import Guard, Result
from ._records import ExportedTools, SchemaTarget
from ._settings import Options
from ._source import Path, Source, compile_file, compile_text


class Rules[R: Result = Result]:
    """A compiled rule file, from `load` or `compile`. It is immutable and thread-safe."""

    def __init__(self, source: Source, native: _native.Rules | None = None) -> None:
        self._source = source
        self._native = native or source.compile()
        self._guards: dict[str, Guard[Any]] = {}

    def guard(self, name: str = "") -> Guard[R]:
        """Returns the guard called `name`, or by default the file's first guard."""
        if name not in self._guards:
            self._guards[name] = self._native.guard(name, self._source)
        return self._guards[name]

    @property
    def guard_names(self) -> list[str]:
        return self._native.guard_names()

    def test(self, filter: str = "") -> dict[str, Any]:
        """Runs the file's tests whose names contain `filter`, and returns the report of `gatelang test --json`.

        Raises Error if there is no such test.
        """
        return _native.report_tests(self._native, filter)

    def lint(self, *, explain: bool = False) -> dict[str, Any]:
        """Returns the report of `gatelang lint --json`."""
        return _native.report_lint(self._native, explain)

    def export_tools(self, target: SchemaTarget = "json-schema", given: object = None) -> ExportedTools:
        """Returns one tool definition for each guard, in the format of `target`."""
        return ExportedTools(*self._native.export_tools(target, given))

    def __reduce__(self) -> tuple[Any, ...]:
        return Rules, (self._source,)


def restore_guard(source: Source, name: str) -> Guard:
    return Rules(source).guard(name)


def load(path: Path, **options: Unpack[Options]) -> Rules:
    """Compiles a rule file and its imports. Raises RuleError."""
    return Rules(*compile_file("rules", path, options))


def compile(text: str | bytes, name: str = "<rules>", **options: Unpack[Options]) -> Rules:
    """Compiles rules from text. It reads no file: `read_import` returns each import's text. Raises RuleError."""
    return Rules(*compile_text("rules", text, name, options))


class LiveRules:
    """Rules that any thread can replace while the host runs. A check finishes on the rules that it started with."""

    def __init__(self, rules: Path | Rules, **options: Unpack[Options]) -> None:
        if isinstance(rules, Rules) and options:
            raise TypeError("options are only allowed with a path: compiled Rules already have their options")
        self._options = options
        self._current = rules if isinstance(rules, Rules) else load(rules, **options)
        # Keeps `_current`, which owns the host functions, in step with the native rules.
        self._current_lock = threading.RLock()
        self._native = _native.LiveRules(self._current._native)
        if not isinstance(rules, Rules):
            self._native.set_path(os.fsencode(rules), bool(options.get("read_import")))

    @property
    def current(self) -> Rules:
        return self._current

    def guard(self, name: str = "") -> Guard:
        """Returns a guard of the current rules. Afterwards, `reload` and `replace` reject rules that lack it."""
        self._native.require_guard(name)
        return self._current.guard(name)

    def reload(self) -> None:
        """Reads the file and its imports again. If it raises RuleError, the previous rules stay active."""
        self._native.reload_with(lambda path: self.replace(load(os.fsdecode(path), **self._options)))

    def replace(self, rules: Rules) -> None:
        """Like `reload`, for rules that the host has compiled."""
        with self._current_lock:
            self._native.replace(rules._native)
            self._current = rules

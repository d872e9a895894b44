"""Collects the tests in `.guard` files. A project opts in with `pytest_plugins = ["gatelang.pytest_plugin"]`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from . import _native
from ._errors import Error
from ._rules import Rules, load
from ._settings import Options


class Hooks:
    @pytest.hookspec(firstresult=True)
    def pytest_gatelang_options(self, path: Path) -> Options | None:
        """Returns the keyword arguments of `gatelang.load` for the rule file at `path`, such as `functions`."""


def pytest_addhooks(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(Hooks)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return RuleFile.from_parent(parent, path=file_path) if file_path.suffix == ".guard" else None


class RuleFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        host_options: Options | None = self.ihook.pytest_gatelang_options(path=self.path)
        options: Options = {"allow_unregistered_functions": True}
        if host_options is not None:
            options.update(host_options)
        try:
            rules = load(self.path, **options)
        except Error as error:
            raise self.CollectError(str(error)) from error
        for name, line in _native.list_tests(rules._native):
            yield RuleTest.from_parent(self, name=name, rules=rules, line=line)


class RuleTest(pytest.Item):
    def __init__(self, *, rules: Rules, line: int, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._rules = rules
        self._line = line

    def runtest(self) -> None:
        try:
            failures = _native.run_test(self._rules._native, self.name, self._line)
        except Error as error:
            failures = str(error)
        if failures:
            pytest.fail(failures, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._line - 1, self.name

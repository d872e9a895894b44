"""The package's exceptions. An invalid answer never raises: it is reported in a Result."""

from collections.abc import Iterable

from ._records import Diagnostic


class Error(Exception):
    """The base of the package's exceptions."""


class RuleError(Error):
    """A rule file or a schema cannot be read, or does not compile. The message lists every diagnostic."""

    def __init__(self, message: str, diagnostics: Iterable[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = list(diagnostics)


class GivenError(Error, ValueError):
    """The host's `given` data is not JSON, or does not match the guard's declarations."""


class FormulaError(Error):
    """A formula does not compile, or cannot be evaluated. `code` is, for example, `syntax` or `bad_input`."""

    def __init__(self, message: str, code: str = "") -> None:
        super().__init__(message)
        self.code = code

"""The source text and imports of compiled rules, so that another process can recompile them without the files."""

import os
from dataclasses import dataclass, field
from typing import Literal

from . import _native
from ._errors import RuleError
from ._pydantic import ModelValidator
from ._records import Diagnostic
from ._settings import Options, Reader, Settings

type Path = str | os.PathLike[str]
type TextCache = dict[bytes, str | bytes | None]
type SourceKind = Literal["rules", "schema", "validator"]


@dataclass(frozen=True, eq=False)
class Source:
    kind: SourceKind
    text: str | bytes
    name: bytes
    settings: Settings
    imports: TextCache = field(default_factory=dict)
    documents: TextCache = field(default_factory=dict)
    validator: ModelValidator | None = None
    into: object = None

    @property
    def calls_host(self) -> bool:
        return bool(self.settings.functions) or self.validator is not None

    def compile(self, read_import: Reader | None = None, resolve: Reader | None = None) -> _native.Rules:
        """Caches the texts that the readers return. Without readers, it compiles from the cache."""
        compiler: _native.Compiler = getattr(_native.Rules, self.kind)
        readers = CachingReader(self.imports, read_import), CachingReader(self.documents, resolve)
        return compiler(self.text, self.name, self.settings, *readers)


@dataclass(frozen=True)
class CachingReader:
    """A reader callback for the extension, which caches the results of `read` in `texts`."""

    texts: TextCache
    read: Reader | None

    def __call__(self, name: bytes) -> str | bytes | None:
        if self.read is not None and name not in self.texts:
            self.texts[name] = self.read(os.fsdecode(name))
        return self.texts.get(name)


def compile_text(
    kind: SourceKind,
    text: str | bytes,
    name: str,
    options: Options,
    validator: ModelValidator | None = None,
    into: object = None,
) -> tuple[Source, _native.Rules]:
    settings = Settings(options, naive_times=validator is not None)
    source = Source(kind, text, os.fsencode(name), settings, validator=validator, into=into)
    return source, source.compile(options.get("read_import"), options.get("resolve"))


def compile_file(kind: SourceKind, path: Path, options: Options) -> tuple[Source, _native.Rules]:
    settings = Settings(options)

    def read_import(name: str) -> bytes | None:
        try:
            return _native.read_file(os.fsencode(name), settings)
        except OSError:
            return None

    try:
        source = Source(kind, _native.read_file(os.fsencode(path), settings), os.fsencode(path), settings)
    except OSError as error:
        diagnostic = Diagnostic(os.fspath(path), 0, 0, f"cannot read the file: {error.strerror}")
        raise RuleError(f"{diagnostic.file}: error: {diagnostic.message}", [diagnostic]) from error
    return source, source.compile(options.get("read_import") or read_import, options.get("resolve"))

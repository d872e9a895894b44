"""Compile options, shared by rules, schemas, tools and formulas."""

import datetime
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypedDict

from ._errors import Error
from ._functions import make_host_function

type Reader = Callable[[str], str | bytes | None]

# Increase it when the pickled state of any class changes. A pickle with no version has version 0.
PICKLE_FORMAT_VERSION = 3


class Options(TypedDict, total=False):
    """The keyword arguments of `load`, `compile`, `from_schema`, `LiveRules`, `Schema` and `Tools`."""

    limits: Mapping[str, int]
    today: datetime.date | str | None
    functions: Mapping[str, Callable[..., object]]
    allow_unregistered_functions: bool
    read_import: Reader | None
    dialect: Literal["2020-12", "2019-09", "draft7", "draft6", "draft4"]
    formats: bool | None
    resolve: Reader | None


def reject_unknown_options(options: Mapping[str, object], option_type: type) -> None:
    names = option_type.__annotations__
    if unknown := options.keys() - names.keys():
        raise TypeError(f"there is no option {min(unknown)!r}; the options are {', '.join(names)}")


class Settings:
    """Validated options, in the form that the extension reads. It owns the host functions that the extension borrows.

    Every pickle of rules, a guard, a schema, tools or a formula has one Settings, which holds its format version.
    """

    def __init__(self, options: Options, *, naive_times: bool = False) -> None:
        reject_unknown_options(options, Options)
        self.limits = dict(options.get("limits", {}))
        self.today = str(options.get("today") or "")
        self.functions = tuple(make_host_function(*entry) for entry in options.get("functions", {}).items())
        self.allow_unregistered_functions = bool(options.get("allow_unregistered_functions"))
        self.dialect = str(options.get("dialect", "2020-12"))
        self.formats = None if (formats := options.get("formats")) is None else bool(formats)
        self.naive_times = naive_times

    def __getstate__(self) -> dict[str, Any]:
        return {"format_version": PICKLE_FORMAT_VERSION, **vars(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        version = state.pop("format_version", 0)
        if version not in range(PICKLE_FORMAT_VERSION + 1):
            raise Error(
                f"the pickle has format version {version!r}, but this release of gatelang reads versions up to "
                f"{PICKLE_FORMAT_VERSION}; upgrade gatelang"
            )
        if version == 0:
            # Version 0 stored an unset `formats` as False.
            state |= {"formats": state["formats"] or None, "naive_times": False}
        if version <= 1:
            state["dialect"] = "draft7" if state.pop("is_draft7") else "2020-12"
        if version <= 2:
            state["allow_unregistered_functions"] = False
        vars(self).update(state)

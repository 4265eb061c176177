"""Python values as the text that a flow definition holds."""

import os
import sys
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import TypeAlias

StrPath: TypeAlias = str | os.PathLike[str]
Setting: TypeAlias = str | bool | int | float | timedelta | os.PathLike[str] | None


def text_of(name: str, value: Setting) -> str | None:
    """The value of the property or parameter `name`. An error leaves the value out, as it may be a secret."""
    if not isinstance(name, str):
        raise TypeError(f"a property or parameter goes by its name, not by a {type(name).__name__}")
    match value:
        case None | str():
            return value
        case bool():
            return "true" if value else "false"
        case int() | float():
            return str(value)
        case timedelta(microseconds=0):
            return f"{value // timedelta(seconds=1)} sec"
        case timedelta():
            return f"{value // timedelta(microseconds=1) * 1000} nanos"
        case os.PathLike():
            return os.fspath(value)
    raise TypeError(f"{name!r} takes text, a number, a bool, a timedelta or a path, not {type(value).__name__}")


def span(length: timedelta | float) -> timedelta:
    """A length of time, which a number gives in seconds."""
    if not isinstance(length, timedelta | int | float):
        raise TypeError(f"a length of time is a timedelta or a number of seconds, not {type(length).__name__}")
    length = length if isinstance(length, timedelta) else timedelta(seconds=length)
    if length < timedelta(0):
        raise ValueError("time does not go back")
    return length


def time_limit(length: timedelta | float | None) -> timedelta | None:
    return None if length is None else span(length)


def require_strings(mapping: Mapping[str, str] | None, what: str) -> None:
    for key, value in (mapping or {}).items():
        if not isinstance(key, str) or not isinstance(value, str):
            raise TypeError(
                f"{what} can hold only strings, and {key!r} is given a value of type {type(value).__name__}"
            )


def parameter_texts(parameters: Mapping[str, Setting] | None) -> dict[str, str | None]:
    return {name: text_of(name, value) for name, value in (parameters or {}).items()}


def set_texts(settings: Mapping[str, Setting] | None) -> list[tuple[str, str]]:
    """The settings that are not `None`."""
    return [(name, text) for name, text in parameter_texts(settings).items() if text is not None]


def is_frame(item: object) -> bool:
    """Whether it is a pandas DataFrame. That imports nothing."""
    return isinstance(item, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def as_list(names: Iterable[str]) -> list[str]:
    """A lone name is not taken for its letters."""
    return [names] if isinstance(names, str) else list(names)


def folders(extensions: StrPath | Iterable[StrPath]) -> list[str]:
    """One folder or several, as absolute paths, so that a later `chdir` changes nothing."""
    several = [extensions] if isinstance(extensions, str | os.PathLike) else extensions
    return [os.path.abspath(folder) for folder in several]

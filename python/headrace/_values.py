"""Python values as the text that a flow definition holds."""

import os
import sys
from collections.abc import Iterable, Mapping
from datetime import timedelta
from types import UnionType
from typing import SupportsIndex, TypeAlias, TypeVar

StrPath: TypeAlias = str | os.PathLike[str]
Setting: TypeAlias = str | bool | int | float | timedelta | os.PathLike[str] | None
_Value = TypeVar("_Value")


def require(value: object, kind: type | UnionType, wanted: str) -> None:
    """Refuses an argument of another type. The message leaves its value out, as that may be a secret."""
    if not isinstance(value, kind):
        raise TypeError(f"{wanted}, not {type(value).__name__}")


def as_dict(mapping: Mapping[str, _Value] | None, what: str) -> dict[str, _Value]:
    try:
        return dict(mapping or {})
    except (TypeError, ValueError):
        raise TypeError(f"{what} takes a dict of values by name, not {type(mapping).__name__}") from None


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
    require(length, timedelta | int | float, "a length of time is a timedelta or a number of seconds")
    length = length if isinstance(length, timedelta) else timedelta(seconds=length)
    if length < timedelta(0):
        raise ValueError("time does not go back")
    return length


def time_limit(length: timedelta | float | None) -> timedelta | None:
    return None if length is None else span(length)


def require_strings(mapping: Mapping[str, str] | None, what: str) -> None:
    for key, value in as_dict(mapping, what).items():
        if not isinstance(key, str) or not isinstance(value, str):
            raise TypeError(
                f"{what} can hold only strings, and {key!r} is given a value of type {type(value).__name__}"
            )


def parameter_texts(parameters: Mapping[str, Setting] | None) -> dict[str, str | None]:
    return {name: text_of(name, value) for name, value in as_dict(parameters, "`parameters`").items()}


def set_texts(settings: Mapping[str, Setting] | None) -> list[tuple[str, str]]:
    """The settings that are not `None`."""
    return [(name, text) for name, text in parameter_texts(settings).items() if text is not None]


def is_frame(item: object) -> bool:
    """Whether it is a pandas DataFrame. That imports nothing."""
    return isinstance(item, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def as_list(names: Iterable[str], what: str) -> list[str]:
    """A lone name is not taken for its letters."""
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    for name in listed:
        require(name, str, f"{what} takes a name or a list of names")
    return listed


def require_count(count: int, what: str) -> None:
    require(count, SupportsIndex, f"{what} takes a whole number")
    if count < 1:
        raise ValueError(f"{what} is at least 1")


def process_counts(processes: Mapping[str, int] | None) -> dict[str, int]:
    counts = as_dict(processes, "`processes`")
    for name, count in counts.items():
        require(count, SupportsIndex, f"`processes` takes a whole number for {name!r}")
    return counts


def folders(extensions: StrPath | Iterable[StrPath]) -> list[str]:
    """One folder or several, as absolute paths, so that a later `chdir` changes nothing."""
    several = list(extensions) if isinstance(extensions, Iterable) and not isinstance(extensions, str) else [extensions]
    for folder in several:
        require(folder, str | os.PathLike, "`extensions` takes the path of a folder, or a list of them")
    return [os.path.abspath(folder) for folder in several]

"""Python values as the text that a flow definition holds."""

import os
from collections.abc import Iterable, Mapping
from typing import TypeAlias

StrPath: TypeAlias = str | os.PathLike[str]
Setting: TypeAlias = str | bool | int | float | os.PathLike[str] | None


def text_of(value: Setting) -> str | None:
    match value:
        case None | str():
            return value
        case bool():
            return "true" if value else "false"
        case int() | float():
            return str(value)
    return os.fspath(value)


def parameter_texts(parameters: Mapping[str, Setting] | None) -> dict[str, str | None]:
    return {name: text_of(value) for name, value in (parameters or {}).items()}


def set_texts(settings: Mapping[str, Setting] | None) -> list[tuple[str, str]]:
    """The settings that are not `None`."""
    return [(name, text) for name, text in parameter_texts(settings).items() if text is not None]


def as_list(names: Iterable[str]) -> list[str]:
    """A lone name is not taken for its letters."""
    return [names] if isinstance(names, str) else list(names)


def folders(extensions: StrPath | Iterable[StrPath]) -> list[str]:
    """One folder or several, as absolute paths, so that a later `chdir` changes nothing."""
    several = [extensions] if isinstance(extensions, str | os.PathLike) else extensions
    return [os.path.abspath(folder) for folder in several]

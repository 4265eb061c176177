"""The built-in types that are written in Python, in a package for each subject.

The engine asks here only for a type that is not native, and only the modules that mention its name are imported.
"""

import functools
import importlib
import os
import re
import sys
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from headrace._shipped.component import Component


def specs() -> list[dict[str, Any]]:
    return [found.spec() for found in _types("")]


def spec(name: str) -> dict[str, Any] | None:
    found = find(name)
    return found.spec() if found else None


def source(name: str, also: Sequence[str] = ()) -> dict[str, Any] | None:
    """What it takes to start a worker for the type, with these packages beside its own."""
    found = find(name)
    if found is None:
        return None
    requirements = [*found.requires, *also]
    at_hand = _folders_with(requirements)
    declaration = {"name": found.__name__, "kind": "shipped", "version": "", "description": ""}
    return {
        "declaration": {**declaration, "shipped": found.spec()},
        "file": sys.modules[found.__module__].__file__,
        "in_package": False,
        "alone": getattr(found, "is_script", False),
        "requirements": requirements if at_hand is None else [],
        "path": at_hand or [],
        "api_path": [],
        "host_path": [os.path.abspath(folder) for folder in sys.path],
        "interpreter": sys.executable,
        "entry_point": str(Path(__file__).parents[1] / "_host/worker.py"),
    }


@functools.cache
def find(name: str) -> "type[Component] | None":
    """The type that has or had this simple or full name."""
    for found in _types(name.rpartition(".")[2]):
        names = (f"{found.package}.{found.__name__}", *found.formerly)
        if any(name in (known, known.rpartition(".")[2]) for known in names):
            return found
    return None


def _types(mentioning: str) -> "Iterator[type[Component]]":
    for file in sorted(Path(__file__).parent.glob("*/[!_]*.py")):
        if mentioning.encode() in file.read_bytes():
            from headrace._shipped.component import Component

            module = importlib.import_module(f"{__name__}.{file.parent.name}.{file.stem}")
            for item in vars(module).values():
                if isinstance(item, type) and issubclass(item, Component) and item.__module__ == module.__name__:
                    yield from [] if item.__name__.startswith("_") else [item]


def _folders_with(requirements: Sequence[str]) -> list[str] | None:
    """Where this interpreter keeps the packages, if it has the pinned release of each."""
    from importlib import metadata

    folders = []
    for requirement in requirements:
        try:
            package = metadata.distribution(re.split(r"[\[=<>]", requirement)[0])
        except metadata.PackageNotFoundError:
            return None
        if not all(_fits(package.version, *bound) for bound in re.findall("(==|>=|<)([^,]+)", requirement)):
            return None
        folders.append(str(package.locate_file("")))
    return folders


def _fits(version: str, relation: str, bound: str) -> bool:
    if relation == "==":
        return fnmatch(version, bound)
    own, other = ([*map(int, re.findall(r"\d+", each))] for each in (version, bound))
    return own >= other if relation == ">=" else own < other

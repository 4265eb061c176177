"""Runs a processor's file, and the helper modules beside it, as NiFi does."""

import importlib.util
import sys
import threading
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from headrace._host.discovery import declarations


class _UncachedLoader(SourceFileLoader):
    """Leaves no bytecode in the user's folder. Cached bytecode would also miss two edits within one second."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class SourceFile:
    """A processor's definition in an extensions folder."""

    def __init__(self, file: Path, name: str, in_package: bool) -> None:
        self._file, self._name, self._in_package = file, name, in_package
        self._helpers: dict[str, Path] = {}
        self._stamp: object = None
        self._definition: Any = None
        self._lock = threading.Lock()

    def current(self) -> Any:
        """The class or function, which is loaded again if its source has changed."""
        with self._lock:
            files = sorted(self._file.parent.glob("*.py")) if self._in_package else [self._file]
            stamp = [(file, status.st_mtime_ns, status.st_size) for file in files for status in [file.stat()]]
            if stamp != self._stamp:
                self._definition = self._load(files)
                self._stamp = stamp
            return self._definition

    def _load(self, files: Sequence[Path]) -> Any:
        others = (file for file in files if file != self._file and file.name != "__init__.py")
        # Other processors' files are left alone, since their dependencies are not installed here.
        self._helpers = {file.stem: file for file in others if not file.name.startswith(".") and not declarations(file)}
        for name in self._helpers:
            sys.modules.pop(name, None)
        sys.meta_path.insert(0, self)
        try:
            for name, file in self._helpers.items():
                if name not in sys.modules:
                    _run(name, file)
        finally:
            sys.meta_path.remove(self)
        return getattr(_run(self._file.stem, self._file), self._name)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        """Lets helpers import one another, in any order."""
        return _spec(name, self._helpers[name]) if name in self._helpers else None


def _spec(name: str, file: Path) -> ModuleSpec:
    spec = ModuleSpec(name, _UncachedLoader(name, str(file)), origin=str(file))
    spec.has_location = True
    return spec


def _run(name: str, file: Path) -> ModuleType:
    module = sys.modules[name] = importlib.util.module_from_spec(_spec(name, file))
    _UncachedLoader(name, str(file)).exec_module(module)
    return module

"""A script's `import`: stand-ins for Java classes, Python 2's names for modules, and its Module Directory."""

import array
import ast
import builtins
import importlib.util
import re
import sys
import time
import uuid
from collections.abc import Iterator, Sequence
from importlib import machinery
from pathlib import Path
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from headrace._host import java
from headrace._host.problems import Problem
from headrace._shipped.script import _bindings, _dialect, _session, _streams
from nifiapi.componentstate import Scope
from nifiapi.properties import DataUnit, TimeUnit

_JAVA_ROOTS = ("com", "jarray", "java", "javax", "org")
_PYTHON_2_ONLY = {
    *("BaseHTTPServer", "ConfigParser", "Cookie", "HTMLParser", "commands", "cookielib", "httplib", "md5", "sets"),
    *("sha", "urllib2", "xmlrpclib"),
}
_RENAMED = {"Queue": "queue", "StringIO": "io", "cPickle": "pickle", "cStringIO": "io", "urlparse": "urllib.parse"}


class _Uuid(str):
    def toString(self) -> str:
        return str(self)


def _array(items: Any, kind: Any) -> Any:
    return array.array(kind, items) if kind in ("b", "h", "i", "l", "f", "d") else list(items)


def _named(package: str, *classes: Any) -> dict[str, Any]:
    return {f"{package}.{each.__name__}": each for each in classes}


_RELATIONSHIPS = SimpleNamespace(REL_SUCCESS=_bindings.REL_SUCCESS, REL_FAILURE=_bindings.REL_FAILURE)
_CLASSES: dict[str, Any] = {
    "jarray.array": _array,
    "jarray.zeros": lambda count, kind: _array([0] * count, kind),
    **_named("java.io", _streams.ByteArrayInputStream, _streams.ByteArrayOutputStream, _streams.InputStream),
    **_named("java.io", _streams.InputStreamReader, _streams.OutputStream, _streams.OutputStreamWriter),
    **{f"java.io.Buffered{kind}": _streams.buffered for kind in ("InputStream", "OutputStream", "Reader", "Writer")},
    "java.io.IOException": OSError,
    **{f"java.lang.{name}": Exception for name in ("Exception", "RuntimeException", "Throwable")},
    "java.lang.Object": object,
    "java.lang.System": SimpleNamespace(currentTimeMillis=lambda: time.time_ns() // 1_000_000),
    **_named("java.nio.charset", _streams.Charset, _streams.StandardCharsets),
    **_named("java.util", java.ArrayList, java.HashMap, java.HashSet),
    "java.util.LinkedHashMap": java.HashMap,
    "java.util.UUID": SimpleNamespace(randomUUID=lambda: _Uuid(uuid.uuid4())),
    "java.util.concurrent.TimeUnit": TimeUnit,
    "org.apache.commons.io.IOUtils": _streams.IOUtils,
    "org.apache.nifi.components.state.Scope": Scope,
    "org.apache.nifi.flowfile.FlowFile": _session.FlowFile,
    "org.apache.nifi.processor.DataUnit": DataUnit,
    "org.apache.nifi.processor.exception.FlowFileHandlingException": _session.FlowFileHandlingException,
    "org.apache.nifi.processor.exception.ProcessException": type("ProcessException", (Exception,), {}),
    **_named("org.apache.nifi.processor.io", _session.InputStreamCallback, _session.OutputStreamCallback),
    "org.apache.nifi.processor.io.StreamCallback": _session.StreamCallback,
    "org.apache.nifi.processors.script.ExecuteScript": _RELATIONSHIPS,
    **_named("org.python.core.util", _streams.FileUtil, _streams.StringUtil),
}


class _Package:
    """Any Java name can be imported. Using one that has no stand-in is refused."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [path.rpartition(".")[2] for path in _CLASSES if path.rpartition(".")[0] == self._path]
        if name.startswith("_"):
            raise AttributeError(name)
        return _resolve(f"{self._path}.{name}")

    def __call__(self, *arguments: Any) -> Any:
        raise NotImplementedError(f"Headrace has no JVM, and no stand-in for {self._path}")


def _resolve(path: str) -> Any:
    return _CLASSES.get(path) or _Package(path)


def _is_java(module: str) -> bool:
    return module.partition(".")[0] in _JAVA_ROOTS


def _import(name: str, scope: Any = None, local: Any = None, fromlist: Any = (), level: int = 0) -> Any:
    if level == 0 and _is_java(name):
        return _resolve(name if fromlist else name.partition(".")[0])
    if level == 0 and name in _RENAMED:
        return importlib.import_module(_RENAMED[name])
    # Python 2 looks in the importer's own package first.
    if level == 0 and scope and scope.get("__package__") and _is_sibling(name, scope["__file__"]):
        level = 1
    return builtins.__import__(name, scope, local, fromlist, level)


def _is_sibling(module: str, file: str) -> bool:
    place = Path(file).with_name(module.partition(".")[0])
    return place.with_suffix(".py").is_file() or (place / "__init__.py").is_file()


def _exists(module: str) -> bool:
    return module in sys.modules or importlib.util.find_spec(module) is not None


BUILTINS = _dialect.BUILTINS | {"__import__": _import}


def _imported(statements: Sequence[ast.AST]) -> Iterator[tuple[str, str, str]]:
    """For each import: the name that it binds, what that name stands for, and the module that must exist."""
    for node in statements:
        if isinstance(node, ast.Import):
            for alias in node.names:
                root = alias.name.partition(".")[0]
                yield alias.asname or root, alias.name if alias.asname else root, root
        elif isinstance(node, ast.ImportFrom) and node.module and node.level == 0:
            for alias in node.names:
                yield alias.asname or alias.name, f"{node.module}.{alias.name}", node.module.partition(".")[0]


def _uses(node: ast.AST) -> Iterator[str]:
    """Each dotted name, in full."""
    if isinstance(node, ast.Name | ast.Attribute) and re.fullmatch(r"[\w.]+", name := ast.unparse(node)):
        yield name
    else:
        for child in ast.iter_child_nodes(node):
            yield from _uses(child)


def problems(module: ast.Module) -> Iterator[Problem]:
    """What the script needs and cannot have. It runs nothing. A Java class that is only imported does no harm."""
    bound = {name: path for name, path, root in _imported(list(ast.walk(module))) if _is_java(root)}
    used = (use.partition(".") for use in _uses(module))
    for path in dict.fromkeys(bound[first] + dot + rest for first, dot, rest in used if first in bound):
        known = next((known for known in _CLASSES if f"{path}.".startswith(f"{known}.")), None)
        member = path[len(known) + 1 :].partition(".")[0] if known else ""
        if not known or (member and not hasattr(_CLASSES[known], member)):
            yield Problem("unsupported", f"it uses {path}, which needs a JVM", "use Python's own library for that")
    for root in dict.fromkeys(root for _, _, root in _imported(module.body)):
        if _is_java(root) or root in _RENAMED or _exists(root):
            continue
        if root in _PYTHON_2_ONLY:
            yield Problem("unsupported", f"it imports {root}, which Python 3 lacks", "use the module that replaced it")
        else:
            yield Problem("environment", f"it imports {root}, which is not found", "add its folder to Module Directory")


class _Loader(machinery.SourceFileLoader):
    """A module that is plainly for Jython is treated as the script is. Any other is ordinary Python 3."""

    def get_code(self, fullname: str) -> CodeType:
        source = importlib.util.decode_source(self.get_data(self.path))
        try:
            roots = {root for _, _, root in _imported(ast.parse(source).body)}
            self._is_jython = any(_is_java(it) or (_is_sibling(it, self.path) and not _exists(it)) for it in roots)
        except SyntaxError:
            self._is_jython = True
        if self._is_jython:
            return _dialect.translate(_dialect.parse(source, self.path), self.path)
        return self.source_to_code(source, self.path)

    def exec_module(self, module: ModuleType) -> None:
        code = self.get_code(module.__name__)
        if self._is_jython:
            vars(module)["__builtins__"] = BUILTINS
        exec(code, vars(module))


def add_module_folders(folders: Sequence[str]) -> None:
    new = [folder for folder in folders if folder not in sys.path]

    def finder(path: str) -> machinery.FileFinder:
        if not Path(path).is_dir() or not any(map(Path(path).is_relative_to, new)):
            raise ImportError(path)
        native = (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES)
        return machinery.FileFinder(path, native, (_Loader, machinery.SOURCE_SUFFIXES))

    if new:
        sys.path_hooks.insert(0, finder)
        sys.path += new

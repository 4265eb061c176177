"""Finds processors in extension folders by parsing their source. It imports none of them."""

import ast
import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

INTERFACE = "org.apache.nifi.python.processor."
KINDS = ("FlowFileTransform", "FlowFileSource", "RecordTransform")
NO_VERSION = "Unknown"
_UNPARSABLE = (OSError, SyntaxError, ValueError, RecursionError, MemoryError)


class Declaration(NamedTuple):
    """What can be told of a processor without running it."""

    name: str
    kind: str
    """One of `KINDS`, or `function`."""
    version: str
    description: str
    dependencies: list[str]


class Found(NamedTuple):
    declaration: Declaration
    file: Path
    home: Path

    @property
    def is_in_nar(self) -> bool:
        return os.path.isdir(self.home / "NAR-INF")

    @property
    def is_in_package(self) -> bool:
        return self.home not in (self.file, self.file.parent)

    def requirements(self) -> list[str]:
        """The arguments of an installer that runs in the file's folder. Empty if there is nothing to install."""
        if self.is_in_nar:
            return []
        listed = self.file.with_name("requirements.txt")
        lines = listed.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines() if listed.is_file() else []
        needed = any(line.strip() and not line.lstrip().startswith(b"#") for line in lines)
        return (["-r", listed.name] if needed else []) + self.declaration.dependencies


def search(homes: Sequence[Path], name: str = "") -> Iterator[Found]:
    """The processors of that name, or all of them, in the order in which NiFi meets them."""
    for home in homes:
        for file in _sources(home):
            for declaration in declarations(file, name):
                if name in ("", declaration.name):
                    yield Found(declaration, file, home)


def choose(candidates: Sequence[Found], version: str | None) -> Found | None:
    """The version that was asked for, else the only one there is. With none asked for, the latest."""
    # Where two files declare one name and version, NiFi runs the code that it met last.
    versions = {found.declaration.version: found for found in candidates}
    if version in versions:
        return versions[version]
    if len(versions) == 1 or (versions and not version):
        return versions[max(versions, key=lambda text: [int(number) for number in re.findall(r"\d+", text)])]
    return None


def unparsable(homes: Sequence[Path], name: str) -> Iterator[str]:
    """The syntax errors that may be hiding a processor of that name."""
    for home in homes:
        for file in _sources(home):
            try:
                source = file.read_bytes()
                if re.search(rb"(?:class|def)\s+%b\b" % re.escape(name.encode()), source):
                    ast.parse(source, file.name)
            except _UNPARSABLE as error:
                yield f"{file} cannot be parsed: {error}"


def undeclared(homes: Sequence[Path], name: str) -> Iterator[tuple[str, str]]:
    """What has that name and looks like a processor, but does not declare itself one: the problem, and its fix."""
    for file in (file for home in homes for file in _sources(home)):
        for node in _parse(file, name).body:
            if isinstance(node, ast.FunctionDef) and node.name == name:
                yield f"{name} in {file} is a plain function", "decorate it with @headrace.processor"
            elif isinstance(node, ast.ClassDef) and node.name == name:
                for kind in (kind for kind in KINDS for base in node.bases if ast.unparse(base).endswith(kind)):
                    yield (
                        f"{name} in {file} does not say which interface it implements",
                        f'give it an inner `class Java` with `implements = ["{INTERFACE}{kind}"]`, as NiFi needs too',
                    )


def _sources(home: Path) -> Iterator[Path]:
    for entry in [home] if home.is_file() else sorted(home.iterdir()):
        if os.path.isfile(entry / "__init__.py"):
            yield from sorted(entry.glob("*.py"))
        elif entry.suffix == ".py":
            yield entry


def _parse(file: Path, *words: str) -> ast.Module:
    """The file's syntax, which is empty if it lacks one of the words or does not parse."""
    with contextlib.suppress(*_UNPARSABLE):
        source = file.read_bytes()
        if all(word.encode() in source for word in words):
            return ast.parse(source)
    return ast.Module([], [])


def declarations(file: Path, mentioning: str = "") -> list[Declaration]:
    """The processors that a file declares. There are none in a file that does not parse."""
    module = _parse(file, mentioning, "processor")
    decorators = _decorator_names(module)
    found = (
        _from_class(node) if isinstance(node, ast.ClassDef) else _from_function(node, decorators)
        for node in module.body
        if isinstance(node, ast.ClassDef | ast.FunctionDef)
    )
    return [declaration for declaration in found if declaration]


def _from_class(node: ast.ClassDef) -> Declaration | None:
    inner = {child.name: _constants(child) for child in node.body if isinstance(child, ast.ClassDef)}
    interfaces = _strings(inner.get("Java", {}).get("implements"))
    kind = next((kind for kind in KINDS if INTERFACE + kind in interfaces), None)
    return _declare(node.name, kind, inner.get("ProcessorDetails", {})) if kind else None


def _from_function(node: ast.FunctionDef, decorators: set[str]) -> Declaration | None:
    for decorator in node.decorator_list:
        callee, keywords = (decorator.func, decorator.keywords) if isinstance(decorator, ast.Call) else (decorator, [])
        if ast.unparse(callee) in decorators:
            details = {keyword.arg or "": _literal(keyword.value) for keyword in keywords}
            if details.get("arrow"):
                details["dependencies"] = [*_strings(details.get("dependencies")), "pyarrow"]
            return _declare(node.name, "function", {"description": ast.get_docstring(node), **details})
    return None


def _decorator_names(module: ast.Module) -> set[str]:
    """The ways in which the module can spell `headrace.processor`."""
    names = set()
    for node in module.body:
        if isinstance(node, ast.Import):
            names |= {f"{alias.asname or alias.name}.processor" for alias in node.names if alias.name == "headrace"}
        elif isinstance(node, ast.ImportFrom) and node.module == "headrace":
            names |= {alias.asname or alias.name for alias in node.names if alias.name == "processor"}
    return names


def _declare(name: str, kind: str, details: dict[str, Any]) -> Declaration:
    version, description = str(details.get("version") or NO_VERSION), str(details.get("description") or "")
    return Declaration(name, kind, version, description, _strings(details.get("dependencies")))


def _strings(value: Any) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _constants(node: ast.ClassDef) -> dict[str, Any]:
    constants = {}
    for statement in node.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                constants[name] = _literal(value)
    return constants


def _literal(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.List(items) | ast.Tuple(items):
            return [_literal(item) for item in items]
        case ast.BinOp(left, ast.Add(), right):
            first, second = _literal(left), _literal(right)
            return first + second if first and type(first) is type(second) else first or second
    return None

"""Imports point down, as docs/architecture.md says."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent

# From the top. Modules on one line do not import each other either.
RUST = """
    python
    cli
    server
    cluster launch
    engine
    flow
    processors
    services
    prelude
    component
    sql site_to_site
    expression record net
    json xml compression
    java
    flowfile
    scratch
    platform
    entropy
"""
RUST_EXCEPTIONS = {("src/flow/compile/units.rs", "engine"), ("src/processors/mod.rs", "engine")}

# An import inside a function is not counted: by one, an object finds its display, and a worker its type.
PYTHON = """
    ray testing _authoring __main__ pytest_headrace
    _display _parcel
    _engine
    _flow
    _result _builder _trace
    _shipped
    _host
    nifiapi
    _host.java _host.validators
    _host.problems
    headrace _frames _service _language _feeding _function
    _canvas _closing _content _errors _layout _logs _progress _report _values
    _core
"""


def depths(picture):
    return {name: depth for depth, line in enumerate(picture.splitlines()) for name in line.split()}


def rust_sources():
    for path in sorted(ROOT.glob("src/**/*.rs")):
        if path.name not in ("lib.rs", "tests.rs"):
            name = path.relative_to(ROOT)
            yield (
                name.as_posix(),
                Path(name.parts[1]).stem,
                re.split(r"#\[cfg\(test\)]\nmod \w+ {", path.read_text())[0],
            )


def test_rust_modules_import_only_from_below():
    depth = depths(RUST)
    used = {
        (file, own, other) for file, own, text in rust_sources() for other in re.findall(r"\bcrate::([a-z{]\w*)", text)
    }
    assert {
        (file, other) for file, own, other in used if other != own and depth[other] <= depth[own]
    } == RUST_EXCEPTIONS


def test_one_rust_module_names_pyo3_and_one_the_operating_system():
    def naming(pattern):
        return {own for _, own, text in rust_sources() if re.search(pattern, text)}

    assert naming(r"\bpyo3::") == {"python"}
    assert naming(r"\b(std::os|nix|rustix)::|cfg\((not\()?(unix|windows|target_)") == {"platform"}


def part(module, depth):
    """The longest start of a module's name that is in the picture."""
    words = module.split(".")
    starts = [".".join(words[1:3]), ".".join(words[1:2])] if words[0] == "headrace" else []
    return next((start for start in starts if start in depth), words[0])


def imported(path):
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_python_modules_import_only_from_below():
    depth, upward = depths(PYTHON), set()
    for path in ROOT.glob("python/**/*.py"):
        module = ".".join(path.relative_to(ROOT / "python").with_suffix("").parts)
        own = part(module, depth)
        assert own != "headrace" or module == "headrace.__init__", f"{module} has no place in the picture"
        others = {part(module, depth) for module in imported(path)} & depth.keys() - {own}
        upward |= {(own, other) for other in others if depth[other] <= depth[own]}
    assert upward == set()

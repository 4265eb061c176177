"""The public surface is kept for good, so the files beside this one list it, and a change shows in their diff.

After a deliberate addition, `HEADRACE_REWRITE_SURFACE=1 pytest tests/surface` writes them anew. No line may go.
"""

import ast
import importlib
import inspect
import os
import pkgutil
import re
from pathlib import Path

from servers import Server, headrace

from headrace import _core

PROTOCOLS = "bool call contains enter eq exit getitem hash iter len next rrshift rshift setitem"
OURS = ("headrace", "nifiapi")
# Callers are handed these, and never make one.
HANDED_OUT = {"Component", "Connection", "Group", "Result", "Trace"}


def expect(name, lines):
    path, text = Path(__file__).with_name(name), "".join(f"{line}\n" for line in lines)
    if os.environ.get("HEADRACE_REWRITE_SURFACE"):
        path.write_text(text)
    assert text.splitlines() == path.read_text().splitlines()


def call(arguments):
    """Without annotations, which a caller does not depend on."""
    for argument in ast.walk(arguments):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return re.sub(r"^\((self|cls)(, /)?(, |(?=\)))", "(", f"({ast.unparse(arguments)})")


def declared(body, prefix):
    """The public names that some statements declare. The extension module's are read from its stub."""
    for node in body:
        if isinstance(node, ast.FunctionDef):
            decorators = ast.unparse(ast.Module(node.decorator_list, []))
            if node.name in ("__init__", "__new__"):
                yield prefix[:-1] + call(node.args)
                for target in ast.walk(node):
                    if isinstance(target, ast.Attribute) and isinstance(target.ctx, ast.Store):
                        yield from re.findall(r"^.*\.[^_.][^.]*$", ast.unparse(target).replace("self.", prefix, 1))
            elif not node.name.startswith("_") or (node.name.strip("_") in PROTOCOLS.split() and node.name[1] == "_"):
                yield prefix + node.name + ("" if re.search("property|setter", decorators) else call(node.args))
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            names = [name.id for target in targets for name in ast.walk(target) if isinstance(name, ast.Name)]
            yield from (prefix + name for name in names if not name.startswith("_"))


def statements(module):
    path = Path(importlib.import_module(module).__file__)
    return ast.parse((path if path.suffix == ".py" else path.with_name("_core.pyi")).read_text()).body


def definitions(value):
    module = "headrace._core" if hasattr(_core, value.__name__) and value.__module__ == "headrace" else value.__module__
    return [node for node in statements(module) if getattr(node, "name", None) == value.__name__]


def described(name, value):
    if inspect.isfunction(value):
        return [name + call(node.args) for node in definitions(value)[-1:]]
    if not inspect.isclass(value):
        return [name]
    lineage = [kind for kind in value.__mro__ if kind.__module__.startswith(OURS)]
    members = {}
    for node in [node for kind in reversed(lineage) for node in definitions(kind)]:
        members |= {line.split("(")[0]: line for line in declared(node.body, f"{name}.") if line.startswith(name)}
    if value.__name__ in HANDED_OUT:
        members.pop(name, None)
    return [f"class {name}", *sorted(members.values())]


def public_modules(package):
    found = pkgutil.iter_modules(importlib.import_module(package).__path__, f"{package}.")
    return [package, *(module.name for module in found if not re.search(r"\._(?!_jvm__)", module.name))]


def exports(module):
    """What is in `__all__` or, without one, what the module itself declares."""
    body = statements(module)
    listed = [node.value for node in body if isinstance(node, ast.Assign) and ast.unparse(node.targets) == "__all__"]
    own = [node.name for node in body if isinstance(node, ast.ClassDef) and not node.name.startswith("_")]
    names = ast.literal_eval(listed[0]) if listed else [*own, *(line.split("(")[0] for line in declared(body, ""))]
    return sorted(set(names))


def python_lines(module):
    if module == "headrace.ray":  # Importing it would take Ray.
        source = Path(importlib.import_module("headrace").__file__).with_name("ray.py").read_text()
        return declared(ast.parse(source).body, f"{module}.")
    values = importlib.import_module(module)
    return [line for name in exports(module) for line in described(f"{module}.{name}", getattr(values, name))]


def test_the_python_names_and_their_signatures():
    modules = [*public_modules("headrace"), *public_modules("nifiapi")]
    expect("python.txt", [line for module in modules for line in python_lines(module)] + plugin_lines())


def plugin_lines():
    names = [f"fixture {name}" for name in exports("pytest_headrace") if name.startswith("headrace_")]
    source = ast.unparse(statements("pytest_headrace"))
    return [f"pytest {line}" for line in names + re.findall(r"addoption\('(--[\w-]+)", source)]


def command_lines(*words):
    page, name = headrace(*words, "-h").stdout, " ".join(["headrace", *words])
    yield name
    commands, _, rest = page.partition("Commands:\n")[2].partition("\n\n")
    for line in (rest or page).splitlines():
        if found := re.match(r" {2,6}((?:-|<|\[)\S+(?: \S+)*)", line):
            yield f"{name} {' '.join([found[1], *re.findall(r'.(?:default|possible values): .*?]', line)])}"
    for command in re.findall(r"^  (?!help)(\S+)", commands, re.MULTILINE):
        yield from command_lines(*words, command)


def test_the_commands_and_their_flags():
    expect("commands.txt", [line for line in command_lines() if "--help" not in line])


def test_the_routes_and_their_query_parameters(tmp_path):
    with Server(tmp_path) as server:
        paths = server.get("/openapi.json")["paths"]
    lines = []
    for path, methods in sorted(paths.items()):
        for method, operation in sorted(methods.items()):
            query = sorted(parameter["name"] for parameter in operation["parameters"] if parameter["in"] == "query")
            lines.append(f"{method.upper()} {path}?{'&'.join(query)}".rstrip("?"))
    expect("routes.txt", lines)

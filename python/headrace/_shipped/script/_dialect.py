"""Compiles a script that was written for Jython, which is Python 2.7, so that it means the same on Python 3."""

import ast
import builtins
import decimal
import functools
import io
import itertools
import math
import operator
import re
import tokenize
from collections.abc import Callable, Iterator, Mapping
from types import CodeType
from typing import Any

Edit = tuple[int, int, int, str]
"""On a line, the columns to replace and the new text."""

_DICT_METHODS: dict[str, Callable[..., Any]] = {
    "has_key": operator.contains,
    "iteritems": lambda mapping: iter(mapping.items()),
    "iterkeys": iter,
    "itervalues": lambda mapping: iter(mapping.values()),
    "items": lambda mapping: list(mapping.items()),
    "keys": list,
    "values": lambda mapping: list(mapping.values()),
}


def parse(source: str, name: str) -> ast.Module:
    try:
        return ast.parse(source, name)
    except SyntaxError:
        return ast.parse(_respell(source), name)


def translate(module: ast.Module, name: str) -> CodeType:
    """The code needs `BUILTINS`."""
    futures = (node for node in module.body if isinstance(node, ast.ImportFrom) and node.module == "__future__")
    divides_truly = any(alias.name == "division" for node in futures for alias in node.names)
    return compile(ast.fix_missing_locations(_Rewriter(divides_truly).visit(module)), name, "exec", dont_inherit=True)


def _respell(source: str) -> str:
    """Python 3's spelling of the syntax that only Python 2 has. Every line keeps its number."""
    lines = io.StringIO(source, newline=None).readlines()
    # To Python 2 a tab in the indentation reaches the next multiple of eight.
    expanded = [re.sub(r"^[ \t]+", lambda found: found[0].expandtabs(), line) for line in lines]
    try:
        tokens = list(tokenize.generate_tokens(iter(expanded).__next__))
    except (tokenize.TokenError, SyntaxError):
        return source
    # Such a line begins inside a string, where a tab is data.
    quoted = {row for token in tokens if token.type == tokenize.STRING for row in range(token.start[0], token.end[0])}
    edits = [edit for statement in _statements(tokens) for edit in _edits(statement)]
    for row, start, end, text in sorted(edits, reverse=True):
        line = expanded[row - 1]
        expanded[row - 1] = line[:start] + text + line[end:]
    for at in quoted:
        expanded[at] = lines[at][: len(lines[at]) - len(lines[at].lstrip(" \t"))] + expanded[at].lstrip(" ")
    return "".join(expanded)


def _statements(tokens: list[tokenize.TokenInfo]) -> Iterator[list[tuple[tokenize.TokenInfo, int]]]:
    """The tokens of each simple statement and of each clause's head, with their depth in brackets."""
    statement: list[tuple[tokenize.TokenInfo, int]] = []
    depth = lambdas = 0
    for token in tokens:
        depth -= token.type == tokenize.OP and token.string in ")]}"
        if depth == 0 and token.string == "lambda":
            lambdas += 1
        if depth == 0 and token.string == ":" and lambdas:
            lambdas -= 1
            statement.append((token, depth))
        elif token.type == tokenize.NEWLINE or (depth == 0 and token.string in (":", ";")):
            if statement:
                yield statement
            statement = []
        elif token.type not in (tokenize.NL, tokenize.COMMENT, tokenize.INDENT, tokenize.DEDENT):
            statement.append((token, depth))
        depth += token.type == tokenize.OP and token.string in "([{"


def _edits(statement: list[tuple[tokenize.TokenInfo, int]]) -> Iterator[Edit]:
    def replace(token: tokenize.TokenInfo, text: str) -> Edit:
        return token.start[0], token.start[1], token.end[1], text

    tokens = [token for token, _ in statement]
    first, last = tokens[0], tokens[-1]
    commas = [token for token, depth in statement if depth == 0 and token.string == ","]
    close = (last.end[0], last.end[1], last.end[1], ")")
    if first.string == "print" and tokens[1:2] and tokens[1].string == ">>":
        yield from (replace(first, "__print_to__("), replace(tokens[1], ""), close)
    elif first.string == "print" and (len(tokens) != 1 and not _is_call(statement)):
        yield from (replace(first, "print("), close)
    elif first.string == "except" and commas:
        yield replace(commas[0], " as ")
    elif first.string == "raise" and len(commas) == 1:
        yield from (replace(commas[0], "("), close)
    for before, token in itertools.pairwise(tokens):
        touches = before.end == token.start
        if before.string == "." and token.string == "yield":
            yield replace(token, "yield_resources")
        elif touches and before.type == tokenize.NUMBER and token.string in ("L", "l"):
            yield replace(token, "")
        elif touches and (before.string, token.string) == ("<", ">"):
            yield from (replace(before, "!"), replace(token, "="))
        elif token.string == "<>":
            yield replace(token, "!=")


def _is_call(statement: list[tuple[tokenize.TokenInfo, int]]) -> bool:
    return [token.string for token, depth in statement[1:] if depth == 0] == ["(", ")"]


class _Rewriter(ast.NodeTransformer):
    def __init__(self, divides_truly: bool) -> None:
        self._operators: dict[type, str] = {ast.Mod: "__modulo__"} | ({} if divides_truly else {ast.Div: "__divide__"})

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        helper = self._operators.get(type(node.op))
        return _call(helper, node, node.left, node.right) if helper else node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        if isinstance(node.op, ast.Div) and ast.Div in self._operators:
            node.value = _call("__divisor__", node.value, node.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("str" | "unicode" as name)):
                node.func = _call("__text_type__", node, ast.Name(name, ast.Load()))
            case ast.Call(ast.Attribute(target, name)) if name in _DICT_METHODS or name in ("decode", "format"):
                node.func = _call("__method__", node, target, ast.Constant(name))
        return node


def _call(name: str, place: ast.expr, *arguments: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(name, ast.Load()), list(arguments), []), place)


def _divide(left: Any, right: Any) -> Any:
    return left // right if isinstance(left, int) and isinstance(right, int) else left / right


class _Divisor:
    """The right side of `/=`, whose left side must be evaluated only once."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def __rtruediv__(self, left: Any) -> Any:
        return _divide(left, self._value)


class _Float(float):
    """Prints with Python 2's twelve digits."""

    def __str__(self) -> str:
        if math.isfinite(self) and abs(float(f"{self:.11e}")) >= 1e11:
            return re.sub(r"\.?0*e", "e", f"{self:.11e}")
        text = f"{self:.12g}"
        return text + ".0" if text.lstrip("-").isdigit() else text


def as_text(value: Any) -> Any:
    """To Python 2, bytes are text."""
    return value.decode(errors="replace") if isinstance(value, bytes | bytearray) else value


def _printed(value: Any) -> Any:
    return _Float(value) if type(value) is float else as_text(value)


def _str(value: Any = "", *encoding: str, **options: str) -> str:
    if encoding or options:
        return value if isinstance(value, str) else str(value, *encoding, **options)
    return str(_printed(value))


def _modulo(left: Any, right: Any) -> Any:
    if not isinstance(left, str):
        return left % right
    if isinstance(right, Mapping):
        return left % {key: _printed(value) for key, value in right.items()}
    return left % (tuple(map(_printed, right)) if isinstance(right, tuple) else (_printed(right),))


def _method(target: Any, name: str) -> Any:
    if isinstance(target, dict) and name in _DICT_METHODS:
        return functools.partial(_DICT_METHODS[name], target)
    if isinstance(target, str) and name == "decode":
        return lambda *arguments, **options: target
    if isinstance(target, str) and name == "format":
        return lambda *values, **named: target.format(
            *map(_printed, values), **{key: _printed(value) for key, value in named.items()}
        )
    return getattr(target, name)


def _round(number: float, ndigits: int = 0) -> float:
    """A half goes away from zero, and the result is a float."""
    if not math.isfinite(number):
        return number
    context = decimal.Context(prec=1000, rounding=decimal.ROUND_HALF_UP)
    return float(context.quantize(decimal.Decimal(number), decimal.Decimal(1).scaleb(-ndigits)))


def _listed(function: Callable[..., Any]) -> Callable[..., list[Any]]:
    return lambda *arguments: list(function(*arguments))


def _filter(keep: Any, items: Any) -> Any:
    kept = filter(keep, items)
    return "".join(kept) if isinstance(items, str) else list(kept)


def _text_type(found: Any) -> Any:
    """What to call for `str(...)`, unless the script has its own of that name."""
    return _str if found is str else found


class _BytesType(type):
    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, cls.__mro__[1])

    def __call__(cls, *arguments: Any) -> Any:
        """Takes text without an encoding."""
        return cls.__mro__[1](*arguments, *["utf-8"] * (len(arguments) == 1 and isinstance(arguments[0], str)))


BUILTINS: dict[str, Any] = vars(builtins) | {
    "__divide__": _divide,
    "__divisor__": _Divisor,
    "__method__": _method,
    "__modulo__": _modulo,
    "__print_to__": lambda file, *values: print(*values, file=file),
    "__text_type__": _text_type,
    "StandardError": Exception,
    "basestring": (str, bytes),
    "bytearray": _BytesType("bytearray", (bytearray,), {}),
    "bytes": _BytesType("bytes", (bytes,), {}),
    "cmp": lambda left, right: (left > right) - (left < right),
    "filter": _filter,
    "long": int,
    "map": lambda function, *lists: list(map(_text_type(function), *lists)),
    "range": _listed(range),
    "reduce": functools.reduce,
    "round": _round,
    "unichr": chr,
    "unicode": str,
    "xrange": range,
    "zip": _listed(zip),
}

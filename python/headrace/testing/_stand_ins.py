"""Makes a processor out of a test's function or canned output."""

import inspect
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from headrace._core import FlowFile
from headrace._errors import HeadraceError
from headrace._function import Output, processor
from headrace.testing._outline import Outline, Part, unknown

Alarm = Callable[[BaseException], None]
"""Takes an exception that the test must see, where the engine would route a FlowFile to `failure` and go on."""


class Misuse(HeadraceError):
    """A stand-in cannot do what the flow asks of it."""


def is_processor(candidate: object) -> bool:
    return isinstance(candidate, type) or "_declaration" in getattr(candidate, "__dict__", ())


def as_processor(stand_in: Any, node: Part, outline: Outline, to: str | None, alarm: Alarm) -> Callable[..., object]:
    """A function processor with the relationships that the flow gives the node."""
    relationships, is_source = outline.relationships(node), outline.is_source(node)
    if to is not None and to not in relationships:
        raise unknown(f"relationship of {node.label!r} called", to, relationships)
    usual = to or _usual(relationships, outline.connected(node))

    def directed(item: object, file: FlowFile | None) -> Output:
        output = _as_output(item, file)
        if output.relationship != "success":
            return output
        if usual is None:
            raise Misuse(f"say with `to=` which of {relationships} the stand-in for {node.label!r} routes to")
        return replace(output, relationship=usual)

    if callable(stand_in):
        _check_arguments(stand_in, node, is_source)
        behave = stand_in
    elif stand_in is None and not is_source and relationships:
        directed(Output(), None)
        behave = _pass_on
    else:
        canned = _several(stand_in)
        for item in canned:
            directed(item, None)
        behave = _once(canned) if is_source else lambda file: canned

    def outputs(*files: FlowFile) -> list[Output]:
        try:
            return [directed(item, files[0] if files else None) for item in _several(behave(*files))]
        except Exception as error:
            if isinstance(error, AssertionError | Misuse) or is_source or "failure" not in relationships:
                alarm(error)
            raise

    function = (lambda: outputs()) if is_source else (lambda file: outputs(file))
    function.__name__ = "StandIn"
    return processor(relationships=relationships)(function)


def _check_arguments(function: Callable[..., object], node: Part, is_source: bool) -> None:
    """In a run, the wrong arguments would pass for an outage."""
    try:
        inspect.signature(function).bind(*([] if is_source else [None]))
    except ValueError:
        pass  # Some built-in functions have no signature.
    except TypeError:
        need = "no argument, since it is a source" if is_source else "one argument, the FlowFile"
        raise Misuse(f"the stand-in for {node.label!r} must take {need}") from None


def _usual(relationships: Sequence[str], connected: Sequence[str]) -> str | None:
    """Where outputs go that do not say."""
    successes = [name for name in relationships if name.lower() == "success"]
    for candidates in (successes, connected, relationships):
        if plain := [name for name in candidates if name.lower() not in ("failure", "original")]:
            return plain[0] if len(plain) == 1 else None
    return None


def _pass_on(file: FlowFile) -> FlowFile:
    return file


def _once(items: list[object]) -> Callable[[], Iterator[object]]:
    remaining = iter(items)
    return lambda: remaining


def _several(result: object) -> list[object]:
    return [] if result is None else list(result) if isinstance(result, Iterator | list | tuple) else [result]


def _as_output(item: object, file: FlowFile | None) -> Output:
    if isinstance(item, Output):
        return item
    if item is file and file is not None:
        return Output()
    if not isinstance(item, str | bytes | os.PathLike | FlowFile):
        raise Misuse(f"a stand-in puts out text, bytes, paths, FlowFiles or Outputs, not {type(item).__name__}")
    flowfile = FlowFile(item)
    return Output(flowfile, flowfile.attributes)

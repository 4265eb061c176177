"""Processors made from plain functions. NiFi cannot run these."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, Protocol, SupportsIndex, TypeVar, overload

from headrace._core import FlowFile
from headrace._values import require

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _Table(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class InputAttributes(dict[str, str]):
    """The attributes of a function's input. A change to them would be lost, so it is refused."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("a FlowFile is immutable; return Output(attributes=...), or change dict(file.attributes)")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


@dataclass(frozen=True)
class Output:
    """One FlowFile that a function processor puts out.

    Attributes:
        content: Text, bytes, a FlowFile's content, or a stream: an open file or an iterator of pieces, which need not
            fit in memory. `None` keeps the input's. A pandas DataFrame is written as JSON, unless the function takes
            Arrow: then it, or any table, goes to the record writer.
        attributes: Added to the input's.
        relationship: `success`, `failure`, or one that the decorator names.
        on_commit: Called once all that came of this output is safe, and never after a rollback.
    """

    content: str | bytes | FlowFile | Iterable[str] | Iterable[bytes] | _Table | None = None
    attributes: Mapping[str, str] | None = None
    relationship: str = "success"
    on_commit: Callable[[], object] | None = None

    def __post_init__(self) -> None:
        if isinstance(self.attributes, str):
            raise TypeError("an Output's second argument is its attributes; name the relationship with `relationship=`")


@overload
def processor(function: _Function, /) -> _Function: ...


@overload
def processor(
    *,
    relationships: Sequence[str] = ...,
    batch: int | None = ...,
    arrow: bool = ...,
    sensitive: Sequence[str] = ...,
    dependencies: Sequence[str] = ...,
    version: str = ...,
) -> Callable[[_Function], _Function]: ...


def processor(
    function: _Function | None = None,
    /,
    *,
    relationships: Sequence[str] = ("success",),
    batch: int | None = None,
    arrow: bool = False,
    sensitive: Sequence[str] = (),
    dependencies: Sequence[str] = (),
    version: str = "Unknown",
) -> _Function | Callable[[_Function], _Function]:
    """Make a processor from a function, which stays callable as it is.

    The function takes a `FlowFile`, or nothing if it is a source. Its keyword-only arguments are its properties, but
    for `state`: a dict of strings that commits with the FlowFile. It returns or yields any number of outputs, each
    text, bytes, a `FlowFile` or an `Output`.

    >>> @processor
    ... def repeat(file: FlowFile, *, times: int = 2) -> str:
    ...     return file.text * times
    >>> from headrace.testing import Runner
    >>> with Runner(repeat, {"times": "3"}) as runner:
    ...     runner.enqueue("ab")
    ...     runner.run()
    >>> runner["success"][0].text
    'ababab'

    Args:
        relationships: Where outputs can go. A function with input also has `failure` and `original`.
        batch: The function takes a list of up to this many FlowFiles, and returns a list with the result of each.
        arrow: The function takes a FlowFile's records as `pyarrow.RecordBatch`es, of up to `batch` rows, and puts out
            tables or data frames. It gains the properties `Record Reader` and `Record Writer`.
        sensitive: The properties whose values are kept out of logs and saved flows.
        dependencies: What to install when the function is found in an extensions folder, as a literal list.
        version: The type's version in a flow.
    """
    from headrace._host.discovery import Declaration
    from headrace._host.signatures import Signature

    for option, names in [("relationships", relationships), ("sensitive", sensitive), ("dependencies", dependencies)]:
        if isinstance(names, str):
            raise TypeError(f"`{option}` is a list: write {option}=[{names!r}]")

    require(batch or 0, SupportsIndex, "`batch` takes a whole number")

    def decorate(function: _Function) -> _Function:
        if isinstance(function, type) or not callable(function):
            raise TypeError(f"headrace.processor decorates a function, not {function!r}; a class needs no decorator")
        description = inspect.getdoc(function) or ""
        vars(function).update(
            _declaration=Declaration(function.__name__, "function", version, description, list(dependencies)),
            _signature=Signature(function, relationships, batch, sensitive, arrow),
        )
        return function

    return decorate if function is None else decorate(function)

"""Drives a processor that was made from a function."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from headrace._core import Batch, FlowFile, InputFlowFile, spool
from headrace._function import Output
from headrace._host.drivers import Driver, fail
from headrace._host.problems import USER_ERRORS
from headrace._host.signatures import Signature
from headrace._values import is_frame, require_strings
from nifiapi.properties import ProcessContext

if TYPE_CHECKING:
    from pandas import DataFrame

_PIECE_SIZE = 1 << 16

Callback = Callable[[], object]


class _Made(NamedTuple):
    """An output whose content has been read to its end."""

    parts: tuple[str, Mapping[str, str] | None, bytes | FlowFile | None]
    on_commit: Callback | None


class Receipts:
    """The callbacks of the triggers whose fate is not known yet."""

    def __init__(self) -> None:
        self._numbers = itertools.count()
        self._unsettled: dict[int, tuple[Sequence[Callback], Sequence[Callback]]] = {}

    @property
    def are_settled(self) -> bool:
        return not self._unsettled

    def issue(self, on_commit: Sequence[Callback], on_rollback: Sequence[Callback] = ()) -> int | None:
        if not on_commit and not on_rollback:
            return None
        receipt = next(self._numbers)
        self._unsettled[receipt] = on_commit, on_rollback
        return receipt

    def settle(self, receipt: int, committed: bool) -> None:
        on_commit, on_rollback = self._unsettled.pop(receipt, ((), ()))
        for callback in on_commit if committed else on_rollback:
            callback()


class FunctionDriver(Driver):
    def __init__(self, function: Any) -> None:
        signature: Signature = function._signature
        super().__init__(signature)
        self.is_source, self.is_stateful = signature.is_source, signature.is_stateful
        self.batch_size = signature.batch_size
        self._function = function
        self._receipts = Receipts()

    def trigger(self, context: ProcessContext, batch: Batch, request: Mapping[str, Any]) -> dict[str, Any]:
        state = request["state"]
        callbacks: list[Callback] = []
        for files in [list(batch)] if self.batch_size or self.is_source else ([file] for file in batch):
            # The function works on a copy, so that a failure leaves the state as it was.
            changed = None if state is None else dict(state)
            try:
                results = self._call(context, files, changed)
                require_strings(changed, "the state")
            except USER_ERRORS as error:
                for _ in range(max(len(files), 1)):
                    fail(batch, error)
                continue
            state = changed
            for outputs in results:
                batch.put_all([made.parts for made in outputs])
                callbacks += [made.on_commit for made in outputs if made.on_commit]
        return {"state": None if state == request["state"] else state, "receipt": self._receipts.issue(callbacks)}

    def settle(self, receipt: int, committed: bool) -> None:
        self._receipts.settle(receipt, committed)

    def _call(
        self, context: ProcessContext, inputs: Sequence[InputFlowFile], state: dict[str, str] | None
    ) -> list[list[_Made]]:
        """The outputs of each input, or of one call of a source."""
        keywords: dict[str, object] = {} if state is None else {"state": state}
        keywords |= self.processor.evaluate(context, inputs[0] if inputs and not self.batch_size else None)
        files = [file._as_flowfile(guarded=True) for file in inputs]
        if not self.batch_size:
            return [_outputs(self._function(*files, **keywords), files[0] if files else None)]
        returned = self._function(list(files), **keywords)
        if isinstance(returned, str | bytes | Mapping) or not isinstance(returned, Iterable):
            raise TypeError(f"a batch needs a list with a result for each FlowFile, not {type(returned).__name__}")
        results = list(returned)
        if len(results) != len(files):
            raise ValueError(f"the function returned {len(results)} results for {len(files)} FlowFiles")
        return list(map(_outputs, results, files))


def _outputs(result: Any, file: FlowFile | None) -> list[_Made]:
    if result is None:
        return []
    return [_make(item, file) for item in (result if isinstance(result, Iterator | list | tuple) else [result])]


def _make(item: Any, file: FlowFile | None) -> _Made:
    if is_frame(item):
        item = Output(item)
    if isinstance(item, Output) and is_frame(item.content):
        rows = FlowFile(cast("DataFrame", item.content), item.attributes)
        item = replace(item, content=rows, attributes=rows.attributes)
    if isinstance(item, FlowFile):
        item = Output(item, None if item is file else item.attributes)
    elif isinstance(item, str | bytes | bytearray):
        item = Output(item if isinstance(item, str) else bytes(item))
    elif not isinstance(item, Output):
        raise TypeError(f"an output is a str, bytes, a FlowFile or an Output, not {type(item).__name__}")
    require_strings(item.attributes, "an output's attributes")
    # A generator may yield one dict again and again, changing it in between.
    attributes = dict(item.attributes) if item.attributes else None
    return _Made((item.relationship, attributes, read_content(item.content, file)), item.on_commit)


def read_content(content: Any, file: FlowFile | None) -> bytes | FlowFile | None:
    if content is None or content is file:
        return None
    if isinstance(content, bytes | FlowFile):
        return content
    if isinstance(content, str | bytearray):
        return content.encode() if isinstance(content, str) else bytes(content)
    if isinstance(content, Mapping):
        raise TypeError("content is text, bytes or a stream, not a mapping")
    if not isinstance(content, Iterable) and not hasattr(content, "read"):
        raise TypeError(f"content is text, bytes or a stream, not {type(content).__name__}")
    return spool(iter(lambda: content.read(_PIECE_SIZE) or None, None) if hasattr(content, "read") else content)

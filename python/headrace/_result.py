"""What a run gave."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from headrace._core import Definition, FlowFile
from headrace._errors import HeadraceError
from headrace._report import Report

if TYPE_CHECKING:
    from pandas import DataFrame

    from headrace._trace import Lineage, Trace


class Result(Mapping[str, list[FlowFile]]):
    """The FlowFiles that left by each output port, in order. In a notebook it draws the flow with what it did."""

    def __init__(
        self, outputs: dict[str, list[FlowFile]], report: Report, definition: Definition, failed_id: str | None = None
    ) -> None:
        self._outputs = outputs
        self._report = report
        self._definition = definition
        self._failed_id = failed_id

    @property
    def counters(self) -> dict[str, int]:
        """What the run added to each counter."""
        return self._report.counters

    def draw(self) -> str:
        """The flow as SVG, with each step's counts and time, and with failures marked."""
        return self._picture(in_page=False)

    def trace(self, flowfile: FlowFile) -> "Trace":
        """The steps that led to this output, with what each changed. It needs `run(..., trace=True)`."""
        if not isinstance(flowfile, FlowFile) or (trace := self._lineage.of(flowfile)) is None:
            raise HeadraceError("that is not from this run; give one of its outputs, or look through traces()")
        return trace

    def traces(self) -> "list[Trace]":
        """The trace of every FlowFile, also of those that ended inside the flow. It needs `run(..., trace=True)`."""
        return list(self._lineage)

    def to_pandas(self, port: str | None = None, *, records: bool = False) -> "DataFrame":
        """The outputs of one port or of all: a row for each, with its `port`, `content`, `size` and attributes.

        With `records`, the rows are the records in their content, which is JSON, CSV or Parquet.
        """
        from headrace._frames import flowfiles_frame, records_frame

        outputs = [(name, file) for name in (self if port is None else [port]) for file in self[name]]
        return records_frame(file for _, file in outputs) if records else flowfiles_frame(outputs)

    @cached_property
    def _lineage(self) -> "Lineage":
        from headrace._trace import Lineage

        if not self._report.steps and any(node.taken for node in self._report.nodes):
            raise HeadraceError("the run was not traced; run it with trace=True")
        return Lineage(self._report)

    def _picture(self, *, in_page: bool) -> str:
        from headrace._display import outline, scene, svg

        figures = scene.Figures(self._report, self._failed_id)
        return svg.svg(outline.outline(self._definition), figures, in_page=in_page)

    def __getitem__(self, port: str) -> list[FlowFile]:
        if port not in self._outputs:
            raise KeyError(f"there is no output port {port!r}, only {sorted(self._outputs)}")
        return self._outputs[port]

    def __iter__(self) -> Iterator[str]:
        return iter(self._outputs)

    def __len__(self) -> int:
        return len(self._outputs)

    def __repr__(self) -> str:
        return f"<Result {', '.join(f'{port}: {len(files)}' for port, files in self._outputs.items())}>"

    def _repr_html_(self) -> str:
        return self._picture(in_page=True)

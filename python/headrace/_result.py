"""What a run gave."""

from collections.abc import Iterator, Mapping

from headrace._core import FlowFile
from headrace._report import Report


class Result(Mapping[str, list[FlowFile]]):
    """The FlowFiles that left by each output port, in order."""

    def __init__(self, outputs: dict[str, list[FlowFile]], report: Report) -> None:
        self._outputs = outputs
        self._report = report

    @property
    def counters(self) -> dict[str, int]:
        """What the run added to each counter."""
        return self._report.counters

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

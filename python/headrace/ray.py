"""Map a flow over data on a Ray cluster. It needs the `ray` extra."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from headrace._core import FlowFile
from headrace._errors import InvalidFlow
from headrace._flow import Flow
from headrace._parcel import Parcel
from headrace._values import StrPath

try:
    import pyarrow  # type: ignore[import-untyped]
    import ray.data
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("headrace.ray needs Ray: install Headrace with its `ray` extra") from error

__all__ = ["map_flow"]

_OUTPUTS = pyarrow.schema(
    {
        "port": pyarrow.string(),
        "content": pyarrow.large_binary(),
        "attributes": pyarrow.map_(pyarrow.string(), pyarrow.string()),
    }
)


def map_flow(
    flow: Flow,
    inputs: ray.data.Dataset | StrPath | Iterable[StrPath],
    *,
    content: str | None = None,
    workers: int | None = None,
    batch_size: int = 256,
    **resources: Any,
) -> ray.data.Dataset:
    """The flow's outputs, as a lazy Dataset with the columns `port`, `content` and `attributes`.

    Each worker opens the flow once. A batch is one transaction, and is run again if its worker is lost.

    Args:
        inputs: A Dataset, or files and folders as `ray.data.read_binary_files` takes them.
        content: The column that makes each row a FlowFile, whose attributes are the other columns. Without it, each
            batch of a Dataset is one FlowFile: a JSON array of its rows.
        workers: How many run the flow. By default, as many as there is work and room for. They must leave a CPU to
            the Dataset's other steps, which wait for one.
        resources: What each worker reserves, such as `num_cpus` or `num_gpus`.

    Raises:
        InvalidFlow: It could start on no worker.
    """
    # What the workers install may be lacking here.
    if problems := [problem for problem in flow.validate() if problem.kind != "environment"]:
        raise InvalidFlow(problems)
    are_files = not isinstance(inputs, ray.data.Dataset)
    if not isinstance(inputs, ray.data.Dataset):
        paths = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
        inputs = ray.data.read_binary_files([os.fspath(path) for path in paths], include_paths=True)
    return inputs.map_batches(
        _Worker,
        fn_constructor_args=(Parcel(flow), content, are_files),
        batch_format="pyarrow",
        batch_size=batch_size,
        compute=ray.data.ActorPoolStrategy(size=workers) if workers else ray.data.ActorPoolStrategy(),
        **resources,
    )


class _Worker:
    def __init__(self, parcel: Parcel, content: str | None, are_files: bool) -> None:
        self._home = tempfile.TemporaryDirectory(prefix="headrace-")
        self._flow, self._content, self._are_files = parcel.open(Path(self._home.name)), content, are_files

    def __call__(self, batch: pyarrow.Table) -> pyarrow.Table:
        rows = [
            {"port": port, "content": file.content, "attributes": file.attributes}
            for port, files in self._flow.run(self._inputs(batch)).items()
            for file in files
        ]
        return pyarrow.Table.from_pylist(rows, _OUTPUTS)

    def __ray_shutdown__(self) -> None:
        self._flow.close()
        self._home.cleanup()

    def _inputs(self, batch: pyarrow.Table) -> Iterator[FlowFile]:
        if self._are_files:
            for row in batch.to_pylist():
                yield FlowFile(row["bytes"], {"filename": PurePosixPath(row["path"]).name})
        elif self._content is None:
            yield FlowFile(batch.to_pandas(types_mapper=_as_it_is))
        else:
            for row in batch.to_pylist():
                content, attributes = row.pop(self._content), dict(row.pop("attributes", None) or ())
                yield FlowFile(content, {name: str(it) for name, it in (row | attributes).items() if it is not None})


def _as_it_is(kind: pyarrow.DataType) -> Any:
    """Keeps pandas from making floats of a column of integers that has a null."""
    import pandas

    return pandas.ArrowDtype(kind)

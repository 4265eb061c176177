"""Drives a function that takes records as Arrow batches. They cross to and from the engine as Parquet."""

import importlib
import sys
from collections.abc import Iterator
from typing import Any

from headrace._core import InputFlowFile
from headrace._function import Output
from headrace._host import java
from headrace._host.problems import Problem
from headrace._host.records import BatchDriver, Group
from nifiapi.properties import ProcessContext

_USUAL_ROWS = 65_536


class ArrowDriver(BatchDriver):
    def __init__(self, function: Any) -> None:
        super().__init__(function._signature)
        self._function = function
        self.records = {"arrow": function._signature.batch_size or _USUAL_ROWS}
        try:
            self._arrow, self._parquet = map(importlib.import_module, ["pyarrow", "pyarrow.parquet"])
        except ImportError as error:
            fix = "install it; in an extensions folder a run does that, and a validation does not"
            raise Problem("environment", f"it takes Arrow batches, and pyarrow is missing: {error}", fix) from error

    def transform(self, context: ProcessContext, file: InputFlowFile) -> Iterator[Group]:
        # The engine spreads the work. Arrow's own threads would only compete with it.
        source = self._parquet.ParquetFile(self._arrow.BufferReader(file.getContentsAsBytes()))
        keywords = self.processor.evaluate(context, file)
        for records in source.read(use_threads=False).combine_chunks().to_batches():
            result = self._function(records, **keywords)
            for item in result if isinstance(result, Iterator | list | tuple) else [result]:
                output = item if isinstance(item, Output) else Output(item)
                if output.on_commit:
                    raise TypeError("a function that takes Arrow batches cannot use on_commit")
                if item is not None:
                    partition = {name: java.to_string(value) for name, value in (output.attributes or {}).items()}
                    table = self._table(records if output.content is None else output.content)
                    yield output.relationship, partition, self._encode(table)

    def _table(self, frame: Any) -> Any:
        pandas = sys.modules.get("pandas")
        if pandas and isinstance(frame, pandas.DataFrame):
            # An index is data if it has a name, as after `groupby`. Otherwise it only numbers the rows.
            named = [name for name in frame.index.names if name is not None and name not in frame.columns]
            return self._arrow.Table.from_pandas(frame.reset_index(named) if named else frame, preserve_index=False)
        if not isinstance(frame, dict) and not hasattr(frame, "__arrow_c_stream__"):
            raise TypeError(f"an output is a table, a data frame or a dict of columns, not {type(frame).__name__}")
        return self._arrow.table(frame)

    def _encode(self, table: Any) -> bytes:
        sink = self._arrow.BufferOutputStream()
        options = {"compression": "none", "use_dictionary": False, "write_statistics": False, "store_schema": False}
        self._parquet.write_table(table, sink, **options)
        return bytes(sink.getvalue())

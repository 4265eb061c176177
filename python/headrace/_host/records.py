"""Drives a processor that works on records. The engine sends each batch of them as if it were a FlowFile."""

import functools
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from headrace._core import Batch, InputFlowFile
from headrace._host import java
from headrace._host.drivers import Driver, fail, overrides
from headrace._host.problems import USER_ERRORS
from headrace._host.schemas import Schema
from nifiapi.properties import ProcessContext, PropertyDescriptor
from nifiapi.recordtransform import CachingAttributeMap, RecordTransform, RecordTransformResult

Group = tuple[str, Mapping[str, str] | None, bytes]
"""A relationship, a partition and some records."""

_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode
_parse_schema = functools.lru_cache(64)(Schema.parse)


class BatchDriver(Driver):
    descriptors = [
        PropertyDescriptor(name, description, required=True, controller_service_definition=interface)
        for name, description, interface in [
            ("Record Reader", "Reads the incoming records.", "RecordReaderFactory"),
            ("Record Writer", "Writes the outgoing records.", "RecordSetWriterFactory"),
        ]
    ]

    def trigger(self, context: ProcessContext, batch: Batch, request: Mapping[str, Any]) -> dict[str, Any]:
        failed = None
        for file in batch:
            uuid = file.getAttribute("uuid")
            try:
                batch.put_all([] if uuid == failed else list(self.transform(context, file)))
            except USER_ERRORS as error:
                fail(batch, error)
                failed = uuid
        return {}

    def transform(self, context: ProcessContext, file: InputFlowFile) -> Iterable[Group]:
        raise NotImplementedError


class RecordDriver(BatchDriver):
    records = "dicts"

    def transform(self, context: ProcessContext, file: InputFlowFile) -> Iterator[Group]:
        header, _, records = file.getContentsAsBytes().partition(b"\n")
        schema = _parse_schema(header)
        groups: dict[tuple[str, tuple[tuple[str, str], ...]], list[str]] = {}
        for relationship, partition, given, record in self._results(context, records.decode(), schema, file):
            if record is None:
                continue
            key = (relationship, _as_attributes(partition) if partition else ())
            if (lines := groups.get(key)) is None:
                lines = groups[key] = [_encode(_typing(given, schema))]
            lines.append(record)
        return ((name, dict(partition), "\n".join(lines).encode()) for (name, partition), lines in groups.items())

    def _results(
        self, context: ProcessContext, records: str, schema: Schema, file: InputFlowFile
    ) -> Iterator[tuple[str, Any, Any, str | None]]:
        """Each record is encoded at once, as the processor may go on changing it."""
        if overrides(self.processor, RecordTransform, "transformRecord"):
            for each in self.processor.transformRecord(records, schema, file):
                yield each.getRelationship(), each.getPartition(), each.getSchema(), each.getRecordJson()
            return
        transform, attributes = self.processor.transform, CachingAttributeMap(file)
        for record in json.loads(records):
            result = transform(context, record, schema, attributes)
            if type(result) is not RecordTransformResult:
                result = _convert(result)
            record = result.record
            if record is not None and not isinstance(record, dict):
                raise TypeError(f"a result's record must be a dict, not {type(record).__name__}")
            yield result.relationship, result.partition, result.schema, None if record is None else _encode(record)


def _convert(result: Any) -> RecordTransformResult:
    if not hasattr(result, "getRecord"):
        raise TypeError(f"transform returned a {type(result).__name__}, not a RecordTransformResult")
    return RecordTransformResult(result.getRecord(), result.schema, result.relationship, result.partition)


def _as_attributes(partition: Mapping[str, Any]) -> tuple[tuple[str, str], ...]:
    return tuple(sorted([(name, java.to_string(value)) for name, value in partition.items()]))


def _typing(given: Any, read: Schema) -> object:
    if isinstance(given, str | dict):
        return {"avro": given if isinstance(given, str) else json.dumps(given)}
    return "read" if given is read else "inferred"

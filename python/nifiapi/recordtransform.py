"""Processors that are given each record of a FlowFile."""

import json
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

from headrace._host import java
from nifiapi._base import Processor
from nifiapi.properties import ProcessContext


class RecordTransformResult:
    """A record and where it goes. Records of one relationship and partition share a FlowFile."""

    def __init__(
        self,
        record: Mapping[str, Any] | None = None,
        schema: Any = None,
        relationship: str = "success",
        partition: Mapping[str, Any] | None = None,
    ) -> None:
        self.record = record
        self.schema = schema
        self.relationship = relationship
        self.partition = partition

    def getRecord(self) -> Mapping[str, Any] | None:
        return self.record

    def getSchema(self) -> Any:
        return self.schema

    def getRelationship(self) -> str:
        return self.relationship

    def getPartition(self) -> Mapping[str, Any] | None:
        return self.partition


class CachingAttributeMap:
    """A FlowFile's attributes. They are at hand already, so nothing needs caching."""

    def __init__(self, delegate: Any) -> None:
        self.delegate = delegate

    def getAttribute(self, attributeName: str) -> str | None:
        value: str | None = self.delegate.getAttribute(attributeName)
        return value

    def getAttributes(self) -> Mapping[str, str]:
        attributes: Mapping[str, str] = self.delegate.getAttributes()
        return attributes


class _JsonResult(RecordTransformResult):
    def getRecordJson(self) -> str | None:
        return None if self.record is None else json.dumps(self.record)


class RecordTransform(Processor):
    """The base of a processor that works on records, as dicts."""

    @abstractmethod
    def transform(
        self, context: ProcessContext, record: dict[str, Any], schema: Any, attributemap: CachingAttributeMap, /
    ) -> RecordTransformResult:
        """Says what becomes of the record."""

    def transformRecord(self, jsonarray: str, schema: Any, attributemap: Any) -> java.ArrayList:
        attributes = CachingAttributeMap(attributemap)
        results = (self.transform(self.process_context, record, schema, attributes) for record in json.loads(jsonarray))
        return java.ArrayList(_JsonResult(r.record, r.schema, r.relationship, r.partition) for r in results)

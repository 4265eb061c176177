"""Processors that turn one FlowFile into one."""

from __future__ import annotations

from abc import abstractmethod
from typing import TYPE_CHECKING

from nifiapi._base import Processor, Result
from nifiapi.properties import ProcessContext

if TYPE_CHECKING:
    from headrace._core import InputFlowFile


class FlowFileTransformResult(Result):
    """Where the FlowFile goes, the attributes to add, and its new contents, or `None` to keep the old."""

    class Java:
        implements = ["org.apache.nifi.python.processor.FlowFileTransformResult"]


class FlowFileTransform(Processor):
    """The base of a processor that is given each incoming FlowFile."""

    @abstractmethod
    def transform(self, context: ProcessContext, flowFile: InputFlowFile, /) -> FlowFileTransformResult:
        """Says what becomes of the FlowFile. An exception sends it to `failure` unchanged."""

    def transformFlowFile(self, flowfile: InputFlowFile) -> FlowFileTransformResult:
        return self.transform(self.process_context, flowfile)

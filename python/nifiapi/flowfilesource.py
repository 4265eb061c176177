"""Processors that bring FlowFiles into a flow."""

from abc import abstractmethod

from nifiapi._base import Processor, Result
from nifiapi.properties import ProcessContext


class FlowFileSourceResult(Result):
    """A new FlowFile's relationship, attributes and contents."""

    class Java:
        implements = ["org.apache.nifi.python.processor.FlowFileSourceResult"]


class FlowFileSource(Processor):
    """The base of a processor that has no input."""

    @abstractmethod
    def create(self, context: ProcessContext, /) -> FlowFileSourceResult | None:
        """Makes one FlowFile, or none."""

    def createFlowFile(self) -> FlowFileSourceResult | None:
        return self.create(self.process_context)

import re
from typing import Any

from nifiapi.flowfiletransform import FlowFileTransform, FlowFileTransformResult


class MaskEmails(FlowFileTransform):
    class Java:
        implements = ["org.apache.nifi.python.processor.FlowFileTransform"]

    class ProcessorDetails:
        version = "1.0.0"

    def __init__(self, **kwargs: Any) -> None:
        self.address = re.compile(rb"\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")

    def transform(self, context: Any, flowfile: Any) -> FlowFileTransformResult:
        masked, count = self.address.subn(b"***", flowfile.getContentsAsBytes())
        return FlowFileTransformResult("success", {"masked.count": str(count)}, masked)

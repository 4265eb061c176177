import json
import re
from collections.abc import Iterator
from typing import Any

from nifiapi.flowfiletransform import FlowFileTransform, FlowFileTransformResult
from nifiapi.properties import ProcessContext, PropertyDescriptor, StandardValidators

SIZE = PropertyDescriptor(
    name="Chunk Size",
    description="The most characters in a chunk.",
    required=True,
    default_value="800",
    validators=[StandardValidators.POSITIVE_INTEGER_VALIDATOR],
)

# Where to end a chunk, best first: after a paragraph, a sentence or a word.
BREAKS = [re.compile(r"\n\s*\n"), re.compile(r"[.!?]\s|。"), re.compile(r"\s")]
VISIBLE = re.compile(r"\S")


class ChunkText(FlowFileTransform):
    class Java:
        implements = ["org.apache.nifi.python.processor.FlowFileTransform"]

    class ProcessorDetails:
        version = "1.0.0"
        description = "Cuts UTF-8 text into chunks, and writes each as a line of JSON: source, start and text."

    def __init__(self, **kwargs: Any) -> None:
        pass

    def getPropertyDescriptors(self) -> list[PropertyDescriptor]:
        return [SIZE]

    def transform(self, context: ProcessContext, flowfile: Any) -> FlowFileTransformResult:
        text = flowfile.getContentsAsBytes().decode("utf-8-sig").replace("\r\n", "\n")
        size = context.getProperty(SIZE).asInteger()
        assert size
        source = flowfile.getAttribute("filename")
        lines = [json.dumps({"source": source, "start": start, "text": chunk}) for start, chunk in chunks(text, size)]
        attributes = {"mime.type": "application/x-ndjson", "record.count": str(len(lines))}
        return FlowFileTransformResult("success", attributes, "".join(f"{line}\n" for line in lines))


def chunks(text: str, size: int) -> Iterator[tuple[int, str]]:
    end = 0
    while visible := VISIBLE.search(text, end):
        start = visible.start()
        end = start + size
        if end < len(text):
            # Only the second half is searched, so that a heading does not become a chunk of its own.
            ends = ([match.end() for match in pattern.finditer(text, start + size // 2, end)] for pattern in BREAKS)
            end = next(filter(None, ends), [end])[-1]
        yield start, text[start:end].rstrip()

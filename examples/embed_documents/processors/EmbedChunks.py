import json
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Padding, Tokenizer, Truncation

from nifiapi.flowfiletransform import FlowFileTransform, FlowFileTransformResult
from nifiapi.properties import ProcessContext, PropertyDescriptor

MODEL = PropertyDescriptor(
    name="Model",
    description="A Hugging Face repository or a folder with tokenizer.json and onnx/model.onnx, for mean pooling.",
    required=True,
    default_value="Xenova/all-MiniLM-L6-v2",
)
MOST_TOKENS = 256
BATCH_SIZE = 32


class EmbedChunks(FlowFileTransform):
    class Java:
        implements = ["org.apache.nifi.python.processor.FlowFileTransform"]

    class ProcessorDetails:
        version = "1.0.0"
        description = "Adds to each line of JSON an `embedding` of its `text`: a vector of length 1."
        dependencies = ["huggingface-hub<3", "numpy<3", "onnxruntime<2", "tokenizers>=1,<2"]

    def __init__(self, **kwargs: Any) -> None:
        pass

    def getPropertyDescriptors(self) -> list[PropertyDescriptor]:
        return [MODEL]

    def onScheduled(self, context: ProcessContext) -> None:
        model = str(context.getProperty(MODEL).getValue())
        self.tokenizer = Tokenizer.from_file(fetch(model, "tokenizer.json")).compile()
        self.session = onnxruntime.InferenceSession(fetch(model, "onnx/model.onnx"), providers=["CPUExecutionProvider"])

    def transform(self, context: ProcessContext, flowfile: Any) -> FlowFileTransformResult:
        chunks = [json.loads(line) for line in flowfile.getContentsAsBytes().splitlines() if line.strip()]
        for first in range(0, len(chunks), BATCH_SIZE):
            batch = chunks[first : first + BATCH_SIZE]
            for chunk, vector in zip(batch, self.embed([chunk["text"] for chunk in batch]), strict=True):
                chunk["embedding"] = vector
        return FlowFileTransformResult("success", contents="".join(f"{json.dumps(chunk)}\n" for chunk in chunks))

    def embed(self, texts: list[str]) -> list[list[float]]:
        encodings = self.tokenizer.encode_batch(texts, padding=Padding(), truncation=Truncation(MOST_TOKENS))
        if len(encodings[0].ids) == MOST_TOKENS:
            self.logger.warn(f"only the first {MOST_TOKENS} tokens of a chunk count; make the chunks smaller")
        tokens = {
            "input_ids": np.array([encoding.ids for encoding in encodings], np.int64),
            "attention_mask": np.array([encoding.attention_mask for encoding in encodings], np.int64),
            "token_type_ids": np.array([encoding.type_ids for encoding in encodings], np.int64),
        }
        states = self.session.run(None, {each.name: tokens[each.name] for each in self.session.get_inputs()})[0]
        sums = (states * tokens["attention_mask"][..., None]).sum(axis=1)
        vectors: list[list[float]] = (sums / np.linalg.norm(sums, axis=1, keepdims=True)).round(6).tolist()
        return vectors


def fetch(model: str, file: str) -> str:
    return str(Path(model, file) if Path(model).is_dir() else hf_hub_download(model, file))

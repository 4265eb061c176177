"""Finds the passage in `documents` that best answers a question: python search.py "How do I get my money back?" """

import json
import sys
from pathlib import Path
from typing import Any

import headrace as hr

HERE = Path(__file__).parent


def embed(flow: hr.Flow, inputs: list[Path] | list[str]) -> list[dict[str, Any]]:
    return [json.loads(line) for output in flow.run(inputs)["embedded"] for line in output.content.splitlines()]


def nearest(chunks: list[dict[str, Any]], question: dict[str, Any]) -> dict[str, Any]:
    def similarity(chunk: dict[str, Any]) -> float:
        return float(sum(a * b for a, b in zip(chunk["embedding"], question["embedding"], strict=True)))

    return max(chunks, key=similarity)


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    with hr.Flow.load(HERE / "flow.json", extensions=[HERE / "processors"]) as flow:
        passages = embed(flow, sorted(HERE.glob("documents/*")))
        for question in embed(flow, sys.argv[1:]):
            print("{source}: {text}".format(**nearest(passages, question)))

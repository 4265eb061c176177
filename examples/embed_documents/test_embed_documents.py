import json
import math
from pathlib import Path

import pytest
from ChunkText import ChunkText
from search import embed, nearest

import headrace as hr
from headrace.testing import Runner

HERE = Path(__file__).parent


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ufeffOne paragraph.\r\n\r\nTwo. And more.", ["One paragraph.", "Two. And more."]),
        ("A sentence ends. So does this.", ["A sentence ends.", "So does this."]),
        ("just words and more words", ["just words and more", "words"]),
        ("x" * 25, ["x" * 20, "x" * 5]),
        (" \n", []),
    ],
)
def test_a_chunk_ends_at_the_best_break(text: str, expected: list[str]) -> None:
    with Runner(ChunkText, {"Chunk Size": 20}) as runner:
        runner.enqueue(text)
        runner.run()
    assert [json.loads(line)["text"] for line in runner["success"][0].content.splitlines()] == expected


@pytest.mark.model
def test_a_question_finds_its_document() -> None:
    with hr.Flow.load(HERE / "flow.json", extensions=[HERE / "processors"]) as flow:
        chunks = embed(flow, sorted(HERE.glob("documents/*")))
        questions = embed(flow, ["How do I get my money back?", "a recipe for a loaf", "hydropower"])
    assert [nearest(chunks, question)["source"] for question in questions] == ["returns.txt", "bread.txt", "mill.txt"]
    assert [math.hypot(*chunk["embedding"]) for chunk in chunks] == pytest.approx([1, 1, 1], abs=1e-4)

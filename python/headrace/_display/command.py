"""What `headrace graph` calls."""

from typing import Literal

from headrace._flow import Flow


def graph(source: str, format: Literal["svg", "mermaid", "dot"]) -> str:
    return Flow.load(source).draw(format)

"""`--flow-coverage`: the relationships that no test took."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any

import pytest

_KEY = "headrace_flow_coverage"

Row = tuple[str, str, str, bool]
"""A flow, a processor, a relationship, and whether a FlowFile took it."""


class FlowCoverage:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._flows: dict[str, dict[tuple[str, str], bool]] = {}

    def add(self, rows: Iterable[Row]) -> None:
        for flow, processor, relationship, taken in rows:
            known = self._flows.setdefault(flow, {})
            known[processor, relationship] = taken or known.get((processor, relationship), False)

    def pytest_sessionfinish(self) -> None:
        """A worker of pytest-xdist sends its rows to the controller."""
        if (output := getattr(self._config, "workeroutput", None)) is not None:
            output[_KEY] = [(flow, *key, taken) for flow, known in self._flows.items() for key, taken in known.items()]

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        self.add(getattr(node, "workeroutput", {}).get(_KEY, ()))

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section("flow coverage")
        if not self._flows:
            terminalreporter.line("No test ran a flow with headrace_flow or FlowRunner.")
        for flow, known in sorted(self._flows.items()):
            name = flow.removeprefix(f"{self._config.rootpath}{os.sep}")
            terminalreporter.line(f"{name}: {sum(known.values())} of {len(known)} relationships taken")
            missed: dict[str, list[str]] = {}
            for processor, relationship in sorted(key for key, taken in known.items() if not taken):
                missed.setdefault(processor, []).append(relationship)
            for processor, relationships in missed.items():
                terminalreporter.line(f"  {processor}: {', '.join(relationships)}")

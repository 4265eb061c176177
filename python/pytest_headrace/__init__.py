"""Headrace's pytest plugin: fixtures, the way of each FlowFile in a failed test's report, and `--flow-coverage`.

pytest imports it wherever Headrace is installed, so it is apart from `headrace`, which it loads only for a fixture.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import pytest

from pytest_headrace._coverage import FlowCoverage

if TYPE_CHECKING:
    from headrace.testing import Clock, FlowRunner, Runner
    from headrace.testing._recording import Recording

_MOST_EXPLAINED = 5

_used: dict[Recording, None] = {}
"""The runners that the present test has made or run, in order."""
_coverages: list[FlowCoverage] = []


def observe(recording: Recording) -> None:
    """Called by a runner whenever it is made or run."""
    _used.pop(recording, None)
    _used[recording] = None
    if len(_used) > _MOST_EXPLAINED:
        del _used[next(iter(_used))]


def cover(flow: str, counts: Mapping[tuple[str, str], int]) -> None:
    """Called after a flow's run, with how many FlowFiles took each relationship of each processor."""
    for coverage in _coverages[-1:]:
        coverage.add((flow, *key, count > 0) for key, count in counts.items())


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("headrace").addoption(
        "--flow-coverage", action="store_true", help="List the relationships of flows that no test took."
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("flow_coverage"):
        _coverages.append(FlowCoverage(config))
        config.pluginmanager.register(_coverages[-1])
        config.add_cleanup(_coverages.clear)


def pytest_runtest_logfinish() -> None:
    _used.clear()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    report: pytest.TestReport = (yield).get_result()
    if report.failed and _used:
        text = "\n\n".join(recording.explain() for recording in _used)
        report.sections.insert(0, ("Where each FlowFile went", text.replace(f"{item.config.rootpath}{os.sep}", "")))


@pytest.fixture
def headrace_clock() -> Clock:
    """The fake clock of the test's `headrace_runner` and `headrace_flow`. Override it to choose where it starts."""
    from headrace.testing import Clock

    return Clock()


@pytest.fixture
def headrace_runner(headrace_clock: Clock) -> Iterator[Callable[..., Runner]]:
    """Makes a `headrace.testing.Runner` on the fake clock, and closes it after the test."""
    from headrace.testing import Runner

    yield from _factory(Runner, headrace_clock)


@pytest.fixture
def headrace_flow(headrace_clock: Clock) -> Iterator[Callable[..., FlowRunner]]:
    """Makes a `headrace.testing.FlowRunner` on the fake clock, and closes it after the test."""
    from headrace.testing import FlowRunner

    yield from _factory(FlowRunner, headrace_clock)


def _factory(kind: Callable[..., Any], clock: Clock) -> Iterator[Callable[..., Any]]:
    with ExitStack() as closing:
        yield lambda *arguments, **options: closing.enter_context(kind(*arguments, **{"clock": clock, **options}))

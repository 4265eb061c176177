"""Test processors and flows on the real engine."""

from headrace.testing._clock import Clock
from headrace.testing._flow_runner import Connection, FlowRunner
from headrace.testing._provenance import Event
from headrace.testing._recording import LogEntry
from headrace.testing._runner import Runner

__all__ = ["Clock", "Connection", "Event", "FlowRunner", "LogEntry", "Runner"]

"""Run Apache NiFi flow definitions and Python processors on a Rust engine, with no JVM.

Headrace is not affiliated with Apache NiFi or the Apache Software Foundation.
"""

import os

from headrace import _core
from headrace._core import FlowFile, Problem, __version__
from headrace._errors import ExpressionError, FlowFailed, HeadraceError, InvalidFlow

TYPE_CHECKING = False
if TYPE_CHECKING:
    from headrace._builder import Component
    from headrace._engine import Engine, Group
    from headrace._flow import Flow
    from headrace._function import Output, processor
    from headrace._language import evaluate, record_path
    from headrace._result import Result
    from headrace._service import Service
    from headrace._trace import Trace, TraceStep

__all__ = [
    "Component",
    "Engine",
    "ExpressionError",
    "Flow",
    "FlowFailed",
    "FlowFile",
    "Group",
    "HeadraceError",
    "InvalidFlow",
    "Output",
    "Problem",
    "Result",
    "Service",
    "Trace",
    "TraceStep",
    "__version__",
    "evaluate",
    "processor",
    "record_path",
]

# The command line and the workers import this package too, and should not pay for what they never use.
_LAZY = {
    "Component": "_builder",
    "Engine": "_engine",
    "Flow": "_flow",
    "Group": "_engine",
    "Output": "_function",
    "Result": "_result",
    "Service": "_service",
    "Trace": "_trace",
    "TraceStep": "_trace",
    "evaluate": "_language",
    "processor": "_function",
    "record_path": "_language",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            hint = "; it is in headrace.testing" if name in ("Clock", "FlowRunner", "Runner") else ""
            raise AttributeError(f"module 'headrace' has no attribute {name!r}{hint}")
        globals()[name] = value = getattr(__import__(f"headrace.{_LAZY[name]}", fromlist=[name]), name)
        return value

    def __dir__() -> list[str]:
        return __all__


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_core.after_fork)

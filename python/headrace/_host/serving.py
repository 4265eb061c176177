"""A worker process: it serves the instances of one processor type until its engine lets go of it."""

import atexit
import faulthandler
import json
import logging
import os
import pkgutil
import site
import sys
import threading
from pathlib import Path
from typing import Any

import nifiapi
from headrace import _core
from headrace._host import java
from headrace._host.host import Host
from headrace._host.loading import SourceFile
from headrace._host.problems import explain


class _ToFlowLog(logging.Handler):
    def __init__(self, host: Host) -> None:
        super().__init__()
        self._host = host

    def emit(self, record: logging.LogRecord) -> None:
        if instance := self._host.current():
            instance.logger._log(min(record.levelno // 10, 4), self.format(record), (), {})


def main() -> None:
    orders = json.loads(sys.argv.pop())
    server = _core.Server(orders["parent"])
    _prepare_interpreter(orders)
    if orders["kind"] == "shipped":
        from headrace._shipped.instance import host_for

        host = host_for(orders["name"])
    else:
        host = Host(orders["kind"], SourceFile(Path(orders["file"]), orders["name"], orders["in_package"]).current)
    logging.basicConfig(level=logging.INFO, format="%(message)s", handlers=[_ToFlowLog(host)])
    try:
        while connection := server.accept():
            threading.Thread(target=_serve, args=[connection, host], daemon=True).start()
        atexit._run_exitfuncs()
        sys.stdout.flush()
    finally:
        server.exit()


def _serve(connection: _core.Connection, host: Host) -> None:
    try:
        connection.serve(host)
    except BaseException as error:
        # The request will get no answer, and the engine must not wait for one.
        try:
            print(explain(error), file=sys.stderr, flush=True)
        finally:
            os._exit(1)


def _refuse_breakpoint(*_: object, **__: object) -> None:
    from bdb import BdbQuit

    raise BdbQuit("a worker has no terminal; to debug, give the class itself to Runner, flow.add or in_process=")


def _prepare_interpreter(orders: dict[str, Any]) -> None:
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    faulthandler.enable()
    sys.stdout.reconfigure(line_buffering=True, errors="backslashreplace")  # type: ignore[union-attr]
    site.setquit()
    if not os.environ.get("PYTHONBREAKPOINT"):
        sys.breakpointhook = _refuse_breakpoint
    sys.path[:] = dict.fromkeys([*orders["path"], *sys.path])
    nifiapi.__path__ = pkgutil.extend_path(list(dict.fromkeys([*nifiapi.__path__, *orders["api_path"]])), "nifiapi")
    java.provide_py4j()

"""Answers the engine's requests for ExecuteScript."""

import ast
import linecache
import os
import sys
import time
import tokenize
from collections.abc import Iterator
from typing import Any

from headrace._core import Batch
from headrace._host.context import JavaContext
from headrace._host.instance import Request
from headrace._host.problems import USER_ERRORS, Problem, explain
from headrace._shipped.copies import Copies
from headrace._shipped.instance import ShippedInstance
from headrace._shipped.script import _dialect, _imports
from headrace._shipped.script._bindings import REL_FAILURE, REL_SUCCESS, Context, Log, Value
from headrace._shipped.script._session import Ledger, Session
from headrace._shipped.script.execute_script import ExecuteScript
from nifiapi.componentstate import Scope

_TRIGGER_SECONDS = 1
"""After this long a trigger starts no more runs, so that slow work is committed as it goes."""


class ScriptInstance(ShippedInstance):
    _takes_one = True

    def describe(self, request: Request) -> dict[str, Any]:
        return {**super().describe(request), "manner": {"source": False, "stateful": True, "script": True}}

    def validate(self, request: Request) -> dict[str, Any]:
        verdict = super().validate(request)
        try:
            problems = list(_check(self._settings(self._configure(request["settings"]))))
        except Problem as problem:
            problems = [problem]
        return {**verdict, "problems": [problem.fields() for problem in problems] + verdict["problems"]}

    def schedule(self, request: Request) -> None:
        self._java_context = self._configure(request["settings"])
        settings = self._settings(self._java_context)
        self._variables = {name: Value(value) for name, value in settings.variables.items()}
        self._code = _dialect.translate(*_parse(settings))
        self._namespace: dict[str, Any] = {}

    def trigger(self, request: Request, batch: Batch) -> dict[str, Any]:
        ledger = Ledger(batch, {Scope.LOCAL: request["local"], Scope.CLUSTER: request["cluster"]})
        deadline = time.monotonic() + _TRIGGER_SECONDS
        for _ in range(request["runs"]):
            waiting, context = len(ledger.queue), Context(self._java_context, self._variables)
            try:
                self._run(Session(ledger), context)
            except USER_ERRORS as error:
                self._namespace.clear()
                message = f"the script raised {explain(error)}"
                if ledger.is_blank():
                    raise Problem("invalid", message, "correct the script, or catch the error in it") from error
                # What has been committed stands. The rest is still queued, and fails the next trigger.
                self.logger.error(message)
                break
            if not 0 < len(ledger.queue) < waiting or context.has_yielded or time.monotonic() > deadline:
                break
        batch.put_all(ledger.outputs())
        return {"ledger": {**ledger.account(), "takes_one": self._takes_one}}

    def _run(self, session: Session, context: Context) -> None:
        """As in NiFi, a script's own globals last from one run to the next, until one raises."""
        self._namespace |= {
            "__builtins__": _imports.BUILTINS,
            "__name__": "__main__",
            "sys": sys,
            "session": session,
            "context": context,
            "log": Log(self.logger),
            "REL_SUCCESS": REL_SUCCESS,
            "REL_FAILURE": REL_FAILURE,
            **self._variables,
        }
        try:
            exec(self._code, self._namespace)
            session.commit()
        finally:
            self._takes_one &= session.most_wanted <= 1

    def _settings(self, context: JavaContext) -> ExecuteScript:
        return ExecuteScript(context.active_values(), self.logger, Copies({}, self._link, self.logger))


def _check(settings: ExecuteScript) -> Iterator[Problem]:
    language = settings.engine.getValue()
    if language != "python":
        problem = f"a script in {language or 'the default language, Clojure,'} needs a JVM"
        fix = "write it as a Python processor, which `headrace new NAME` starts, or as a script for `python`"
        raise Problem("unsupported", problem, fix, "Script Engine")
    for folder in _module_folders(settings):
        if not os.path.exists(folder):
            yield Problem("environment", f"{folder} does not exist", "correct the path", "Module Directory")
    try:
        module, name = _parse(settings)
        problems = list(_imports.problems(module))
        _dialect.translate(module, name)
    except (SyntaxError, ValueError, RecursionError) as error:
        problems = [Problem("unsupported", f"the script cannot be compiled: {error}", "correct it for Python 3")]
    for found in problems:
        found.property = "Script Body" if settings.body.getValue() else "Script File"
    yield from problems


def _module_folders(settings: ExecuteScript) -> list[str]:
    return [
        os.path.abspath(path) for path in map(str.strip, (settings.text(settings.modules) or "").split(",")) if path
    ]


def _parse(settings: ExecuteScript) -> tuple[ast.Module, str]:
    """The script and its name in a traceback. Its modules can be imported from now on."""
    _imports.add_module_folders(_module_folders(settings))
    source, path = settings.body.getValue(), settings.text(settings.file)
    if bool(source) == bool(path):
        raise Problem("invalid", "it takes exactly one of Script File and Script Body", "set one, and unset the other")
    if path:
        try:
            with tokenize.open(path) as file:
                source = file.read()
        except (OSError, SyntaxError, ValueError) as error:
            raise Problem(
                "environment", f"{path} cannot be read: {error}", "name a script in UTF-8", "Script File"
            ) from error
    text, name = (source or "").removeprefix("\ufeff"), path or "Script Body"
    linecache.cache[name] = (len(text), None, text.splitlines(keepends=True), name)
    return _dialect.parse(text, name), name

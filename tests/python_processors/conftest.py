import os
import runpy
import textwrap
from contextlib import ExitStack
from pathlib import Path

import pytest

from headrace.testing import Runner

PRELUDE = """\
import json, logging, os, sys, threading, time
from pathlib import Path
from typing import Literal

import headrace as hr
from nifiapi.componentstate import *
from nifiapi.flowfilesource import FlowFileSource, FlowFileSourceResult
from nifiapi.flowfiletransform import FlowFileTransform, FlowFileTransformResult as Result
from nifiapi.properties import *
from nifiapi.recordtransform import RecordTransform, RecordTransformResult as Row
from nifiapi.relationship import Relationship

HERE = Path(__file__).parent

def note(event):
    with open(HERE / "events", "a") as events:
        print(event, file=events)

"""

CLASS = """\
class {name}({kind}):
    class Java:
        implements = ["org.apache.nifi.python.processor.{kind}"]

    class ProcessorDetails:
        version = {version!r}
        dependencies = {dependencies!r}

"""


class Extensions:
    """An extensions folder, and runners for the processors in it."""

    def __init__(self, path, closing):
        self.path, self.closing, self.in_process = path, closing, False
        path.mkdir()

    def module(self, file, source):
        path = self.path / file
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(PRELUDE + textwrap.dedent(source), encoding="utf-8")
        return path

    def write(self, body, name="Probe", file=None, version="1", dependencies=()):
        """Writes a class with this body. Its kind follows from the method that the body defines."""
        marks = {"def create(": "FlowFileSource", "record, schema": "RecordTransform"}
        kind = next((kind for mark, kind in marks.items() if mark in body), "FlowFileTransform")
        head = CLASS.format(name=name, kind=kind, version=version, dependencies=list(dependencies))
        return self.module(file or f"{name}.py", head + textwrap.indent(textwrap.dedent(body), "    "))

    def type(self, name="Probe"):
        return runpy.run_path(str(self.path / f"{name}.py"))[name] if self.in_process else name

    def open(self, name="Probe", properties=None, **options):
        options.setdefault("extensions", [self.path])
        return self.closing.enter_context(Runner(self.type(name), properties, **options))

    def runner(self, body, properties=None, **options):
        self.write(body)
        return self.open("Probe", properties, **options)

    def evaluate(self, expression, properties=None, declared="", content=b"", attributes=None, **options):
        """The value of a Python expression inside `transform`, by way of its `repr`."""
        body = f"""
            def getPropertyDescriptors(self):
                return [{declared}]

            def transform(self, context, file):
                return Result("success", contents=repr(({expression})))
        """
        runner = self.runner(body, properties, **options)
        runner.enqueue(content, attributes)
        runner.run()
        assert runner["success"], "the expression raised"
        return eval(runner["success"][0].text)

    def events(self):
        path = self.path / "events"
        return path.read_text().splitlines() if path.exists() else []


@pytest.fixture
def workers(tmp_path):
    """Extensions that run in worker processes."""
    with ExitStack() as closing:
        yield Extensions(tmp_path / "extensions", closing)


@pytest.fixture(params=["worker", "in process"])
def both(request, workers):
    """Extensions that run over each transport in turn."""
    workers.in_process = request.param == "in process"
    return workers


@pytest.fixture
def is_running():
    def check(pid):
        try:
            os.kill(int(pid), 0)
            # An orphan stays a zombie where the first process of a container does not reap it.
            return not Path("/proc").is_dir() or ") Z " not in Path(f"/proc/{pid}/stat").read_text()
        except OSError:
            return False

    return check

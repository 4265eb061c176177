"""Runs `headrace stateless`, and builds the flows that its tests share."""

import json
import subprocess
import sys
from pathlib import Path

from definitions import chain, connection, download, port, processor

COMMAND = [sys.executable, "-m", "headrace", "stateless"]


def stateless(*arguments, **options):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=60, **options)
    assert "Traceback" not in done.stderr
    assert "panicked" not in done.stderr
    return done


def once(configuration, *arguments, **options):
    return stateless("RunFromRegistry", "Once", "--json", json.dumps(configuration), *arguments, **options)


def outputs(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def refusal(done):
    """The one line of a command that failed."""
    assert (done.returncode, done.stdout) == (1, "")
    [line] = done.stderr.splitlines()
    return line


def saved(flow, name="flow.json"):
    """A configuration that names a file with this flow."""
    Path(name).write_text(json.dumps(flow))
    return {"flowPath": name}


def marking(value, **fields):
    """A flow that sets the attribute `mark`."""
    return download(chain(processor("mark", {"mark": value}), **fields))


def put_file(directory, identifier="put", **properties):
    properties = {"Directory": directory, "Conflict Resolution Strategy": "replace", **properties}
    return processor(identifier, properties, "PutFile", penaltyDuration="0 sec")


def guarded(*processors, **fields):
    """A chain in which the last processor's `failure` leads to the port `failed`."""
    group = chain(*processors, **fields)
    group["outputPorts"].append(port("failed"))
    group["connections"].append(connection(processors[-1]["identifier"], "failed", "failure"))
    return group


def sourced(group):
    """The same chain, with its first processor as the source."""
    return group | {"inputPorts": [], "connections": group["connections"][1:]}


def python_processor(name, body, dependencies=()):
    """Writes a transform into the folder `extensions`, and gives its entry for a flow."""
    Path("extensions").mkdir(exist_ok=True)
    Path(f"extensions/{name}.py").write_text(f"""\
import os, time
from nifiapi.flowfiletransform import FlowFileTransform, FlowFileTransformResult as Result

class {name}(FlowFileTransform):
    class Java:
        implements = ["org.apache.nifi.python.processor.FlowFileTransform"]

    class ProcessorDetails:
        version = "1"
        dependencies = {list(dependencies)!r}

    def __init__(self, **_):
        self.starts = self.calls = 0

    def onScheduled(self, context):
        self.starts += 1

    def transform(self, context, file):
        self.calls += 1
        {body}
""")
    return processor(name, {}, name, autoTerminatedRelationships=["original", "failure"])

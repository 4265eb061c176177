"""Flows for the tests of what runs inside another flow."""

from pathlib import Path

from definitions import chain, connection, port, processor
from launching import sourced

COUNTING = {
    "Store State": "Store state locally",
    "Stateful Variables Initial Value": "0",
    "count": "${getStateValue('count'):plus(1)}",
}


def count():
    return processor("count", COUNTING, autoTerminatedRelationships=["set state fail"])


def tally():
    return processor("tally", {"Counter Name": "seen"}, "UpdateCounter")


def judged(*processors, **fields):
    """A chain at whose end a FlowFile with the attribute `bad` goes to the port `failed`."""
    group = chain(*processors, processor("judge", {"bad": "${bad:isEmpty():not()}"}, "RouteOnAttribute"), **fields)
    group["outputPorts"].append(port("failed"))
    group["connections"][-1:] = [connection("judge", "out", "unmatched"), connection("judge", "failed", "bad")]
    return group


def inbox(*names):
    """GetFile, one file at a time, from a folder with these files. Each has its name as its content."""
    Path("inbox").mkdir(exist_ok=True)
    for name in names:
        Path("inbox", name).write_text(name)
    return processor("get", {"Input Directory": str(Path("inbox").absolute()), "Batch Size": "1"}, "GetFile")


def left_in_inbox():
    return sorted(path.name for path in Path("inbox").iterdir())


def generate(text="ab", **fields):
    return processor("generate", {"Custom Text": text}, "GenerateFlowFile", **fields)


def merging(least, *before):
    """A chain that ends in a merge."""
    properties = {"Minimum Number of Entries": str(least), "Maximum Number of Entries": str(least)}
    merge = processor("merge", properties, "MergeContent", autoTerminatedRelationships=["original", "failure"])
    group = chain(*before, merge)
    group["connections"][-1] = connection("merge", "out", "merged")
    return sourced(group) if before else group

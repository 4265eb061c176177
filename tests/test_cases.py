"""The answers that real NiFi gave, recorded by `tools/oracle`, asked again through the public interface."""

import base64
import datetime
import decimal
import json
import os
from pathlib import Path

import pytest

import headrace as hr
from headrace.testing import Runner

GENERATED = {"uuid", "filename", "path"}
# NiFi's `path` for an absolute entry of an archive, and ours, which differs on purpose.
UNPACKED_PATHS = {"/abs": "abs", "/f": "f", "/c/": "c/", "//": "/"}

FOLDER = Path(os.environ.get("RECORDED_CASES") or Path(__file__).with_name("cases"))
CASES = [json.loads(line) for file in sorted(FOLDER.glob("*.jsonl")) for line in file.read_bytes().splitlines()]


def cases_with(key):
    return pytest.mark.parametrize("case", [pytest.param(case, id=case["id"]) for case in CASES if key in case])


@cases_with("expression")
def test_expression(case):
    def evaluate():
        return hr.evaluate(case["expression"], case.get("attributes", {}), parameters=case.get("parameters", {}))

    if case["expect"].get("error"):
        with pytest.raises(hr.ExpressionError):
            evaluate()
    else:
        assert evaluate() == (case["expect"]["value"] or "")


@cases_with("path")
def test_record_path(case):
    def select():
        return hr.record_path(case["path"], case["record"], schema=case.get("schema"))

    if case["expect"].get("error"):
        with pytest.raises(hr.ExpressionError):
            select()
    else:
        assert as_recorded(select()) == case["expect"]["values"]


@cases_with("type")
def test_processor(case):
    expect = case["expect"]
    inputs = [hr.FlowFile(content_of(item), item.get("attributes")) for item in case.get("inputs", [])]
    if not expect["valid"]:
        with runner_for(case, inputs) as runner:
            kinds = {problem.kind for problem in runner.validate()}
        assert kinds
        assert "unsupported" not in kinds
    elif expect.get("error"):
        with pytest.raises(hr.HeadraceError):
            run(case, inputs)
    else:
        outputs = {name: files for name, files in run(case, inputs).items() if files}
        wanted = {name: files for name, files in expect["relationships"].items() if files}
        assert {name: len(files) for name, files in outputs.items()} == {n: len(f) for n, f in wanted.items()}
        for name, files in wanted.items():
            for expected in files:
                assert_takes_match(case, expected, outputs[name])


def assert_takes_match(case, expected, unmatched):
    view = json_values if case.get("compare") == "json" else bytes
    named = expected.get("attributes", {})
    if case["type"] == "UnpackContent" and named.get("path") in UNPACKED_PATHS:
        named = named | {"path": UNPACKED_PATHS[named["path"]]}
    wanted = (view(content_of(expected)), named, set(expected.get("present", [])) - GENERATED)
    seen = [
        (
            view(file.content),
            {key: file.attributes.get(key) for key in named},
            {*file.attributes} - {*named, *GENERATED},
        )
        for file in (unmatched if case.get("order") == "any" else unmatched[:1])
    ]
    index = seen.index(wanted) if wanted in seen else 0
    assert seen[index] == wanted
    del unmatched[index]


def runner_for(step, inputs):
    services = [hr.Service(s["type"], s.get("properties"), id=s["id"]) for s in step.get("services", [])]
    runner = Runner(
        step["type"], step.get("properties"), services=services, annotation_data=step.get("annotation_data")
    )
    for file in inputs:
        runner.enqueue(file)
    return runner


def run(step, inputs):
    with runner_for(step, inputs) as runner:
        assert [problem.message for problem in runner.validate()] == []
        runner.run(step.get("runs"))
        following = step.get("then")
        return run(following, runner.outputs.get(following["from"], [])) if following else runner.outputs


def content_of(flowfile):
    if "content_base64" in flowfile:
        return base64.b64decode(flowfile["content_base64"])
    return flowfile.get("content", "").encode()


def json_values(data):
    """Each JSON value in the data, or the data itself where it is not JSON."""
    try:
        text, values = data.decode().strip(), []
        while text:
            value, end = json.JSONDecoder().raw_decode(text)
            values.append(value)
            text = text[end:].lstrip()
    except ValueError:
        return data
    return json.dumps(values, sort_keys=True)


def as_recorded(value):
    """A record value as the oracle writes it."""
    match value:
        case dict():
            return {key: as_recorded(item) for key, item in value.items()}
        case list() | tuple():
            return [as_recorded(item) for item in value]
        case bytes():
            return {"$base64": base64.b64encode(value).decode()}
        case datetime.datetime():
            moment = value if value.tzinfo else value.replace(tzinfo=datetime.timezone.utc)
            return {"$epoch_millis": round(moment.timestamp() * 1000)}
        case datetime.date():
            return as_recorded(datetime.datetime.combine(value, datetime.time()))
        case datetime.time():
            return as_recorded(datetime.datetime.combine(datetime.date(1970, 1, 1), value))
        case decimal.Decimal():
            return float(value)
    return value

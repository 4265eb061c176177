"""What recorded cases cannot show: logs, counters, state, randomness and limits."""

import logging
import statistics
import time

import pytest

import headrace as hr
from headrace.testing import Runner


def run(runner, *inputs):
    for attributes in inputs:
        runner.enqueue("body", attributes)
    runner.run()


def figures(file):
    names = ("value", "count", "mean", "variance", "stddev")
    return [float(file.attributes[f"rolling_window_{name}"]) for name in names]


def test_a_rolling_window_keeps_every_value_of_one_millisecond():
    values = [1.5, 20, -3, 8]
    with Runner("AttributeRollingWindow", {"Value to Track": "${n}", "Time Window": "1 hour"}) as runner:
        run(runner, *({"n": str(value)} for value in values[:3]), {"n": "many"})
        run(runner, {"n": str(values[3])})
    expected = [sum(values), 4, statistics.mean(values), statistics.variance(values), statistics.stdev(values)]
    assert figures(runner["success"][0]) == [1.5, 1, 1.5, 0, 0]
    assert figures(runner["success"][-1]) == pytest.approx(expected)
    assert [file.attributes["n"] for file in runner["failure"]] == ["many"]


def test_a_rolling_window_goes_on_from_nifis_subwindows_and_drops_the_old_ones():
    old, recent = (round((time.time() - minutes * 60) * 1000) for minutes in (90, 30))
    state = {f"{old}_batch": "1000.0", f"{old}_count": "9", f"{recent}_batch": "10.0", f"{recent}_count": "3"}
    properties = {"Value to track": "${n}", "Time window": "1 hour", "Sub-window length": "10 min"}
    with Runner("AttributeRollingWindow", properties) as runner:
        runner.set_state(state)
        run(runner, {"n": "1"})
        run(runner, {"n": "3"})
    assert figures(runner["success"][-1])[:4] == [14, 5, 2.8, statistics.variance([10, 4])]


def test_update_attribute_goes_on_from_its_state_after_a_restart():
    properties = {
        "Store State": "Store state locally",
        "Stateful Variables Initial Value": "10",
        "total": "${getStateValue('total'):plus(${n})}",
    }
    with Runner("UpdateAttribute", properties) as runner:
        run(runner, {"n": "1"})
        runner.stop()
        run(runner, {"n": "2"})
    assert [file.attributes["total"] for file in runner["success"]] == ["11", "13"]


def test_a_wrong_advanced_rule_is_named():
    rule = "<rules><name>big</name><conditions><expression>${n:Gt(1)}</expression></conditions><actions/></rules>"
    with Runner("UpdateAttribute", annotation_data=f"<criteria>{rule}</criteria>") as runner:
        [problem] = runner.validate()
    assert "advanced rule big" in problem.message
    assert 'did you mean "gt"' in problem.message


def test_deeply_nested_rules_are_refused():
    with Runner("UpdateAttribute", annotation_data="<a>" * 100_000) as runner:
        [problem] = runner.validate()
    assert "nested too deeply" in problem.message


def test_attributes_to_csv_has_the_order_of_a_nifi_servers_hash_map():
    with Runner("AttributesToCSV", {"Include Core Attributes": "false"}) as runner:
        run(runner, {"b": "bucket 2", "a": "bucket 1", "zz": "bucket 0"})
    assert runner["success"][0].attributes["CSVData"] == "bucket 0,bucket 1,bucket 2"


def test_counters_add_up_by_name():
    with Runner("UpdateCounter", {"Counter Name": "${kind}", "Delta": "${n}"}) as runner:
        run(runner, {"kind": "a", "n": "5"}, {"kind": "b", "n": "1"}, {"kind": "a", "n": "-2"})
        assert runner.counters == {"a": 3, "b": 1}


def test_log_message_logs_at_the_level_that_the_flowfile_gives(caplog):
    with Runner("LogMessage", {"Log Level": "${level}", "Log Prefix": "saw ", "Log Message": "${k}"}) as runner:
        run(runner, {"level": "WARN", "k": "v"})
    [record] = caplog.records
    assert record.levelno == logging.WARNING
    assert record.getMessage().endswith(": saw v")


def test_log_attribute_leaves_out_what_is_ignored(caplog):
    properties = {
        "Log Level": "error",
        "Output Format": "Single Line",
        "Log Payload": "true",
        "Attributes to Ignore": "uuid , filename",
        "Attributes to Ignore Regular Expression": "pa.*",
    }
    with Runner("LogAttribute", properties) as runner:
        run(runner, {"z": "1", "a": "2", "password": "hunter2"})
    [record] = caplog.records
    assert record.getMessage().endswith("FlowFile Properties: {a=2, fileSize=4, z=1}\nbody")


@pytest.mark.parametrize(("unique", "distinct"), [("true", 3), ("false", 1)])
@pytest.mark.parametrize("data_format", ["Text", "Binary"])
def test_random_content_has_the_size_that_is_asked_for(data_format, unique, distinct):
    properties = {"File Size": "20 KB", "Batch Size": "3", "Data Format": data_format, "Unique FlowFiles": unique}
    with Runner("GenerateFlowFile", properties) as runner:
        runner.run()
    contents = [file.content for file in runner["success"]]
    assert [(len(content), content.isascii()) for content in contents] == [(20 * 1024, data_format == "Text")] * 3
    assert len(set(contents)) == distinct
    assert len({file.attributes["filename"] for file in runner["success"]}) == 3


def test_a_flowfile_cannot_ask_for_endless_copies():
    with Runner("DuplicateFlowFile", {"Number of Copies": "${n}"}) as runner:
        with pytest.raises(hr.FlowFailed, match="more than the limit"):
            run(runner, {"n": "2000000000"})
        assert len(runner.queued) == 1

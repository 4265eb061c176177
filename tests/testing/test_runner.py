import gc
import sys
import weakref
from datetime import datetime, timedelta, timezone

import pytest

import headrace as hr
from headrace.testing import Clock, Runner

NEW_YEAR = datetime(2030, 1, 1, tzinfo=timezone.utc)
DIVIDE = "import headrace as hr\n@hr.processor\ndef divide(file):\n    return str(1 / int(file.text))\n"


@hr.processor
def divide(file):
    return str(1 / int(file.text))


def run(runner, *contents, **options):
    for content in contents:
        runner.enqueue(content)
    runner.run(**options)
    return runner


def test_expressions_see_the_fake_clock_only_where_it_is_given():
    clock, properties = Clock(NEW_YEAR), {"day": "${now():format('yyyy-MM-dd', 'UTC')}"}
    with Runner("UpdateAttribute", properties, clock=clock) as runner:
        run(runner, "")
        clock.advance(timedelta(days=31))
        run(runner, "")
    assert [file.attributes["day"] for file in runner["success"]] == ["2030-01-01", "2030-02-01"]
    assert abs(int(hr.evaluate("${now():toNumber()}", {})) / 1000 - datetime.now().timestamp()) < 60


def test_time_does_not_go_back():
    with pytest.raises(ValueError, match="back"):
        Clock().advance(-1)


def test_a_bin_waits_for_its_age_or_for_the_end_of_the_input():
    clock = Clock()
    with Runner("MergeContent", {"Minimum Number of Entries": 9, "Max Bin Age": "1 min"}, clock=clock) as runner:
        run(runner, "a", "b")
        clock.advance(59)
        assert run(runner)["merged"] == []
        clock.advance(1)
        run(runner)
        run(runner, "c", "d", end_input=True)
    assert [file.text for file in runner["merged"]] == ["ab", "cd"]


def test_penalties_are_seen():
    with Runner("RetryFlowFile", {"Maximum Retries": 1}) as runner:
        run(runner, "again", hr.FlowFile("spent", {"flowfile.retries": "1"}))
    assert [file.text for file in runner.penalized] == ["again"]


def test_the_two_scopes_of_state_are_apart():
    with Runner("UpdateAttribute") as runner:
        runner.set_state({"a": "1"}, "cluster")
        with pytest.raises(ValueError, match="scope"):
            runner.state("global")
    assert (runner.state(), runner.state("cluster")) == ({}, {"a": "1"})


def test_counters_and_logs_outlast_the_runner():
    with Runner("UpdateCounter", {"Counter Name": "seen", "Delta": 2}) as counting, Runner(divide) as dividing:
        run(counting, "", "")
        run(dividing, "0")
    assert counting.counters == {"seen": 4}
    [entry] = dividing.logs
    assert entry[:2] == ("ERROR", "divide")
    assert (entry.flowfile, type(entry.exception)) == (dividing["failure"][0].attributes["uuid"], ZeroDivisionError)


def test_provenance_of_a_split_and_of_a_delivery(tmp_path):
    with Runner("SplitText", {"Line Split Count": 1}, clock=Clock(NEW_YEAR)) as runner:
        run(runner, "a\nb")
    parent = runner["original"][0].attributes["uuid"]
    forks = [(event.flowfile.text, event.parents, event.time) for event in runner.provenance if event.type == "FORK"]
    assert forks == [("a", (parent,), NEW_YEAR), ("b", (parent,), NEW_YEAR)]

    with Runner("PutFile", {"Directory": tmp_path}) as runner:
        run(runner, hr.FlowFile("x", {"filename": "a.txt"}))
    send, route = runner.provenance
    assert (send.type, route.type, route.relationship) == ("SEND", "ROUTE", "success")
    assert send.uri.endswith(str(tmp_path / "a.txt"))


def test_provenance_tells_changed_content_of_the_same_size():
    with Runner(divide) as runner:
        run(runner, "001")
    assert [event.type for event in runner.provenance if event.flowfile.text == "1.0"] == ["CONTENT_MODIFIED", "ROUTE"]


def test_an_exception_is_raised_once_and_as_itself():
    with Runner(divide, raise_errors=True) as runner:
        with pytest.raises(ZeroDivisionError) as caught:
            run(runner, "0", "2")
        assert caught.traceback[-1].name == "divide"
        assert [file.text for file in run(runner)["success"]] == ["0.5"]


def test_a_workers_exception_is_raised_with_its_traceback(tmp_path):
    (tmp_path / "divide.py").write_text(DIVIDE)
    with (
        Runner("divide", extensions=tmp_path, raise_errors=True) as runner,
        pytest.raises(hr.FlowFailed, match=r'(?s)ZeroDivisionError.*divide.py", line 4'),
    ):
        run(runner, "0")
    assert "rolled back" not in runner.explain()


def test_a_logged_exception_does_not_keep_its_runner_alive(monkeypatch):
    # The plugin keeps the exception for its report until the test ends, and on Python 3.10 that keeps the callers too.
    monkeypatch.delitem(sys.modules, "pytest_headrace", raising=False)
    reference = weakref.ref(run(Runner(divide), "0"))
    gc.collect()
    assert reference() is None


def test_a_rollback_is_explained():
    with Runner("UpdateCounter", {"Counter Name": "n", "Delta": "${n}"}) as runner, pytest.raises(hr.FlowFailed):
        run(runner, hr.FlowFile("x", {"n": "many"}))
    _, cause, *rest = runner.explain().splitlines()
    assert cause.startswith("  rolled back: ") and "Delta" in cause
    assert rest[-3:] == ["  FlowFile 1: 'x'", "    with n='many'", "    still queued"]


def test_among_many_flowfiles_the_one_in_trouble_is_shown():
    with Runner(divide) as runner:
        text = run(runner, *["1"] * 100, "0").explain()
    assert "FlowFile 101: '0'" in text
    assert "and 81 more FlowFiles" in text


def test_a_file_that_is_gone_is_still_explained(tmp_path):
    (tmp_path / "a.txt").write_text("abc")
    with Runner("UpdateAttribute") as runner:
        run(runner, tmp_path / "a.txt")
    (tmp_path / "a.txt").unlink()
    assert "FlowFile 1 a.txt: " in runner.explain()


def test_services_may_be_listed_in_any_order_and_a_cycle_is_refused():
    def lookup(id, other):
        return hr.Service("ReaderLookup", {"Service to Use": "it", "it": other}, id=id)

    properties = {"Record Reader": "outer", "Record Writer": hr.Service("JsonRecordSetWriter")}
    with Runner(
        "ConvertRecord", properties, services=[lookup("outer", "csv"), hr.Service("CSVReader", id="csv")]
    ) as it:
        assert run(it, "a\n1\n")["success"][0].json() == [{"a": 1}]
    with Runner("ConvertRecord", properties, services=[lookup("outer", "inner"), lookup("inner", "outer")]) as runner:
        assert ["cycle" in problem.cause for problem in runner.validate()] == [True]
    with Runner("ConvertRecord", properties) as runner:
        assert [(it.kind, it.cause) for it in runner.validate()] == [("invalid", 'no service has the id "outer"')]

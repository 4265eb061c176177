"""What the recorded cases cannot show: time, state, loops, rollbacks and the cache server."""

from datetime import datetime, timedelta, timezone

import pytest

import headrace as hr


def cache(server=None, host="localhost"):
    """A client, and the server beside it."""
    return hr.Service("MapCacheClientService", {"Server Hostname": host}), hr.Service("MapCacheServer", server)


def cached_flow(**server):
    flow = hr.Flow("cached")
    client = hr.Service("MapCacheClientService", {"Server Hostname": "localhost"})
    flow.add_service(hr.Service("MapCacheServer", server))
    return flow, client


def texts(files):
    return [file.text for file in files]


def milliseconds(clock):
    return (clock.now - datetime.fromtimestamp(0, timezone.utc)) // timedelta(milliseconds=1)


@pytest.fixture
def detector(headrace_runner):
    def make(server=None, **properties):
        client, server = cache(server)
        return headrace_runner(
            "DetectDuplicate", {"Distributed Cache Service": client, **properties}, services=[server]
        )

    return make


def duplicates(runner, keys):
    before = len(runner.outputs.get("duplicate", []))
    for key in keys:
        runner.enqueue(key, {"hash.value": key})
    runner.run()
    return "".join(texts(runner["duplicate"][before:]))


@pytest.mark.parametrize(
    ("strategy", "seen", "kept"),
    [
        ("Least Frequently Used", "aaabbc", "a"),
        ("Least Frequently Used", "abbbac", "b"),
        ("Least Recently Used", "abbbac", "a"),
        ("First In, First Out", "abaac", "b"),
    ],
)
def test_eviction(detector, strategy, seen, kept):
    runner = detector({"Maximum Cache Entries": 2, "Eviction Strategy": strategy})
    duplicates(runner, seen)
    assert duplicates(runner, kept + "c") == kept + "c"
    assert duplicates(runner, {"a", "b"} - {kept}) == ""


def test_a_key_ages_off(detector, headrace_clock):
    runner = detector(**{"Age Off Duration": "1 min"})
    assert duplicates(runner, "a") == ""
    headrace_clock.advance(59)
    assert duplicates(runner, "a") == "a"
    headrace_clock.advance(1)
    assert duplicates(runner, "aa") == "a"


def test_entries_outlast_a_stop_and_belong_to_one_flow(detector):
    first, second = detector(), detector()
    assert (duplicates(first, "a"), duplicates(second, "a")) == ("", "")
    first.stop()
    assert duplicates(first, "ab") == "a"


def test_a_persistence_directory_outlasts_the_server_and_a_torn_write(detector, tmp_path):
    server = {"Persistence Directory": str(tmp_path), "Maximum Cache Entries": 2}
    with detector(server) as first:
        duplicates(first, [*map(str, range(1500)), "a", "b"])
        with pytest.raises(hr.FlowFailed, match="another cache uses"):
            detector(server).run()
    journal = tmp_path / "entries.jsonl"
    assert len(journal.read_bytes().splitlines()) < 1100
    journal.write_bytes(journal.read_bytes() + b'["c","9')
    with detector(server) as second:
        assert duplicates(second, "abc") == "ab"
    assert duplicates(detector(server), "bca") == "bc"


def test_a_client_needs_a_server_in_this_process(headrace_runner):
    runner = headrace_runner("DetectDuplicate", {"Distributed Cache Service": cache()[0]})
    duplicates(runner, "a")
    assert texts(runner["failure"]) == ["a"]
    assert "no MapCacheServer with port 4557" in runner.logs[0].message
    remote = headrace_runner("DetectDuplicate", {"Distributed Cache Service": cache(host="cache.invalid")[0]})
    assert [problem.kind for problem in remote.validate()] == ["unsupported"]


def test_a_rolled_back_flowfile_is_not_its_own_duplicate():
    flow, client = cached_flow()
    detect = flow.add("DetectDuplicate", {"Distributed Cache Service": client}, terminate=["duplicate", "failure"])
    route = flow.add("RouteOnAttribute", {"bad": "${bad:notNull()}"})
    flow.input("in") >> detect
    detect["non-duplicate"] >> route
    route["bad"] >> flow.output("bad", failure=True)
    route["unmatched"] >> flow.output("out")
    with pytest.raises(hr.FlowFailed):
        flow.run([hr.FlowFile("a", {"hash.value": "a", "bad": "yes"})])
    again = [hr.FlowFile("a", {"hash.value": "a"})]
    assert (texts(flow.run(again)["out"]), texts(flow.run(again)["out"])) == (["a"], [])


def waiting_flow(mode):
    flow, client = cached_flow()
    shared = {"Distributed Cache Service": client, "Release Signal Identifier": "${fragment.identifier}"}
    split = flow.add("SplitText", {"Line Split Count": 1}, terminate=["failure"])
    wait = flow.add(
        "Wait", {**shared, "Target Signal Count": "${fragment.count}", "Wait Mode": mode}, terminate=["failure"]
    )
    flow.input("in") >> split
    split["original"] >> wait
    wait["wait"] >> wait
    wait["success"] >> flow.output("done")
    wait["expired"] >> flow.output("expired")
    slow = flow.add(
        "ControlRate", {"Rate Control Criteria": "flowfile count", "Maximum Rate": 1}, terminate=["failure"]
    )
    split["splits"] >> slow >> flow.add("Notify", shared, terminate=["success", "failure"])
    return flow


@pytest.mark.parametrize("mode", ["wait", "keep"])
def test_an_original_waits_for_its_splits_or_expires(headrace_flow, mode):
    flow = headrace_flow(waiting_flow(mode))
    flow.enqueue("a\nb\nc")
    flow.enqueue("x\n" * 12)
    flow.run()
    assert [file.attributes["wait.counter.total"] for file in flow["done"]] == ["3"]
    assert texts(flow["expired"]) == ["x\n" * 12]


def test_a_rate_holds_over_many_periods(headrace_flow):
    built = hr.Flow("paced")
    limit = {"Rate Control Criteria": "flowfile count", "Maximum Rate": 2, "Time Duration": "10 sec"}
    built.input("in") >> built.add("ControlRate", limit, terminate=["failure"]) >> built.output("out")
    flow = headrace_flow(built)
    for letter in "abcdefg":
        flow.enqueue(letter)
    flow.run()
    assert ("".join(texts(flow["out"])), flow.clock.elapsed) == ("abcdefg", timedelta(seconds=30))


def test_order_is_restored_round_a_loop_and_a_gap_is_overtaken(headrace_flow):
    built = hr.Flow("ordered")
    settings = {"Group Identifier": "g", "Order Attribute": "n", "Batch Count": 2, "Wait Timeout": "1 min"}
    order = built.add("EnforceOrder", settings, name="order", terminate=["failure", "skipped"])
    built.input("in") >> order
    order["wait"] >> order
    order["success", "overtook"] >> built.output("out")
    flow = headrace_flow(built)
    for number in "742301":
        flow.enqueue(number, {"n": number})
    flow.run()
    assert "".join(texts(flow["out"])) == "012347"
    assert flow["out"][-1].attributes["EnforceOrder.result"] == "overtook"
    assert (set(flow.state("order")), flow.state("order")["g.target"]) == ({"g.target", "g.updatedAt"}, "8")


def test_an_order_goes_on_from_nifis_state_and_forgets_idle_groups(headrace_runner, headrace_clock):
    runner = headrace_runner("EnforceOrder", {"Group Identifier": "a", "Order Attribute": "n"})
    now = str(milliseconds(headrace_clock))
    runner.set_state({"a.target": "5", "a.updatedAt": now, "b.target": "1", "b.max": "3", "b.updatedAt": "1"})
    runner.enqueue("five", {"n": "5"})
    runner.run()
    assert (texts(runner["success"]), runner.state()) == (["five"], {"a.target": "6", "a.updatedAt": now})


def test_a_silence_is_reported_and_remembered_over_a_restart(headrace_runner, headrace_clock):
    runner = headrace_runner("MonitorActivity", {"Reset State on Restart": False, "Copy Attributes": True})
    began = str(milliseconds(headrace_clock))
    runner.run()
    headrace_clock.advance(timedelta(minutes=6))
    runner.run(2)
    assert runner.state() == {"LocalFlowActivityInfo.lastSuccessfulTransfer": began}
    runner.stop()
    headrace_clock.advance(timedelta(minutes=1))
    runner.enqueue("back", {"colour": "red"})
    runner.run()
    [inactive], [restored] = runner["inactive"], runner["activity.restored"]
    assert inactive.text.endswith("flow has been inactive for 6 minutes")
    assert restored.text.endswith("after being inactive for 7 minutes")
    assert (restored.attributes["colour"], restored.attributes["inactivityStartMillis"]) == ("red", began)
    assert runner.state() == {}


def test_a_flow_that_never_gives_anything_is_inactive(headrace_flow):
    built = hr.Flow("silent")
    monitor = built.add(
        "MonitorActivity", {"Continually Send Messages": True}, terminate=["success", "activity.restored"]
    )
    built.add("GenerateFlowFile", name="source", every="1 min") >> monitor
    monitor["inactive"] >> built.output("alerts")
    flow = headrace_flow(built)
    flow.replace("source")
    flow.run(timedelta(minutes=11))
    assert [file.attributes["inactivityDurationMillis"] for file in flow["alerts"]] == ["300000", "600000"]


@pytest.mark.parametrize(("text", "relationship"), [("\ufeff1\r\n2", "valid"), ("x\ny\n", "invalid")])
def test_csv_lines_that_all_agree_are_counted_exactly(headrace_runner, text, relationship):
    settings = {"Schema": "ParseInt()", "Header": False, "Validation Strategy": "Line by line validation"}
    runner = headrace_runner("ValidateCsv", settings)
    runner.enqueue(text)
    runner.run()
    [file] = runner[relationship]
    assert (file.attributes[f"count.{relationship}.lines"], file.attributes["count.total.lines"]) == ("2", "2")


def test_records_with_nulls_or_separators_are_told_apart(headrace_runner):
    services = {"Record Reader": hr.Service("CSVReader"), "Record Writer": hr.Service("CSVRecordSetWriter")}
    runner = headrace_runner("DeduplicateRecord", services)
    runner.enqueue("a,b\nx~y,z\nx,y~z\nx,\n,x\nx,\n")
    runner.run()
    assert texts(runner["duplicate"]) == ["a,b\nx,\n"]

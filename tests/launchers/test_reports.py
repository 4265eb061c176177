"""Counters, and the flows that take logs, metrics and provenance."""

import json
import os
from pathlib import Path

from definitions import chain, download, processor
from launching import guarded, once, outputs, put_file, refusal, saved, sourced
from serving import eventually

COUNT = processor("count", {"Counter Name": "seen", "Delta": "2"}, "UpdateCounter", instanceIdentifier="on-canvas")
SAY = processor("say", {"log-message": "got ${filename}", "log-level": "warn"}, "LogMessage")
FILES = {"flowFiles": [{"filename": "a", "nifi_content": "1\n2"}, {"filename": "b", "nifi_content": "3"}]}
# It logs, counts and sends, so it would feed itself if it could.
COLLECTOR = download(guarded(SAY | {"name": "collector"}, COUNT, put_file("reports/${report.type}")))


def reports(kind):
    files = Path("reports", kind).glob("[!.]*")
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def collecting():
    return {f"{kind}Flow": saved(COLLECTOR, "collector.json") for kind in ("logs", "metrics", "provenance")}


def test_counters_are_reported_after_a_commit_and_not_after_a_rollback():
    configuration = saved(download(chain(COUNT))) | FILES
    assert 'counter "seen" is 4' in once(configuration).stderr
    assert "seen" not in refusal(once(configuration | {"failurePortIds": ["out"]}))


def test_each_kind_of_report_goes_to_its_flow_and_none_feeds_back(registry):
    registry.add("collector", COLLECTOR)
    reporters = dict.fromkeys(["logsFlow", "metricsFlow", "provenanceFlow"], "collector")
    assert len(outputs(once(registry.add("f", download(chain(SAY, COUNT))) | FILES | reporters))) == 2

    logs = sorted((line["level"], line["componentName"], line["message"]) for line in reports("logs"))
    assert logs == [("WARN", "say", "got a"), ("WARN", "say", "got b")]
    assert [(event["eventType"], event["componentName"]) for event in reports("provenance")] == [("CREATE", "in")] * 2
    [metrics] = reports("metrics")
    assert (metrics["counters"], metrics["rollbacks"]) == ({"seen": 4}, 0)
    [counting] = [it for it in metrics["components"] if it["componentId"] == "count"]
    assert (counting["componentInstanceId"], counting["flowFilesIn"], counting["flowFilesOut"]) == ("on-canvas", 2, 2)


def test_provenance_tells_each_flowfiles_story():
    Path("inbox").mkdir()
    Path("inbox/a").write_text("1\n2")
    ends = {"autoTerminatedRelationships": ["failure", "original"]}
    group = guarded(
        processor("get", {"Input Directory": "inbox"}, "GetFile"),
        processor("split", {"Line Split Count": "1"}, "SplitText", **ends),
        processor("name", {"filename": "${uuid}"}),
        processor("replace", {"Replacement Value": "x"}, "ReplaceText", **ends),
        put_file("outbox"),
    )
    group["connections"][2]["selectedRelationships"] = ["splits"]
    parts = [output["attributes"]["uuid"] for output in outputs(once(saved(download(sourced(group))) | collecting()))]

    events = reports("provenance")
    [fork] = [event for event in events if event["eventType"] == "FORK"]
    assert fork["childIds"] == parts
    stories = [{it["eventType"] for it in events if it["entityId"] == uuid} for uuid in [*fork["parentIds"], *parts]]
    assert stories[0] >= {"RECEIVE", "FORK", "DROP"}
    assert stories[1] == stories[2] == {"ATTRIBUTES_MODIFIED", "CONTENT_MODIFIED", "SEND"}


def test_a_rollback_leaves_only_the_forced_events():
    configuration = saved(download(guarded(COUNT, put_file("outbox")))) | FILES | {"failurePortIds": ["out"]}
    assert once(configuration | collecting()).returncode == 1
    sent = [(event["eventType"], event["transitUri"].rsplit("/", 1)[1]) for event in reports("provenance")]
    assert sorted(sent) == sorted(("SEND", name) for name in os.listdir("outbox")) != []
    assert [(metrics["counters"], metrics["rollbacks"]) for metrics in reports("metrics")] == [({}, 1)]
    assert ["failure port" in line["message"] for line in reports("logs")] == [True]


def test_retries_leave_no_duplicates_and_metrics_come_periodically(start):
    flow = download(guarded(COUNT, put_file("outbox", **{"Create Missing Directories": "false"})))
    configuration = saved(flow) | FILES | collecting() | {"failurePortIds": ["failed"], "metricsPeriod": "50 millis"}
    run = start("RunFromRegistry", "Continuous", "--json", json.dumps(configuration))
    eventually(lambda: any(metrics["rollbacks"] >= 2 for metrics in reports("metrics")))
    os.mkdir("outbox")
    eventually(lambda: "nothing more to do" in run.log())
    run.terminate()
    assert run.wait(30) == 0
    assert sorted(event["eventType"] for event in reports("provenance")) == ["CREATE", "CREATE", "SEND", "SEND"]
    assert {metrics["counters"].get("seen") for metrics in reports("metrics")} == {None, 4}


def test_a_reporting_flow_that_fails_does_not_fail_its_subject():
    broken = saved(download(chain()), "broken.json") | {"failurePortIds": ["out"]}
    done = once(saved(download(chain(SAY))) | FILES | {"logsFlow": broken})
    assert len(outputs(done)) == 2
    assert "logsFlow did not take 2 reports" in done.stderr


def test_a_reporting_flow_that_cannot_be_had_is_named():
    assert "metricsFlow: cannot read absent" in refusal(
        once(saved(download(chain())) | {"metricsFlow": {"flowPath": "absent"}})
    )

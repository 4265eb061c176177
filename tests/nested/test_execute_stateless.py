import json
import logging
import socket
import time
from pathlib import Path

import pytest
from definitions import chain, connection, context, download, port, processor
from launching import marking, python_processor, sourced
from mocks import STORES, Mock, Registry, tls
from nesting import count, generate, inbox, judged, left_in_inbox, merging, tally
from serving import drain, eventually, load, texts

import headrace as hr
from headrace.testing import Runner

WAYS = ["original", "output", "failure", "timeout"]
TRUST = {"Truststore Filename": str(STORES / "trust.p12"), "Truststore Type": "PKCS12"}
TRUST |= {"Truststore Password": "apachenifi"}


def kept(group, *contexts):
    Path("inner.json").write_text(json.dumps(download(group, *contexts)))
    return {"Dataflow File": "inner.json"}


def outer(properties, *after):
    """A flow from ExecuteStateless's `output`, through more processors, to `out` or `failed`."""
    group = judged(processor("execute", properties, "ExecuteStateless", yieldDuration="1 millis"), *after)
    group["connections"][1]["selectedRelationships"] = ["output"]
    group["processors"][0]["autoTerminatedRelationships"] = ["original", "failure", "timeout"]
    return group


def run(properties, *inputs, **options):
    with Runner("ExecuteStateless", properties, **options) as runner:
        for attributes in inputs:
            runner.enqueue("text", attributes)
        runner.run()
        return runner


def ways(runner):
    return {way: len(runner[way]) for way in WAYS if runner[way]}


def marks(properties, **options):
    return [file.attributes["mark"] for file in run(properties, {}, **options)["output"]]


def in_registry(registry, **more):
    place = {"Registry URL": registry.url, "Registry Bucket": "flows", "Flow Name": "Orders"}
    return {"Dataflow Specification Strategy": "Use NiFi Registry", **place, **more}


def stocked(registry):
    registry.add("f", marking("1"), marking("2"))
    registry.names["f"] = "Orders"
    return registry


class Site(Mock):
    def answer(self, *_):
        return 200, marking("site")


@pytest.mark.parametrize("strategy", ["Use Local File", "Use Local File or URL"])
def test_outputs_name_their_port_and_the_original_is_unchanged(strategy):
    replace = processor("replace", {"Replacement Value": "new"}, "ReplaceText", autoTerminatedRelationships=["failure"])
    properties = kept(chain(replace, processor("mark", {"mark": "${a}!"})))
    runner = run(properties | {"Dataflow Specification Strategy": strategy}, {"a": "1"})
    [output], [original] = runner["output"], runner["original"]
    assert (output.text, output.attributes["mark"], output.attributes["output.port.name"]) == ("new", "1!", "out")
    assert (original.text, "mark" in original.attributes) == ("text", False)
    assert output.attributes["uuid"] != original.attributes["uuid"]


def test_the_input_port_is_chosen_by_the_flowfile():
    group = chain(processor("mark", {"mark": "yes"}))
    group["inputPorts"].append(port("side"))
    group["connections"].append(connection("side", "out"))
    runner = run(kept(group) | {"Input Port": "${to}"}, {"to": "in"}, {"to": "side"}, {"to": "none"}, {})
    assert [file.attributes.get("mark") for file in runner["output"]] == ["yes", None]
    assert [file.attributes.get("to") for file in runner["failure"]] == ["none", None]


def test_a_failure_port_emits_nothing_and_leaves_state_and_counters():
    properties = kept(judged(count(), tally()))
    runner = run(properties | {"Failure Ports": " failed, "}, {}, {"bad": "yes"}, {})
    assert [file.attributes["count"] for file in runner["output"]] == ["1", "2"]
    [failed] = runner["failure"]
    assert (failed.attributes["failure.port.name"], "count" in failed.attributes) == ("failed", False)
    assert runner.counters == {"seen": 2, "Successful Invocations": 2, "Failed Invocations": 1}

    [unlisted] = run(properties, {"bad": "yes"})["output"]
    assert unlisted.attributes["output.port.name"] == "failed"


def test_a_failure_withholds_what_had_reached_an_output_port():
    group = judged()
    group["connections"].append(connection("in", "out"))
    assert ways(run(kept(group) | {"Failure Ports": "failed"}, {"bad": "yes"})) == {"failure": 1}


def test_a_rollback_inside_is_a_failure_without_a_port():
    [failed] = run(kept(chain(processor("divide", {"x": "${literal(1):divide(${n})}"}))), {"n": "0"})["failure"]
    assert "failure.port.name" not in failed.attributes


def test_a_timeout_kills_a_python_processor_and_leaves_state_and_counters():
    body = 'open("pid", "w").write(str(os.getpid())) if file.getAttribute("nap") else 0'
    slow = python_processor("Slow", f'{body}; time.sleep(int(file.getAttribute("nap") or 0)); return Result("success")')
    properties = kept(chain(count(), tally(), slow)) | {"Dataflow Timeout": "${limit}", "NAR Directory": "extensions"}
    with Runner("ExecuteStateless", properties) as runner:
        for attributes in [{"limit": "1 min"}, {"limit": "1 sec", "nap": "600"}, {"limit": "1 min"}, {"limit": "?"}]:
            runner.enqueue("text", attributes)
        runner.run()
        assert ways(runner) == {"original": 2, "output": 2, "timeout": 1, "failure": 1}
        assert [file.attributes["count"] for file in runner["output"]] == ["1", "2"]
        assert runner.counters["seen"] == 2
        assert not Path("/proc", Path("pid").read_text()).exists()


@pytest.mark.parametrize(
    ("storage", "way"), [("Store Content on Heap", "failure"), ("Store Content on Disk", "output")]
)
def test_the_size_of_an_input_is_limited_only_on_the_heap(storage, way):
    properties = kept(chain()) | {"Content Storage Strategy": storage}
    assert len(run(properties | {"Max Input FlowFile Size": "3 B"}, {})[way]) == 1
    assert len(run(properties | {"Max Input FlowFile Size": "4 B"}, {})["output"]) == 1


@pytest.mark.parametrize(
    ("limit", "pieces"), [({}, 5), ({"Max Ingest FlowFiles": "3"}, 3), ({"Max Ingest Data Size": "4 B"}, 2)]
)
def test_ingest_limits_stop_the_sources_that_feed_a_merge(limit, pieces):
    assert texts(run(kept(merging(5, generate("ab"))) | limit)["output"]) == ["ab" * pieces]


def test_dynamic_properties_are_parameters_and_stay_out_of_the_log(caplog):
    say = processor("say", {"log-level": "warn", "log-message": "it is #{Word}"}, "LogMessage")
    group = chain(processor("mark", {"mark": "#{Word}"}), say, parameterContextName="main")
    assert marks(kept(group, context("main", {"Word": "its own"})) | {"Word": "hunter2"}) == ["hunter2"]
    assert "it is ********" in caplog.text
    assert "hunter2" not in caplog.text


def test_additional_nar_directories_supply_python_types():
    properties = kept(chain(python_processor("Mark", 'return Result("success", attributes={"mark": "python"})')))
    Path("empty").mkdir()
    assert marks(properties | {"additional-nar-directories": "empty, extensions"}) == ["python"]
    assert marks(properties, extensions=["extensions"]) == ["python"]
    with pytest.raises(hr.FlowFailed, match='no built-in or Python processor type "Mark"'):
        marks(properties)


@pytest.mark.parametrize("key", ["Dataflow File", "NAR Directory", "additional-nar-directories"])
def test_a_missing_path_is_a_problem_of_the_environment(key):
    with Runner("ExecuteStateless", kept(chain()) | {key: "nowhere"}) as runner:
        assert [(problem.kind, "nowhere" in problem.message) for problem in runner.validate()] == [
            ("environment", True)
        ]


def test_a_flow_that_runs_itself_ends_at_a_limit(caplog):
    runner = run(kept(outer({"Dataflow File": "inner.json"})), {})
    assert runner["output"] == []
    assert "deeper than the limit" in caplog.text


def test_a_kerberos_file_is_said_to_have_no_meaning(caplog):
    run(kept(chain()) | {"Krb5 Conf File": "krb5.conf"}, {})
    assert "Krb5 Conf File has no meaning outside a JVM" in caplog.text


@pytest.mark.parametrize(("interval", "logged"), [(None, False), ("1 hour", False), ("1 nanos", True)])
def test_status_is_logged_at_its_interval(interval, logged, caplog):
    caplog.set_level(logging.INFO, "headrace")
    run(kept(chain(processor("mark"))) | ({"Status Task Interval": interval} if interval else {}), {}, {})
    assert ('status of UpdateAttribute "mark": 2 in, 2 out' in caplog.text) == logged


def test_a_registry_is_asked_by_names_for_a_version_or_the_latest():
    with stocked(Registry()) as registry:
        assert marks(in_registry(registry)) == ["2"]
        assert marks(in_registry(registry, **{"Flow Version": "1"})) == ["1"]
        for key, kind in [("Registry Bucket", "bucket"), ("Flow Name", "flow")]:
            with pytest.raises(hr.FlowFailed, match=f'has no {kind} named "other"'):
                marks(in_registry(registry, **{key: "other"}))


def test_the_work_directory_has_a_copy_for_when_the_registry_is_down():
    with stocked(Registry()) as registry:
        assert marks(in_registry(registry, **{"Work Directory": "first"})) == ["2"]
        registry.is_down = True
        assert marks(in_registry(registry, **{"Work Directory": "first"})) == ["2"]
        with pytest.raises(hr.FlowFailed, match="503"):
            marks(in_registry(registry, **{"Work Directory": "second"}))


def test_a_silent_registry_is_given_up_after_the_communications_timeout():
    with socket.create_server(("127.0.0.1", 0)) as silent, Registry() as registry:
        url, began = f"http://127.0.0.1:{silent.getsockname()[1]}", time.monotonic()
        with pytest.raises(hr.FlowFailed, match="cannot be reached"):
            marks(in_registry(registry, **{"Registry URL": url, "Communications Timeout": "100 millis"}))
        assert time.monotonic() - began < 15


@pytest.mark.parametrize("key", ["Registry SSL Context Service", "Stateless SSL Context Service"])
def test_each_ssl_service_gives_the_trust_for_its_server(key):
    services = [hr.Service("StandardSSLContextService", TRUST, id="tls")]
    with stocked(Registry(tls())) as registry, Site(tls()) as site:
        properties, mark = (in_registry(registry), "2") if "Registry" in key else ({"Dataflow File": site.url}, "site")
        with pytest.raises(hr.FlowFailed, match="certificate"):
            marks(properties)
        assert marks(properties | {key: "tls"}, services=services) == [mark]


def test_the_inner_sources_state_and_counters_commit_with_the_outer_run():
    properties = kept(sourced(chain(inbox("a", "b"), count(), tally())))
    spoil = processor("spoil", {"bad": "${filename:equals('poison'):ifElse('yes', '')}"})
    with load(sourced(outer(properties, spoil)), failure_ports=["failed"]) as flow:
        inbox("poison")
        with pytest.raises(hr.FlowFailed):
            flow.run()
        assert left_in_inbox() == ["a", "b", "poison"]

        Path("inbox/poison").unlink()
        result = flow.run()
        assert [file.attributes["count"] for file in result["out"]] == ["1", "2"]
        assert (result.counters["seen"], left_in_inbox()) == (2, [])
        inbox("c")
        assert [file.attributes["count"] for file in flow.run()["out"]] == ["3"]


def test_the_durable_engine_stores_the_inner_state_and_acknowledges_the_source(tmp_path):
    flow = load(sourced(outer(kept(sourced(chain(inbox("a"), count()))))))
    with hr.Engine("data") as engine:
        group = engine.upload(flow)
        group.start()
        assert drain(group, 1, "out")[0].attributes["count"] == "1"
        eventually(lambda: left_in_inbox() == [])
    inbox("b")
    with hr.Engine("data") as engine:
        assert drain(engine.groups[0], 1, "out")[0].attributes["count"] == "2"

"""The stateless runner's promises: order, transactions, loops, merges, and stopping."""

import itertools
import os
import queue
import random
import signal
import subprocess
import sys
import threading

import pytest
from serving import numbers, texts

import headrace as hr

TERMINATED = ["failure", "original"]


def chain(*steps):
    """A flow from `in` to `out` through (type, properties, terminated relationships)."""
    flow = hr.Flow("chain")
    last = flow.input("in")
    for kind, properties, terminate in steps:
        last = last >> flow.add(kind, properties, terminate=terminate)
    last >> flow.output("out")
    return flow


def merge(**properties):
    settings = {"Delimiter Strategy": "Text", "Demarcator File": ","}
    return "MergeContent", settings | {key.replace("_", " "): value for key, value in properties.items()}, TERMINATED


def split(lines):
    return "SplitText", {"Line Split Count": lines}, TERMINATED


def reject(flow, last, word):
    """Ends the flow at `out`, or at a failure port for content that holds the word."""
    route = flow.add("RouteOnContent", {"Match Requirement": "content must contain match", "bad": word})
    last >> route
    route["bad"] >> flow.output("rejected", failure=True)
    route["unmatched"] >> flow.output("out")
    return flow


@pytest.fixture
def inbox(tmp_path):
    folder = tmp_path / "inbox"
    folder.mkdir()
    return folder


def from_folder(inbox):
    flow = hr.Flow("folder")
    return flow, flow.add("GetFile", {"Input Directory": inbox, "Batch Size": 2})


def test_inputs_of_every_kind(tmp_path):
    (tmp_path / "c.txt").write_text("c")
    outputs = chain().run(["a", b"b", tmp_path / "c.txt", hr.FlowFile("d", {"filename": "d.txt"})])["out"]
    assert texts(outputs) == ["a", "b", "c", "d"]
    assert [file.attributes["filename"] for file in outputs[2:]] == ["c.txt", "d.txt"]
    assert len({file.attributes["uuid"] for file in outputs}) == 4


def test_order_holds_through_parallel_and_serial_steps():
    counting = {"Store State": "Store state locally", "Stateful Variables Initial Value": "0"}
    counting["n"] = "${getStateValue('n'):plus(1)}"
    flow = chain(split(1), ("UpdateAttribute", counting, ["set state fail"]), ("ReplaceText", {}, ["failure"]))
    lines = numbers(6000)
    outputs = flow.run(["\n".join(lines[start : start + 600]) for start in range(0, 6000, 600)])["out"]
    assert texts(outputs) == lines
    assert [file.attributes["n"] for file in outputs] == numbers(6001)[1:]


def test_each_branch_gets_its_own_copy():
    flow = hr.Flow("branches")
    flow.input("in") >> flow.add("UpdateAttribute", {"side": "left"}) >> flow.output("out")
    flow.input("in") >> flow.output("out")
    outputs = flow.run(["x"])["out"]
    assert sorted(file.attributes.get("side", "") for file in outputs) == ["", "left"]
    assert outputs[0].attributes["uuid"] != outputs[1].attributes["uuid"]


def test_several_input_ports_are_fed_by_name():
    flow = hr.Flow("two")
    flow.input("a") >> flow.output("out")
    flow.input("b") >> flow.output("out")
    assert texts(flow.run({"a": ["1"], "b": "2"})["out"]) == ["1", "2"]
    with pytest.raises(hr.InvalidFlow, match="several input ports"):
        flow.run(["x"])


def test_a_source_is_acknowledged_only_when_the_whole_run_succeeds(inbox):
    for name in "abcde":
        (inbox / name).write_text("bad" if name == "e" else name)
    flow = reject(*from_folder(inbox), "bad")
    with pytest.raises(hr.FlowFailed) as failed:
        flow.run()
    assert (failed.value.port, failed.value.flowfile.text) == ("rejected", "bad")
    assert len(list(inbox.iterdir())) == 5

    (inbox / "e").write_text("e")
    assert sorted(texts(flow.run()["out"])) == list("abcde")
    assert list(inbox.iterdir()) == []


def test_a_streams_source_is_acknowledged_only_after_its_output_is_consumed(inbox):
    (inbox / "a").write_text("a")
    flow, source = from_folder(inbox)
    source >> flow.output("out")
    outputs = flow.stream()
    next(outputs)
    outputs.close()
    assert (inbox / "a").exists()
    assert len(list(flow.stream())) == 1
    assert not (inbox / "a").exists()


def test_state_and_counters_commit_with_the_run():
    flow = hr.Flow("state")
    counting = {"Store State": "Store state locally", "Stateful Variables Initial Value": "0"}
    count = flow.add("UpdateAttribute", counting | {"n": "${getStateValue('n'):plus(1)}"}, terminate=["set state fail"])
    reject(flow, flow.input("in") >> count >> flow.add("UpdateCounter", {"Counter Name": "seen"}), "bad")
    assert flow.run(["a", "b"]).counters == {"seen": 2}
    with pytest.raises(hr.FlowFailed):
        flow.run(["c", "bad"])
    assert flow.run(["d"])["out"][0].attributes["n"] == "3"


def test_a_rollback_names_the_processor_and_the_cause():
    flow = chain(("UpdateAttribute", {"x": "${literal(1):divide(0)}"}, []))
    with pytest.raises(hr.FlowFailed, match="UpdateAttribute") as failed:
        flow.run(["a"])
    assert (failed.value.component, failed.value.port) == ("UpdateAttribute", None)
    assert texts(failed.value.unacknowledged) == ["a"]


@pytest.mark.parametrize("feed", [list, iter])
def test_a_failed_stream_keeps_earlier_commits_and_gives_back_the_rest(feed):
    flow = hr.Flow("stream")
    reject(flow, flow.input("in"), "^700$")
    inputs, seen = feed(numbers(1000)), []
    with pytest.raises(hr.FlowFailed, match="not acknowledged") as failed:
        for _, file in flow.stream(inputs, batch_size=10):
            seen.append(file.text)
    assert 690 < failed.value.acknowledged <= 700
    assert seen == numbers(failed.value.acknowledged)
    again = texts(failed.value.unacknowledged)
    assert "700" in again
    assert seen + again == numbers(len(seen) + len(again))


def test_an_input_that_is_still_held_is_not_acknowledged():
    flow = hr.Flow("held")
    _, properties, terminate = merge(Minimum_Number_of_Entries=3, Maximum_Number_of_Entries=3)
    reject(flow, flow.input("in") >> flow.add("MergeContent", properties, terminate=terminate), "5")
    seen = []
    with pytest.raises(hr.FlowFailed) as failed:
        seen.extend(file.text for _, file in flow.stream(numbers(9), batch_size=1))
    assert (seen, failed.value.acknowledged) == (["0,1,2"], 3)


def test_an_input_that_blocks_delays_no_output():
    inputs = queue.Queue()
    outputs = chain(("UpdateAttribute", {}, [])).stream(iter(inputs.get, None), timeout=60)
    for word in ("one", "two"):
        inputs.put(word)
        assert next(outputs)[1].text == word
    inputs.put(None)
    assert list(outputs) == []


def test_an_endless_input_is_drawn_only_a_little_ahead():
    counter = itertools.count()
    outputs = chain().stream(map(str, counter))
    assert [file.text for _, file in itertools.islice(outputs, 50_000)] == numbers(50_000)
    outputs.close()
    assert next(counter) < 50_000 + 10_000


def test_an_error_of_the_input_comes_after_the_outputs_before_it():
    def inputs():
        yield "a"
        raise OSError("the tape broke")

    outputs = chain().stream(inputs())
    assert next(outputs)[1].text == "a"
    with pytest.raises(OSError, match="tape"):
        next(outputs)


def test_what_nifi_would_see_in_one_queue_ends_in_one_bundle():
    lines = numbers(900)
    assert texts(chain(split(1), merge()).run(["\n".join(lines)])["out"]) == [",".join(lines)]


def test_a_part_filled_bin_leaves_when_the_input_ends():
    flow = chain(merge(Minimum_Number_of_Entries=2, Maximum_Number_of_Entries=2), merge(Minimum_Number_of_Entries=9))
    assert texts(flow.run(numbers(5))["out"]) == ["0,1,2,3,4"]


def test_a_merge_that_needs_more_gets_it_from_the_source():
    flow = hr.Flow("more")
    _, properties, terminate = merge(Minimum_Number_of_Entries=3)
    source = flow.add("GenerateFlowFile", {"Custom Text": "x"})
    source >> flow.add("MergeContent", properties, terminate=terminate) >> flow.output("out")
    assert texts(flow.run()["out"]) == ["x,x,x"]


@pytest.mark.parametrize("seed", range(5))
def test_splitting_and_defragmenting_loses_nothing(seed):
    chance = random.Random(seed)
    inputs = ["\n".join(numbers(chance.randrange(1, 700))) for _ in range(30)]
    flow = chain(split(1), ("UpdateAttribute", {}, []), merge(Merge_Strategy="Defragment"))
    outputs = flow.stream(iter(inputs), batch_size=chance.randrange(1, 9))
    assert [file.text for _, file in outputs] == [text.replace("\n", ",") for text in inputs]


def looping(turns):
    flow = hr.Flow("loop")
    step = flow.add("UpdateAttribute", {"n": "${n:replaceNull(0):plus(1)}"})
    route = flow.add("RouteOnAttribute", {"again": f"${{n:lt({turns})}}"})
    flow.input("in") >> step >> route
    route["again"] >> step
    route["unmatched"] >> flow.output("out")
    return flow


def test_a_loop_runs_until_its_condition_ends_it():
    outputs = looping(300).run(numbers(20))["out"]
    assert [(file.text, file.attributes["n"]) for file in outputs] == [(text, "300") for text in numbers(20)]


def test_a_time_out_ends_an_endless_loop_and_the_flow_runs_again():
    flow = looping(2**62)
    with pytest.raises(hr.FlowFailed, match="time-out"):
        flow.run(["x"], timeout=0.1)
    assert len(flow.run([hr.FlowFile("x", {"n": str(2**62)})])["out"]) == 1


def test_ctrl_c_ends_an_endless_loop():
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        looping(2**62).run(["x"], timeout=60)


def test_a_penalized_flowfile_comes_back():
    flow = hr.Flow("penalty")
    retry = flow.add("RetryFlowFile", {"Maximum Retries": 2}, terminate=["failure"], penalty="5 ms")
    flow.input("in") >> retry
    retry["retry"] >> retry
    retry["retries_exceeded"] >> flow.output("out")
    assert sorted(texts(flow.run(["a", "b"])["out"])) == ["a", "b"]


@pytest.mark.parametrize(("failures", "port"), [(2, "out"), (3, "gave up")])
def test_a_retried_relationship_is_taken_only_after_the_last_try(failures, port):
    seen = []

    @hr.processor(relationships=["success", "busy"])
    def flaky(file: hr.FlowFile):
        seen.append(file.text)
        return hr.Output("changed", relationship="busy" if len(seen) <= failures else "success")

    flow = hr.Flow("retry")
    step = flow.add(flaky, terminate=["failure"], retry=["busy"], retries=2, penalty="1 ms")
    flow.input("in") >> step >> flow.output("out")
    step["busy"] >> flow.output("gave up")
    step["original"] >> flow.output("original")
    result = flow.run(["x"])
    assert seen == ["x"] * 3
    assert {name: texts(files) for name, files in result.items() if files} == {port: ["changed"], "original": ["x"]}
    assert not any(name.startswith("retryCount") for name in result[port][0].attributes)


def test_runs_of_one_flow_may_overlap():
    flow = chain(("UpdateAttribute", {}, []))
    outer = flow.stream(["a", "b"])
    assert [(file.text, flow.run([file])["out"][0].text) for _, file in outer] == [("a", "a"), ("b", "b")]


def test_large_content_stays_out_of_memory(tmp_path):
    data = random.Random(0).randbytes(1 << 20) * 20
    (tmp_path / "big").write_bytes(data)
    [output] = chain(merge()).run([tmp_path / "big", b"end"])["out"]
    with output.open() as content:
        assert content.read(10) == data[:10]
        content.seek(-4, os.SEEK_END)
        assert content.read() == b",end"
    assert output.content == data + b",end"


def test_importing_starts_no_thread_and_a_forked_child_can_run():
    program = """
import os, headrace as hr
flow = hr.Flow("fork")
flow.input("in") >> flow.output("out")
assert not os.path.isdir("/proc/self/task") or len(os.listdir("/proc/self/task")) == 1
flow.run(["warm"])
child = os.fork()
os.write(1, flow.run(["x"])["out"][0].attributes["uuid"].encode() + b" ")
os.waitpid(child, 0) if child else os._exit(0)
"""
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True, timeout=60)
    assert len(set(printed.stdout.split())) == 2


def test_large_content_is_read_whole(tmp_path):
    content = random.Random(1).randbytes((33 << 20) + 1)
    (tmp_path / "large").write_bytes(content)
    assert hr.FlowFile(tmp_path / "large").content == content

"""Python processors in a whole flow: sharing, concurrency, crashes in a batch and time-outs."""

import logging
from itertools import pairwise

import pytest

import headrace as hr
from headrace.testing import FlowRunner


def chain(extensions, *types, tasks=1, **options):
    """A flow from `in` through the types to `out`. What fails leaves by `failed`."""
    processors = [
        {
            "identifier": f"step{number}",
            "name": f"step{number}",
            "type": name,
            "bundle": {"group": "org.apache.nifi", "artifact": "python-extensions", "version": version or "1"},
            "concurrentlySchedulableTaskCount": tasks,
        }
        for number, (name, _, version) in enumerate(each.partition("@") for each in types)
    ]
    steps = [processor["identifier"] for processor in processors]
    links = [(*pair, "success") for pair in pairwise(["in", *steps, "out"])]
    links += [(step, "failed", "failure") for step in steps]
    contents = {
        "name": "chain",
        "processors": processors,
        "inputPorts": [{"identifier": "in", "name": "in"}],
        "outputPorts": [{"identifier": name, "name": name} for name in ("out", "failed")],
        "connections": [
            {"source": {"id": a}, "destination": {"id": b}, "selectedRelationships": [""] if a == "in" else [name]}
            for a, b, name in links
        ],
    }
    flow = hr.Flow.load({"flowContents": contents}, extensions=extensions.path, **options)
    return extensions.closing.enter_context(flow)


def appending(expression):
    """A `transform` that adds a word to the content."""
    return f"""
def transform(self, context, file):
    text = file.getContentsAsBytes().decode()
    return Result("success", contents=f"{{text}} {{{expression}}}")
"""


def words(result):
    return [file.text.split() for file in result["out"]]


def test_instances_of_a_type_share_a_worker_until_the_flow_is_closed(workers, is_running):
    workers.write(appending("os.getpid()") + "\ndef __init__(self):\n    note(id(self))")
    workers.write(appending("os.getpid()"), "Other")
    with chain(workers, "Probe", "Other", "python.Probe") as flow:
        ((first, other, second),) = words(flow.run([""]))
        assert first == second != other
        assert words(flow.run([""])) == [[first, other, second]]
        assert len(set(workers.events())) == 2
    assert not is_running(first)
    assert not is_running(other)


def test_two_types_pin_different_versions_of_one_package(workers, wheel):
    for name, version in [("Old", "1.0"), ("New", "2.0")]:
        wheel("pinned", version)
        workers.write("import pinned" + appending("self.pinned.VERSION"), name, dependencies=[f"pinned=={version}"])
    assert words(chain(workers, "Old", "New").run([""])) == [["1.0", "2.0"]]


def test_two_versions_of_a_type_live_side_by_side(workers):
    for version in "12":
        workers.write(appending(version), file=f"v{version}.py", version=version)
    assert words(chain(workers, "Probe@2", "Probe@1").run([""])) == [["2", "1"]]
    (problem,) = chain(workers, "Probe@3").validate()
    assert (problem.kind, problem.fix) == ("environment", "ask for one of 1, 2")


def test_validate_installs_nothing_and_a_run_does(workers, wheel, tmp_path):
    wheel("needed", "1.0")
    workers.write("import needed" + appending("self.needed.VERSION"), dependencies=["needed"])
    flow = chain(workers, "Probe")
    assert [problem.kind for problem in flow.validate()] == ["environment"]
    assert not (tmp_path / "uv-cache").exists()
    assert words(flow.run([""])) == [["1.0"]]


def test_many_flowfiles_keep_their_order_and_a_bad_one_fails_alone(workers):
    workers.write(appending("1000 // int(text)"))
    result = chain(workers, "Probe").run([str(number) for number in range(-700, 700)])
    assert words(result) == [[str(number), str(1000 // number)] for number in range(-700, 700) if number]
    assert [file.text for file in result["failed"]] == ["0"]


def test_concurrent_tasks_are_threads_on_one_instance(workers):
    meeting = "barrier = threading.Barrier(3, timeout=30)"
    workers.write(meeting + appending("time.sleep(0.03) or self.barrier.wait() * 0 + id(self)"))
    found = words(chain(workers, "Probe", tasks=3).run(list("abcdef")))
    assert [text for text, _ in found] == list("abcdef")
    assert len({instance for _, instance in found}) == 1


def test_processes_for_a_misspelt_type_get_a_warning(workers, tmp_path, caplog):
    workers.write(appending("1"))
    chain(workers, "Probe", processes={"Probe": 2, "TransformXml": 2})
    assert caplog.messages == []
    chain(workers, "Probe", processes={"Prboe": 2})
    hr.Engine(tmp_path / "data", processes={"TransformXlm": 2}).close()
    assert [message.split("; ")[-1] for message in caplog.messages] == [
        'did you mean "Probe"?',
        'did you mean "TransformXml"?',
    ]


def test_extra_processes_each_have_a_scheduled_instance(workers):
    scheduled = "def onScheduled(self, context):\n    note(os.getpid())"
    workers.write(scheduled + appending("time.sleep(0.03) or os.getpid()"))
    found = words(chain(workers, "Probe", processes={"Probe": 2}).run(list("abcdefgh")))
    assert [text for text, _ in found] == list("abcdefgh")
    assert sorted({pid for _, pid in found}) == sorted(workers.events())
    assert len(workers.events()) == 2


@pytest.mark.parametrize("tasks", [1, 4])
def test_crashes_in_the_middle_of_batches_lose_and_repeat_no_output(workers, tasks):
    workers.write("calls = __import__('itertools').count(1)" + appending("next(self.calls) < 400 or os._exit(1)"))
    inputs = [str(number) for number in range(1000)]
    assert words(chain(workers, "Probe", tasks=tasks).run(inputs)) == [[text, "True"] for text in inputs]


def test_quick_work_is_done_in_order_on_one_thread_with_its_state_at_hand(workers):
    workers.write("""
        def onScheduled(self, context):
            self.thread, self.calls = threading.get_ident(), 0

        def transform(self, context, file):
            assert threading.get_ident() == self.thread
            self.calls += 1
            if self.calls % 100 == 0:
                state = context.getStateManager()
                assert int(state.getState(Scope.LOCAL).get("calls") or 0) == self.calls - 100
                state.setState({"calls": str(self.calls)}, Scope.LOCAL)
            return Result("success", contents=f"{file.getContentsAsBytes().decode()} {self.calls}")
    """)
    inputs = [str(number) for number in range(1, 5001)]
    assert words(chain(workers, "Probe").run(inputs)) == [[text, text] for text in inputs]


@pytest.mark.parametrize("crash_at", [0, 2500])
def test_quick_work_is_shared_among_processes_and_routed_in_order(workers, crash_at):
    fate = f"next(self.calls) == {crash_at} and os._exit(1) or os.getpid()"
    workers.write("calls = __import__('itertools').count(1)" + appending(fate))
    inputs = [str(number) for number in range(10_000)]
    found = words(chain(workers, "Probe", processes={"Probe": 3}).run(inputs))
    assert [text for text, _ in found] == inputs
    assert len({pid for _, pid in found}) >= 3


def test_after_a_crash_quick_work_goes_on_in_order(workers):
    workers.write("""
        def transform(self, context, file):
            text = file.getContentsAsBytes().decode()
            if text == "2000" and not (HERE / "events").exists():
                note("crash")
                os._exit(1)
            self.calls = getattr(self, "calls", 0) + 1
            return Result("success", contents=f"{text} {self.calls}")
    """)
    outputs = words(chain(workers, "Probe").run([str(number) for number in range(4000)]))
    calls = [int(call) for _, call in outputs[2000:]]
    assert calls == list(range(calls[0], calls[0] + 2000))
    assert workers.events() == ["crash"]


@pytest.mark.parametrize("tasks", [1, 4])
def test_the_flowfile_that_kills_the_worker_is_the_one_named(workers, tasks):
    workers.write(appending("time.sleep(0.002) or text == '13' and os._exit(1)"))
    inputs = [hr.FlowFile(str(number), {"filename": f"{number}.txt"}) for number in range(40)]
    with pytest.raises(hr.FlowFailed, match=r'on FlowFile "13\.txt"') as caught:
        chain(workers, "Probe", tasks=tasks).run(inputs)
    assert caught.value.unacknowledged == inputs


@pytest.mark.parametrize(
    "hang",
    [
        "def onScheduled(self, context):\n    self.hang()" + appending("1"),
        appending("self.hang() or 1"),
        "hang = lambda self: self.first() and [self.logger.error('x') for _ in iter(int, 1)]"
        + appending("self.hang()"),
    ],
    ids=["onScheduled", "transform", "logging"],
)
def test_a_time_out_kills_a_hung_worker_and_the_next_run_gets_a_new_one(workers, is_running, monkeypatch, hang):
    monkeypatch.setattr("headrace._logs.logger.disabled", True)
    once = "first = lambda self: not (HERE / 'events').exists() and not note(os.getpid())\n"
    workers.write(once + "hang = lambda self: self.first() and time.sleep(600)\n" + hang)
    flow = chain(workers, "Probe")
    with pytest.raises(hr.FlowFailed, match="time"):
        flow.run(["a"], timeout=1)
    assert not is_running(workers.events()[0])
    assert len(flow.run(["a"])["out"]) == 1


def test_content_in_a_file_is_not_touched_unless_it_is_asked_for(workers, tmp_path):
    workers.write(
        "def transform(self, context, file):\n    return Result('success', {'size': str(file.getSize())}, file)"
    )
    with open(path := tmp_path / "sparse", "wb") as file:
        file.truncate(1 << 40)
    (output,) = chain(workers, "Probe").run([path])["out"]
    assert (output.size, output.attributes["size"]) == (1 << 40, str(1 << 40))


def test_large_content_crosses_both_ways(workers):
    workers.write(appending("len(text)"))
    (output,) = chain(workers, "Probe").run([b"x" * 20_000_000])["out"]
    assert output.content == b"x" * 20_000_000 + b" 20000000"


def test_the_logger_knows_the_callers_level(workers, caplog):
    workers.write(appending("self.logger.isDebugEnabled()"))
    flow = chain(workers, "Probe")
    assert words(flow.run([""])) == [["False"]]
    caplog.set_level(logging.DEBUG)
    assert words(flow.run([""])) == [["True"]]


def test_a_batch_function_gets_whole_batches_and_state_follows_the_transaction(workers):
    workers.module(
        "number.py",
        """
        @hr.processor(batch=100)
        def number(files, *, state):
            state["batches"] = str(int(state.get("batches", "0")) + 1)
            return [f"{state['batches']} {int(file.text) or len(files)}" for file in files]
        """,
    )
    flow = chain(workers, "number", failure_ports=["failed"])
    with pytest.raises(hr.FlowFailed):
        flow.run(["0"] * 100 + ["bad"])
    assert words(flow.run(["0"] * 250)) == [["1", "100"]] * 100 + [["2", "100"]] * 100 + [["3", "50"]] * 50


def test_leaving_a_stream_early_lets_a_slow_processor_stop_in_order(workers):
    workers.write("def onStopped(self, context):\n    note('stopped')" + appending("time.sleep(0.06)"))
    stream = chain(workers, "Probe").stream(["a"] * 100, batch_size=1)
    next(stream)
    stream.close()
    assert workers.events() == ["stopped"]


def test_slow_work_is_not_sent_ahead_even_one_flowfile_at_a_time(workers):
    workers.write("""
        def transform(self, context, file):
            text = file.getContentsAsBytes().decode()
            note(text)
            time.sleep(0.05)
            return Result("unknown" if text == "c" else "success")
    """)
    with pytest.raises(hr.FlowFailed):
        list(chain(workers, "Probe").stream(list("abcde"), batch_size=1))
    assert workers.events() == ["a", "b", "c"]


def test_one_processor_waits_for_a_connection_while_another_of_its_type_gives_it_back(workers, tmp_path):
    workers.write("""
        def getPropertyDescriptors(self):
            return [PropertyDescriptor("Pool", "", controller_service_definition="org.apache.nifi.dbcp.DBCPService")]

        def transform(self, context, file):
            with context.getProperty("Pool").asControllerService().getConnection():
                time.sleep(0.002)
            return Result("success")
    """)
    limits = {"Max Total Connections": "1", "Max Wait Time": "10 sec"}
    pool = hr.Service("DBCPConnectionPool", {"Database Connection URL": f"jdbc:sqlite:{tmp_path}/db", **limits})
    with hr.Flow("pooled", extensions=workers.path) as flow:
        first, second = (flow.add("Probe", {"Pool": pool}, name=it, terminate=["original", "failure"]) for it in "ab")
        flow.input("in") >> first
        first["success"] >> second
        second["success"] >> flow.output("out")
        assert len(list(flow.stream(["a"] * 20, batch_size=1))) == 20


def test_an_original_that_goes_nowhere_is_whole_for_a_test_that_looks(workers):
    workers.write(appending("1"))
    with FlowRunner(chain(workers, "Probe")) as runner:
        runner.enqueue("a", {"kept": "yes"})
        runner.run()
        [original] = runner.sent("step0", "original")
    assert (original.text, original.attributes["kept"]) == ("a", "yes")

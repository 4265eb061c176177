"""Instantiation, scheduling, work, stopping and removal."""

import gc
import os
import signal
import subprocess
import sys
import threading
import trace
from pathlib import Path
from unittest import mock

import pytest
from serving import eventually

import headrace as hr
from headrace.testing import Runner
from nifiapi.flowfiletransform import FlowFileTransform, FlowFileTransformResult

DIARY = """
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.logger = "replaced"
        note("made")

    def onScheduled(self, context):
        assert self.identifier and self.logger.isErrorEnabled()
        note("scheduled")

    def transform(self, context, file):
        note(file.getContentsAsBytes().decode())
        return Result("success")

    def onStopped(self, context):
        note("stopped")

    def __del__(self):
        note("removed")
"""


def feed(runner, *contents):
    for content in contents:
        runner.enqueue(content)
    runner.run()


def test_the_five_stages(both):
    runner = both.runner(DIARY)
    assert runner.validate() == []
    feed(runner, "a", "b")
    runner.stop()
    feed(runner, "c")
    runner.close()
    gc.collect()
    assert both.events() == ["made", "scheduled", "a", "b", "stopped", "scheduled", "c", "stopped", "removed"]


def test_a_failing_on_scheduled_keeps_the_input(both):
    runner = both.runner(DIARY.replace('note("scheduled")', 'raise OSError("no model")'))
    with pytest.raises(hr.FlowFailed, match="onScheduled raised OSError: no model"):
        feed(runner, "a")
    assert [file.text for file in runner.queued] == ["a"]


def test_a_failing_on_stopped_is_logged(both, caplog):
    with both.runner(DIARY.replace('note("stopped")', 'raise OSError("stuck")')) as runner:
        feed(runner, "a")
    assert "onStopped raised OSError: stuck" in caplog.text


def test_a_changed_file_is_loaded_at_the_next_start(workers):
    body = "def transform(self, context, file):\n    return Result('success', contents='{}')"
    runner = workers.runner(body.format("old"))
    feed(runner, "")
    workers.write(body.format("newer"))
    feed(runner, "")
    runner.stop()
    feed(runner, "")
    assert [file.text for file in runner["success"]] == ["old", "old", "newer"]


def test_output_and_input_of_a_worker_disturb_nothing(workers, capfd):
    noise = "print('a'), os.write(1, b'b\\0' * 100_000), os.system('echo c'), sys.stdin.read()"
    assert workers.evaluate(f"({noise})[-1]") == ""
    captured = capfd.readouterr()
    assert (captured.out, captured.err) == ("", "a\n" + "b\0" * 100_000 + "c\n")


def test_a_process_that_a_processor_forks_cannot_speak_for_it(workers, capfd):
    runner = workers.runner("""
        def transform(self, context, file):
            if os.fork() == 0:
                self.logger.error("from the child")
                return Result("success", contents="child")
            os.wait()
            return Result("success", contents="worker")
    """)
    feed(runner, "a", "b")
    assert [file.text for file in runner["success"]] == ["worker", "worker"]
    assert "from the child" in capfd.readouterr().err


CRASHING = """
    def onScheduled(self, context):
        note("scheduled")

    def transform(self, context, file):
        text = file.getContentsAsBytes().decode()
        note(text)
        if text == "poison" or (text == "once" and (HERE / "events").read_text().count("once") == 1):
            {crash}
        return Result("success", contents=text.upper())
"""


@pytest.mark.parametrize(
    "crash", ["os._exit(1)", "os.kill(os.getpid(), 9)", "os.fork() and os._exit(1); time.sleep(60)"]
)
def test_a_crashed_worker_restarts_and_is_scheduled_again(workers, crash):
    runner = workers.runner(CRASHING.format(crash=crash))
    feed(runner, "a", "once", "b")
    assert [file.text for file in runner["success"]] == ["A", "ONCE", "B"]
    assert workers.events() == ["scheduled", "a", "once", "scheduled", "once", "b"]


def test_a_flowfile_that_keeps_killing_the_worker_is_named_and_kept(workers):
    runner = workers.runner(CRASHING.format(crash="os._exit(7)"))
    runner.enqueue("poison", {"filename": "bad.txt"})
    with pytest.raises(hr.FlowFailed, match=r'died 3 times in a row on FlowFile "bad.txt" \(exit status: 7\)'):
        runner.run()
    assert [file.text for file in runner.queued] == ["poison"]


def test_a_worker_that_dies_on_import_is_a_problem(workers):
    (problem,) = workers.runner("os._exit(3)").validate()
    assert (problem.kind, problem.cause) == ("environment", "its worker process died (exit status: 3)")


HANGING = """
    def {method}(self, context, *file):
        note(os.getpid())
        __import__("re").match("(a*)*b", "a" * 80)  # This never lets go of the interpreter's lock.

    transform = {method}
"""


@pytest.mark.parametrize("method", ["onScheduled", "transform"])
def test_ctrl_c_kills_a_hung_worker_and_keeps_the_input(workers, is_running, method):
    runner = workers.runner(HANGING.format(method=method))
    threading.Thread(target=lambda: eventually(workers.events) and os.kill(os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        feed(runner, "a")
    assert not is_running(workers.events()[0])
    assert [file.text for file in runner.queued] == ["a"]

    runner.stop()
    workers.write(DIARY)
    runner.run()
    assert [file.text for file in runner["success"]] == ["a"]


def test_no_worker_outlives_a_killed_parent(workers, is_running):
    workers.write(HANGING.format(method="transform"))
    script = "import sys, headrace.testing as t; r = t.Runner('Probe', extensions=sys.argv[1:]); r.enqueue(''); r.run()"
    with subprocess.Popen([sys.executable, "-c", script, workers.path]) as parent:
        try:
            (worker,) = eventually(workers.events)
        finally:
            parent.kill()
    eventually(lambda: not is_running(worker))


def test_closing_ends_the_worker_and_what_it_started(workers, is_running):
    child = "__import__('subprocess').Popen(['sleep', '60']).pid"
    pids = workers.evaluate(
        f"(os.getpid(), {child}, threading.Thread(target=time.sleep, args=[60], daemon=False).start())[:2]"
    )
    assert all(map(is_running, pids))
    workers.closing.close()
    eventually(lambda: not any(map(is_running, pids)))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_gets_a_worker_of_its_own(workers):
    runner = workers.runner(
        "def transform(self, context, file):\n    return Result('success', contents=str(os.getpid()))"
    )
    feed(runner, "")
    if (child := os.fork()) == 0:
        try:
            feed(runner, "")
            runner.close()
        finally:
            os._exit(len({file.text for file in runner["success"]}))
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 2
    feed(runner, "")
    assert runner["success"][0].text == runner["success"][1].text


def test_without_python_processors_nothing_of_theirs_is_imported(tmp_path):
    script = """if True:
        import sys, headrace.testing
        headrace.testing.Runner("org.apache.nifi.processors.standard.ReplaceText", extensions=sys.argv[1:]).run()
        print([name for name in sys.modules if name.startswith(("nifiapi", "headrace._host"))])
    """
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True) == "[]\n"


class Lookup(FlowFileTransform):
    def transform(self, context, file):
        return FlowFileTransformResult("success", contents=Path(file.getAttribute("path")).read_text())


def test_in_process_a_mock_takes_effect():
    with Runner(Lookup) as runner, mock.patch.object(Path, "read_text", return_value="mocked"):
        feed(runner, "")
    assert runner["success"][0].text == "mocked"


def test_in_process_a_breakpoint_stops_in_the_processor_on_the_callers_thread(monkeypatch):
    class Stop(FlowFileTransform):
        def transform(self, context, file):
            breakpoint()
            return FlowFileTransformResult("success")

    stops = []
    monkeypatch.setattr(sys, "breakpointhook", lambda: stops.append((sys._getframe(1).f_code, threading.get_ident())))
    with Runner(Stop) as runner:
        feed(runner, "")
    assert stops == [(Stop.transform.__code__, threading.get_ident())]


def test_in_process_coverage_sees_the_processors_lines():
    class Pass(FlowFileTransform):
        def transform(self, context, file):
            return FlowFileTransformResult("success")

    tracer = trace.Trace(trace=False)
    with Runner(Pass) as runner:
        tracer.runfunc(feed, runner, "")
    assert (__file__, Pass.transform.__code__.co_firstlineno + 1) in tracer.results().counts


def test_in_process_the_original_exception_is_reachable():
    error = OSError("no model")
    with (
        mock.patch.object(Lookup, "onScheduled", side_effect=error, create=True),
        Runner(Lookup) as runner,
        pytest.raises(hr.FlowFailed) as caught,
    ):
        runner.run()
    assert caught.value.__cause__ is error


def test_in_process_an_interrupt_is_no_failure():
    with Runner(Lookup) as runner, mock.patch.object(Path, "read_text", side_effect=KeyboardInterrupt):
        with pytest.raises(KeyboardInterrupt):
            feed(runner, "a")
        assert (runner["failure"], len(runner.queued)) == ([], 1)


def test_in_process_dropping_a_runner_does_not_swallow_an_exception_in_flight():
    with pytest.raises(ZeroDivisionError):
        print(Runner(Lookup), 1 / 0)


def test_in_process_a_redefined_class_takes_effect_at_once():
    for word in ("one", "two"):

        class Say(FlowFileTransform):
            def transform(self, context, file, word=word):
                return FlowFileTransformResult("success", contents=word)

        runner = Runner(Say)
        feed(runner, "")
        assert runner["success"][0].text == word


def test_what_is_no_processor_is_refused():
    with pytest.raises(TypeError, match="is no processor"):
        Runner(dict)

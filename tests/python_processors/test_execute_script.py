"""ExecuteScript. The session's rules are NiFi's, and the values in `test_python_2` are Jython 2.7.3's."""

import textwrap
from contextlib import ExitStack

import pytest

import headrace as hr
from headrace.testing import Runner

IMPORTS = """\
from java.io import BufferedReader, BufferedWriter, InputStreamReader, OutputStreamWriter
from java.nio.charset import StandardCharsets
from org.apache.commons.io import IOUtils
from org.apache.nifi.components.state import Scope
from org.apache.nifi.processor.io import InputStreamCallback, OutputStreamCallback, StreamCallback
from org.python.core.util import FileUtil, StringUtil
import jarray
"""


def settings(body, **more):
    return {"Script Engine": "python", "Script Body": IMPORTS + textwrap.dedent(body), **more}


@pytest.fixture
def script():
    with ExitStack() as closing:

        def start(body, *inputs, triggers=None, **more):
            runner = closing.enter_context(Runner("ExecuteScript", settings(body, **more)))
            for number, content in enumerate(inputs):
                runner.enqueue(content, {"n": str(number)})
            runner.run(triggers)
            return runner

        yield start


def routed(runner):
    return {name: [file.content for file in files] for name, files in runner.outputs.items() if files}


def problems(properties):
    with Runner("ExecuteScript", properties) as runner:
        return [(each.kind, each.property, each.message) for each in runner.validate()]


def test_a_stream_callback_changes_the_flowfile_itself():
    body = """
        class Shout(StreamCallback):
            def process(self, inputStream, outputStream):
                text = IOUtils.toString(inputStream, StandardCharsets.UTF_8)
                outputStream.write(bytearray(text.upper().encode('utf-8')))

        flowFile = session.get()
        if flowFile != None:
            flowFile = session.write(flowFile, Shout())
            flowFile = session.putAttribute(flowFile, 'greeting', greeting.evaluateAttributeExpressions(flowFile).value)
            flowFile = session.putAllAttributes(flowFile, {'uuid': 'forged', 'size': str(flowFile.size), 'none': None})
            session.removeAttribute(flowFile, 'who')
            session.transfer(flowFile, REL_SUCCESS)
    """
    with Runner("ExecuteScript", settings(body, greeting="hi ${who}")) as runner:
        runner.enqueue("tø", {"who": "ada"})
        before = runner.queued[0].attributes
        runner.run()
    del before["who"]
    assert routed(runner) == {"success": ["TØ".encode()]}
    assert runner["success"][0].attributes == {**before, "greeting": "hi ada", "size": "3"}


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("o.write(BufferedReader(InputStreamReader(i, 'ISO-8859-1')).readLine().encode('utf-8'))", "é".encode()),
        (
            "w = BufferedWriter(OutputStreamWriter(o, 'UTF-16')); w.write('a'); w.newLine(); w.close()",
            b"\xfe\xff\0a\0\n",
        ),
        ("o.write(','.join(IOUtils.readLines(i, StandardCharsets.UTF_8)))", "\ufffd,b".encode()),
        ("b = jarray.zeros(3, 'b'); n = i.read(b); o.write(b, 0, n); o.write(str(i.available()))", b"\xe9\r\n1"),
        ("r = InputStreamReader(i); o.write(str([r.readLine() and r.ready() for _ in (1, 2)]))", b"[True, False]"),
        ("IOUtils.copy(i, o); o.write(i.read())", b"\xe9\r\nb\xff"),
        ("o.write(StringUtil.toBytes(StringUtil.fromBytes(IOUtils.toByteArray(i)) + u'\\u20ac'))", b"\xe9\r\nb?"),
        ("FileUtil.wrap(o).write(FileUtil.wrap(i).readlines()[1])", b"b"),
        ("[o.write('x' * 1000000) for _ in range(9)]", b"x" * 9_000_000),
    ],
    ids=range(9),
)
def test_streams(script, statements, expected):
    body = f"def change(i, o): {statements}\nsession.transfer(session.write(session.get(), change), REL_SUCCESS)"
    assert routed(script(body, b"\xe9\r\nb")) == {"success": [expected]}


def test_children_clones_and_removal(script):
    body = """
        parent = session.get()
        for line in IOUtils.readLines(session.read(parent), 'UTF-8'):
            child = session.create(parent)
            stream = session.write(child)
            stream.write(line)
            stream.close()
            child = session.append(child, lambda out: out.write('!'))
            session.transfer(session.putAttribute(child, 'seen', child.getAttribute('uuid')), REL_SUCCESS)
        session.transfer([session.clone(parent), session.clone(parent, 2, 1)], REL_FAILURE)
        session.remove(parent)
    """
    runner = script(body, "a\nb")
    assert routed(runner) == {"success": [b"a!", b"b!"], "failure": [b"a\nb", b"b"]}
    children = [file.attributes for file in runner["success"]]
    assert [(each["n"], each["seen"]) for each in children] == [("0", each["uuid"]) for each in children]


def test_a_script_can_take_several_and_join_them(script):
    body = """
        files = session.get(2)
        joined = session.create(files)
        joined = session.write(joined, lambda out: [session.exportTo(each, out) for each in files])
        session.remove(files)
        session.transfer(joined, REL_SUCCESS)
    """
    runner = script(body, "a", "b", "c", "d", "e")
    assert routed(runner) == {"success": [b"ab", b"cd", b"e"]}
    assert [file.attributes.get("n") for file in runner["success"]] == [None, None, "4"]


def test_one_trigger_is_one_run(script):
    runner = script("session.transfer(session.get(), REL_SUCCESS)", "a", "b", "c", triggers=2)
    assert (routed(runner), [file.text for file in runner.queued]) == ({"success": [b"a", b"b"]}, ["c"])


@pytest.mark.parametrize(
    ("statement", "queue"),
    [("session.rollback()", [("a", "0"), ("b", "1")]), ("session.transfer(it)", [("b", "1"), ("a", "x")])],
)
def test_a_flowfile_goes_back_to_the_queue(script, statement, queue):
    runner = script(f"it = session.putAttribute(session.get(), 'n', 'x')\n{statement}", "a", "b", triggers=1)
    assert ([(file.text, file.attributes["n"]) for file in runner.queued], routed(runner)) == (queue, {})


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("1 / 0", "1 / 0"),
        ("pass", "neither transferred nor removed"),
        ("session.putAttribute(it, 'n', 1)", "must be a string"),
        ("session.transfer(it, REL_SUCCESS); session.transfer(it, REL_FAILURE)", "has been transferred"),
        ("session.write(it); session.transfer(it, REL_SUCCESS)", "was not closed"),
        ("import os; os._exit(3)", "died 3 times"),
    ],
)
def test_a_fault_rolls_back(statement, cause):
    with Runner("ExecuteScript", settings(f"it = session.get()\n{statement}")) as runner:
        runner.enqueue("kept")
        with pytest.raises(hr.FlowFailed, match=cause):
            runner.run()
        assert ([file.text for file in runner.queued], routed(runner)) == (["kept"], {})


def test_a_source_with_state_globals_and_a_log(script, caplog):
    body = """
        runs = globals().get('runs', 0) + 1
        old = context.stateManager.getState(Scope.CLUSTER)
        replaced = [context.stateManager.replace(old, {'n': str(runs)}, Scope.CLUSTER) for _ in (1, 2)]
        own = session.getState(Scope.LOCAL).get('text') or ''
        session.setState({'text': own + 'x'}, Scope.LOCAL)
        log.warn('{} {} {} {}', [old.version, old.get('n'), replaced, own])
        session.transfer(session.create(), REL_SUCCESS)
    """
    assert routed(script(body, triggers=2)) == {"success": [b"", b""]}
    assert [text.partition(": ")[2] for text in caplog.messages] == ["-1 None [True, False] ", "0 1 [True, False] x"]


def test_python_2(script):
    body = """
        # A tab reaches the eighth column.
        if True:
                eighths = 7
        \teighths /= 2
        try:
            raise ValueError, 'no'
        except ValueError, error:
            print 'caught', error
            print >>sys.stderr, '''a
        \tb'''
            caught = unicode(error)
        table = {'a': 1}
        values = [eighths, -7 / 2, 7.0 / 2, round(2.5), round(-0.5), round(2.675, 2), str(0.1 + 0.2), str(1e11)]
        values += ['%s %d' % (1.0 / 3, 2.5), '{0} {1:.1f}'.format('x'.encode('utf-8'), 0.25 + 1), 10L, 1 <> 2, caught]
        values += [table.keys()[0], table.has_key('b'), list(table.iteritems()), map(str, xrange(1)), __name__]
        session.transfer(session.putAttribute(session.create(), 'values', repr(values)), REL_SUCCESS)
        context.yield()
    """
    assert eval(script(body)["success"][0].attributes["values"]) == [
        *(3, -4, 3.5, 3.0, -1.0, 2.67, "0.3", "1e+11"),
        *("0.333333333333 2", "x 1.2", 10, True, "no"),
        *("a", False, [("a", 1)], ["0"], "__main__"),
    ]


def test_a_script_file_and_its_modules(tmp_path):
    (tmp_path / "lib/old").mkdir(parents=True)
    (tmp_path / "lib/old/__init__.py").write_text("from halves import HALF")
    (tmp_path / "lib/old/halves.py").write_text("from java.util import HashMap\nprint 'hi'\nHALF = 1 / 2\n")
    (tmp_path / "lib/modern.py").write_text("HALF = 1 / 2\n")
    body = """from __future__ import division
import modern, old
text = 'é %s %s %s' % (old.HALF, modern.HALF, 3 / 2)
session.transfer(session.putAttribute(session.create(), 'text', text), REL_SUCCESS)"""
    (tmp_path / "script.py").write_text(body, encoding="utf-8-sig", newline="\r\n")
    places = {"Script File": str(tmp_path / "script.py"), "Module Directory": f" {tmp_path / 'lib'} ,"}
    with Runner("ExecuteScript", {"Script Language": "python", **places}) as runner:
        runner.run()
    assert runner["success"][0].attributes["text"] == "é 0 0.5 1.5"


@pytest.mark.parametrize(
    ("properties", "kind", "key", "cause"),
    [
        ({"Script Engine": "Groovy", "Script File": "/none"}, "unsupported", "Script Engine", "Python processor"),
        ({"Script Body": "(+ 1 2)"}, "unsupported", "Script Engine", "Clojure"),
        ({"Script Engine": "python"}, "invalid", None, "exactly one"),
        ({"Script Engine": "python", "Script File": "/none"}, "environment", "Script File", "/none"),
        (settings("", **{"Module Directory": "/none"}), "environment", "Module Directory", "/none"),
        (settings("x = `1`"), "unsupported", "Script Body", "line 8"),
        (settings("import java.net\njava.net.URL('x')"), "unsupported", "Script Body", "java.net.URL"),
        (settings("IOUtils.contentEquals"), "unsupported", "Script Body", "IOUtils.contentEquals"),
        (settings("import urllib2"), "unsupported", "Script Body", "urllib2"),
        (settings("import nowhere_at_all"), "environment", "Script Body", "nowhere_at_all"),
    ],
)
def test_problems(properties, kind, key, cause):
    [(*place, message)] = problems(properties)
    assert place == [kind, key]
    assert cause in message


def test_a_java_class_that_is_never_used_is_no_problem():
    assert problems(settings("import java.io\nfrom java.text import SimpleDateFormat")) == []


def flow_of(*bodies):
    flow = hr.Flow("scripts")
    scripts = [flow.add("ExecuteScript", settings(body), terminate=["failure"]) for body in bodies]
    flow.input("in") >> scripts[0]
    for script, target in zip(scripts, [*scripts[1:], flow.output("out")], strict=True):
        script["success"] >> target
    return flow


def test_scripts_in_a_flow_keep_the_order_and_share_no_interpreter():
    body = """
        import os
        it = session.get()
        session.transfer(session.putAttribute(it, str(os.getpid()), 'pid'), REL_SUCCESS)
    """
    with flow_of(body, body) as flow:
        files = flow.run(map(str, range(600)))["out"]
    assert [file.text for file in files] == [str(n) for n in range(600)]
    assert {list(file.attributes.values()).count("pid") for file in files} == {2}


def test_an_exception_after_other_runs_fails_the_flow():
    body = "it = session.get(); 1 / int(IOUtils.toString(session.read(it))); session.transfer(it, REL_SUCCESS)"
    with flow_of(body) as flow, pytest.raises(hr.FlowFailed, match="ZeroDivisionError"):
        flow.run(["1", "2", "0", "3"])

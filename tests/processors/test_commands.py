"""ExecuteStreamCommand and ExecuteProcess, beyond the recorded cases."""

import os
import time

import pytest

import headrace as hr
from headrace.testing import Runner


def output_of(properties, content=b"", attributes=None):
    with Runner("ExecuteStreamCommand", properties) as runner:
        runner.enqueue(content, attributes)
        runner.run()
    [output] = runner["output stream"]
    return output


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.mark.parametrize(("split", "expected"), [(None, '[a;"b\tc"][d]'), ("true", "[a][b\tc][d]")])
def test_an_attribute_stays_one_argument_unless_the_flow_says_otherwise(split, expected):
    properties = {"Command Path": "printf", "Command Arguments": "[%s];${name};d", "Split Expression Results": split}
    output = output_of(properties, attributes={"name": 'a;"b\tc"'})
    assert (output.text, output.attributes["execution.command.args"]) == (expected, '[%s];a;"b\tc";d')


@pytest.mark.parametrize(("program", "size"), [("cat", 20 << 20), ("true", 0)])
def test_large_input_blocks_nothing_whether_it_is_read_or_not(program, size):
    assert len(output_of({"Command Path": program}, bytes(20 << 20)).content) == size


def test_a_run_that_is_given_up_kills_the_program(tmp_path):
    flow = hr.Flow("slow")
    arguments = f"-c|echo $$ > {tmp_path}/pid; exec sleep 60"
    properties = {
        "Command Path": "sh",
        "Command Arguments": arguments,
        "Argument Delimiter": "|",
        "Output Destination Attribute": "o",
    }
    flow.input("in") >> flow.add("ExecuteStreamCommand", properties, terminate=["original"])
    with pytest.raises(hr.HeadraceError):
        flow.run(["x"], timeout=1)
    pid, deadline = int((tmp_path / "pid").read_text()), time.monotonic() + 10
    while is_alive(pid) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not is_alive(pid)


def test_batches_hold_whole_lines_and_a_stop_kills_the_program():
    properties = {
        "Command": "sh",
        "Command Arguments": '-c "echo $$; printf half; exec sleep 60"',
        "Batch Duration": "50 ms",
    }
    with Runner("ExecuteProcess", properties) as runner:
        while not runner.outputs.get("success"):
            runner.run(1)
    [line] = runner["success"]
    assert line.text.endswith("\n")
    assert not is_alive(int(line.text))

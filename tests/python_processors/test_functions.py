"""Processors made from functions, over both transports."""

import pytest

import headrace as hr


def run(both, source, inputs=(), properties=None):
    both.module("step.py", source)
    runner = both.open("step", properties)
    for content in inputs:
        runner.enqueue(content, {"n": "2"})
    runner.run()
    return runner


def texts(runner):
    return {name: [file.text for file in files] for name, files in runner.outputs.items() if files}


TYPED = """
    @hr.processor(sensitive=["key"])
    def step(file, *, times: int, rate=0.5, loud: bool = False,
             size: Literal[1, 2] = 1, home: "Path | None" = None, key=""):
        return repr([times, rate, loud, size, home and home.name, key])
"""


def test_keyword_arguments_are_typed_properties(both):
    runner = run(both, TYPED, [""], {"times": "${n}", "loud": "TRUE", "size": "2", "home": "a/b", "key": "${n}"})
    assert runner["success"][0].text == "[2, 0.5, True, 2, 'b', '${n}']"


def test_properties_are_validated_by_their_types(both):
    both.module("step.py", TYPED)
    problems = both.open("step", {"rate": "fast", "size": "3"}).validate()
    assert sorted(problem.property for problem in problems) == ["rate", "size", "times"]


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ("None", {"original": ["a b"]}),
        ("file", {"success": ["a b"], "original": ["a b"]}),
        ("b'x'", {"success": ["x"], "original": ["a b"]}),
        ("file.text.split()", {"success": ["a", "b"], "original": ["a b"]}),
        ("[hr.Output(relationship='odd'), hr.FlowFile('x')]", {"odd": ["a b"], "success": ["x"], "original": ["a b"]}),
        ("hr.Output(relationship='failure')", {"failure": ["a b"]}),
        ("hr.Output(file.open())", {"success": ["a b"], "original": ["a b"]}),
        ("(1 / n and 'x' for n in (1, 0))", {"failure": ["a b"]}),
        ("hr.Output(1 / n and 'x' for n in (1, 0))", {"failure": ["a b"]}),
        ("{'a': 1}", {"failure": ["a b"]}),
        ("hr.Output(attributes={'count': 1})", {"failure": ["a b"]}),
    ],
)
def test_any_number_of_outputs(both, result, expected):
    source = f"@hr.processor(relationships=['success', 'odd'])\ndef step(file):\n    return {result}"
    assert texts(run(both, source, ["a b"])) == expected


def test_outputs_inherit_attributes(both):
    source = """
        @hr.processor
        def step(file):
            for word in file.text.split():
                yield hr.Output(word, {"word": word})
    """
    outputs = [file.attributes for file in run(both, source, ["a b"])["success"]]
    assert [(output["n"], output["word"]) for output in outputs] == [("2", "a"), ("2", "b")]
    assert outputs[0]["uuid"] != outputs[1]["uuid"]


def test_content_streams_in_and_out(both, tmp_path):
    (path := tmp_path / "big").write_bytes((b"x" * 999 + b"\n") * 20_000)
    source = "@hr.processor\ndef step(file):\n    return hr.Output(line.upper() for line in file.open())"
    assert run(both, source, [path])["success"][0].content == path.read_bytes().upper()


def test_batches(both):
    source = """
        @hr.processor(batch=2)
        def step(files):
            assert files[0].text != "c"
            return [f"{file.text} of {len(files)}" for file in files]
    """
    outputs = texts(run(both, source, "abcde"))
    assert (outputs["success"], outputs["failure"]) == (["a of 2", "b of 2", "e of 1"], ["c", "d"])


def test_state_commits_with_the_flowfile(both):
    source = """
        @hr.processor
        def step(file, *, state):
            state["seen"] = state.get("seen", "") + file.text
            assert file.text != "b"
            return state["seen"]
    """
    outputs = texts(run(both, source, "abc"))
    assert (outputs["success"], outputs["failure"]) == (["a", "ac"], ["b"])


def test_a_source_hears_of_a_commit_and_a_rollback_undoes_its_state(both):
    source = """
        calls = []

        @hr.processor
        def step(*, state):
            calls.append(offset := int(state.get("offset", "0")))
            state["offset"] = str(offset + 1)
            relationship = "nowhere" if len(calls) == 2 else "success"
            return hr.Output(str(offset), relationship=relationship, on_commit=lambda: note(offset))
    """
    runner = run(both, source)
    with pytest.raises(hr.FlowFailed):
        runner.run()
    assert both.events() == ["0"]
    runner.run()
    assert (texts(runner), both.events()) == ({"success": ["0", "1"]}, ["0", "1"])


def test_a_function_in_a_folder_has_its_dependencies_installed(workers, wheel):
    wheel("model", "3.0")
    source = """
        import model
        from headrace import processor as made

        @made(dependencies=["model"])
        def step():
            return model.VERSION
    """
    assert texts(run(workers, source)) == {"success": ["3.0"]}


def test_the_function_stays_a_function():
    @hr.processor
    def shout(file, *, end="!"):
        return file.text.upper() + end

    assert shout(hr.FlowFile("hi")) == "HI!"


def test_a_signature_that_cannot_work_is_refused_on_the_spot():
    def listed(file, *, names: list[str]): ...

    with pytest.raises(TypeError, match="the property names must be"):
        hr.processor(listed)
    with pytest.raises(TypeError, match="put its properties after"):
        hr.processor(lambda file, size: None)

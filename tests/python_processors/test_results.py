"""Where a FlowFile goes for each thing that a processor can return. The expectations are NiFi's."""

import pytest

import headrace as hr


def returning(both, result, content=b"in", attributes=None):
    runner = both.runner(f"def transform(self, context, file):\n    return {result}")
    runner.enqueue(content, {"filename": "a.txt", "kept": "yes", **(attributes or {})})
    return runner


def routed(runner):
    return {name: [file.content for file in files] for name, files in runner.outputs.items() if files}


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        ("'tø'", "tø".encode()),
        ("'to'", b"to"),
        ("'x' * 100_000", b"x" * 100_000),
        ("Result('success', contents='to').contents + Result('success', contents='ø').getContents()", "toø".encode()),
        ("b'\\xff'", b"\xff"),
        ("bytearray(b'x')", b"x"),
        ("''", b""),
        ("None", b"in"),
        ("file", b"in"),
        ("file.getContentsAsBytes()", b"in"),
        ("b'x' * 9_000_000", b"x" * 9_000_000),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_contents(both, contents, expected):
    runner = returning(both, f"Result('success', contents={contents})")
    runner.run()
    assert routed(runner) == {"success": [expected], "original": [b"in"]}


def test_the_input_itself_goes_on_and_a_clone_is_the_original(both):
    runner = returning(both, "Result('success', {'new': '1', 'kept': None, 'uuid': 'forged'})")
    uuid = runner.queued[0].attributes["uuid"]
    runner.run()
    result, original = runner["success"][0].attributes, runner["original"][0].attributes
    assert (result["uuid"], result["new"], result["kept"]) == (uuid, "1", "yes")
    assert original["uuid"] != uuid
    assert "new" not in original


@pytest.mark.parametrize("contents", ["'ignored'", "42"])
def test_failure_takes_attributes_and_ignores_contents(both, contents):
    runner = returning(both, f"Result('failure', {{'why': 'no'}}, {contents})")
    runner.run()
    assert routed(runner) == {"failure": [b"in"]}
    assert runner["failure"][0].attributes["why"] == "no"


@pytest.mark.parametrize(
    "result", ["1 / 0", "[Result('success')]", "sys.exit(3)", "Result('success', contents=chr(0xD800))"]
)
def test_an_exception_or_a_list_sends_the_input_to_failure(both, result):
    runner = returning(both, result)
    before = runner.queued
    runner.run()
    assert routed(runner) == {"failure": [b"in"]}
    assert runner["failure"] == before


def test_the_traceback_starts_in_the_users_file(both, caplog):
    returning(both, "json.loads('{')").run()
    (record,) = caplog.records
    first, heading, frame, *_ = record.getMessage().splitlines()
    assert record.levelname == "ERROR"
    assert 'FlowFile "a.txt": json.decoder.JSONDecodeError' in first
    assert heading == "Traceback (most recent call last):"
    assert str(both.path / "Probe.py") in frame


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ("None", '"a.txt": transform returned None'),
        ("Result('nowhere')", 'no relationship "nowhere"'),
        ("Result(Relationship('success', ''))", "the relationship must be a str, not Relationship"),
        ("Result('success', contents={})", "the contents must be str or bytes, not dict"),
        ("Result('success', {'count': 1})", 'the attribute "count" must be a str, not int'),
        ("Result('success', ['a'])", "the attributes must be a dict, not list"),
    ],
)
def test_a_result_that_cannot_be_followed_keeps_the_input_queued(both, result, message):
    runner = returning(both, result)
    before = runner.queued
    with pytest.raises(hr.FlowFailed, match=message):
        runner.run()
    assert (routed(runner), runner.queued) == ({}, before)


def test_the_attribute_map_can_be_returned(both):
    runner = returning(both, "Result('success', file.getAttributes())")
    runner.run()
    assert runner["success"][0].attributes["kept"] == "yes"


def test_a_transform_has_success_only_if_it_lists_it(both):
    runner = both.runner("""
        def getRelationships(self):
            return {Relationship("odd", "")}

        def transform(self, context, file):
            return Result("odd")
    """)
    runner.enqueue("x")
    runner.run()
    assert sorted(runner.outputs) == ["failure", "odd", "original"]
    assert runner["odd"][0].text == "x"


def test_a_source_makes_one_flowfile_a_call_or_none(both, caplog):
    runner = both.runner("""
        calls = 0

        def create(self, context):
            self.calls += 1
            if self.calls == 2:
                raise OSError("offline")
            results = {1: FlowFileSourceResult("success", {"n": "1"}, "x"), 4: FlowFileSourceResult("success")}
            return results.get(self.calls)
    """)
    runner.run(4)
    assert list(runner.outputs) == ["success"]
    assert [(file.text, file.attributes.get("n")) for file in runner["success"]] == [("x", "1"), ("", None)]
    assert "OSError: offline" in caplog.text


def test_a_breakpoint_in_a_worker_says_where_one_works(workers, monkeypatch):
    monkeypatch.delenv("PYTHONBREAKPOINT", raising=False)
    runner = workers.runner("def transform(self, context, file): breakpoint()")
    runner.enqueue("a")
    with pytest.raises(hr.FlowFailed, match="give the class itself"):
        runner.run()

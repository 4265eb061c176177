"""Small inputs that once caused a panic, or took all the time or the memory there was."""

import json

import pytest
from definitions import chain, download, processor

import headrace as hr
from headrace import _core
from headrace.testing import Runner

OUT_OF_PROPORTION = "out of all proportion"
TEXT = "x" * 100_000


def shift(spec):
    return {"operation": "shift", "spec": spec}


def modify(spec):
    return {"operation": "modify-overwrite", "spec": spec}


def nest(levels, wrap, inner):
    return inner if levels == 0 else wrap(nest(levels - 1, wrap, inner))


JOLT = {
    "each stage doubles": ([shift({"@": ["a", "b"]})] * 60, TEXT),
    "each rule doubles": ([modify({f"k{n}": "@1" for n in range(60)})], {"a": TEXT}),
    "each stage lengthens a name": ([shift({"*": "&" * 200})] * 9, {TEXT[:2000]: 1}),
    "each item pads an array": ([shift({"*": {"a": "&1[@(1,a)]"}})], [{"a": 999_999}] * 1000),
    "defaults for padding": ([{"operation": "default", "spec": {"999999": 1, "*": [TEXT]}}], []),
    "matches within matches": ([shift(nest(40, lambda inner: {"*": {"@1": inner}}, {"none": None}))], [1, 2, 3]),
    "replace": ([modify({"a": "=replace(@(1,a),'x',@(1,a))"})], {"a": TEXT}),
    "replaceAll": ([modify({"a": "=replaceAll(@(1,a),'x',@(1,b))"})], {"a": TEXT[:9000], "b": TEXT}),
    "join": ([modify({"a": "=join(@(1,a),@(1,b))"})], {"a": TEXT, "b": [1] * 50_000}),
    "each stage squares": ([modify({"a": "=multiply(@(1,a),@(1,a))"})] * 40, {"a": 10**30 + 1}),
}


def why_jolt_fails(operations, document):
    with Runner("JoltTransformJSON", {"Jolt Specification": json.dumps(operations)}) as runner:
        runner.enqueue(json.dumps(document))
        runner.run()
        assert [file.text for file in runner["failure"]] == [json.dumps(document)]
        return str(runner.logs)


@pytest.mark.parametrize("name", JOLT)
def test_jolt_refuses_to_multiply_a_document(name):
    assert OUT_OF_PROPORTION in why_jolt_fails(*JOLT[name])


def test_one_modify_cannot_nest_a_document_deeper_than_the_stack_bears():
    rules = {f"k{n + 1}": nest(100, lambda inner: {"a": inner}, f"@(101,k{n})") for n in range(200)}
    assert "levels of nesting" in why_jolt_fails([modify(rules)], {"k0": 1})


@pytest.mark.parametrize(
    ("function", "path", "document"),
    [
        ("jsonPathDelete", "$" + "[0,0]" * 40, "[" * 40 + "1" + "]" * 40),
        ("jsonPath", "$..a..a", '{"a":' * 300 + f'"{TEXT}"' + "}" * 300),
        ("jsonPath", nest(15, lambda inner: f"$[?({inner} empty true)]", "$[0]"), "[1,2,3,4,5,6,7,8,9]"),
    ],
    ids=["repeated indexes", "scans", "filters within filters"],
)
def test_a_json_path_refuses_to_multiply_a_document(function, path, document):
    with pytest.raises(hr.ExpressionError, match=OUT_OF_PROPORTION):
        hr.evaluate(f"${{document:{function}('{path}')}}", {"document": document})


def test_selections_within_selections_are_limited():
    expression = nest(30, lambda inner: f"${{allDelineatedValues('1,2,3', ','):equals({inner}):count()}}", "1")
    with pytest.raises(hr.ExpressionError, match="more than 100000000 combinations"):
        hr.evaluate(expression)


def test_joins_of_joins_are_limited_together():
    with pytest.raises(hr.ExpressionError, match=r"allDelineatedValues .* larger than 256 MiB"):
        hr.evaluate("${allDelineatedValues('1,2,3,4', ',')" + ":join('-')" * 5000 + "}")


@pytest.mark.parametrize("around", ["/*[not(isEmpty({}))]", "substringAfter(/*, {})", "anchored(/*/.., {})"])
def test_record_paths_within_record_paths_are_limited(around):
    with pytest.raises(hr.ExpressionError, match="more than 100000000 combinations"):
        hr.record_path(nest(20, around.format, "/a"), dict.fromkeys("abcdef", "text"))


@pytest.mark.parametrize("start", ["concat(", "join('', "])
def test_a_record_path_joins_no_more_than_the_limit(start):
    with pytest.raises(hr.ExpressionError, match="larger than 256 MB"):
        hr.record_path(start + ", ".join(["/a"] * 3000) + ")", {"a": TEXT})


def test_no_suggestion_is_sought_for_an_endless_name():
    route = processor("route", {TEXT: "${a:isNull()}"}, "RouteOnAttribute", autoTerminatedRelationships=[TEXT + "y"])
    problems = hr.Flow.load(download(chain(route, processor("unknown", type=TEXT)))).validate()
    assert len(problems) == 3
    assert not any("did you mean" in str(problem) for problem in problems)


@pytest.mark.parametrize(
    ("document", "place"),
    [
        (download(chain(), parameterContexts={"main": []}), "parameterContexts"),
        (download(chain(), {"name": "main", "parameters": [["name"]]}), "parameters"),
        (download(chain(processGroups=[[]])), "processGroups"),
    ],
)
def test_a_list_is_not_taken_for_an_object(document, place):
    with pytest.raises(hr.InvalidFlow, match=f"{place} is malformed: it has a list in place of an object"):
        hr.Flow.load(document)


@pytest.mark.skipif(not hasattr(_core, "_feed"), reason="only a debug build has the targets")
def test_a_peer_may_name_the_last_number_there_is():
    from fuzz.seeds import peer

    verdict = {"taken": True, "latest": 2**64 - 1, "room": {"files": 1, "bytes": 99}}
    assert _core._feed("peer", peer()[0][0], json.dumps(verdict).encode())

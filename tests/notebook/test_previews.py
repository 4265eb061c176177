"""FlowFiles and traces, as values and as HTML."""

import base64
import json
import re
from html.parser import HTMLParser

import pytest

import headrace as hr

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
HOSTILE = '"><script>alert(1)</script>&amp;'


class Page(HTMLParser):
    def __init__(self, shown):
        super().__init__()
        self.tags, self.texts, self.rows, self._open = {}, [], [], None
        self.feed(shown._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags[tag], self._open = dict(attributes), tag
        self.rows += [[]] * (tag == "tr")

    def handle_endtag(self, tag):
        self._open = None

    def handle_data(self, data):
        if self._open != "style":
            self.texts.append(data.strip())
        if self._open in ("th", "td"):
            self.rows[-1].append(data)


@pytest.mark.parametrize(
    ("content", "attributes"),
    [
        ('[{"a": 1, "b": "x,y"}, {"a": null, "b": "é"}]', {}),
        ('{"a": 1, "b": "x,y"}\r\n{"a": null, "b": "é"}\r\n', {"filename": "was.csv"}),
        ('\ufeffa,b\r\n1,"x,y"\r\n\r\nnull,é', {"filename": "SAVED.CSV"}),
        ("a\tb\n1\tx,y\nnull\té\n", {"mime.type": "text/tab-separated-values; charset=utf-8"}),
    ],
)
def test_records_are_a_table(content, attributes):
    assert Page(hr.FlowFile(content, attributes)).rows[:3] == [["a", "b"], ["1", "x,y"], ["null", "é"]]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('{"a":[1]}', '{\n  "a": [\n    1\n  ]\n}'),
        ("[INFO] not JSON", "[INFO] not JSON"),
        ("[" * 100_000, "[" * 2000 + "…"),
        (b"\xff\x00AB", "ff 00 41 42".ljust(49) + "..AB"),
        (json.dumps([{"a": 1}] * 25), "10 of 25 records"),
    ],
    ids=["json", "text", "deep", "binary", "many records"],
)
def test_other_content_is_shown_for_what_it_is(content, expected):
    assert expected in Page(hr.FlowFile(content)).texts


def test_an_image_is_shown():
    assert Page(hr.FlowFile(PNG)).tags["img"]["src"] == "data:image/png;base64," + base64.b64encode(PNG).decode()


def test_large_content_makes_a_small_page(tmp_path):
    (tmp_path / "big.txt").write_text("a" + "é" * 3_000_000, encoding="utf-8")
    file = hr.FlowFile(tmp_path / "big.txt")
    assert len(file._repr_html_()) < 10_000
    assert {"5.7 MB", "a" + "é" * 1999 + "…"} <= set(Page(file).texts)


@pytest.mark.parametrize("content", [HOSTILE, json.dumps([{HOSTILE: HOSTILE}] * 2), f"<svg>{HOSTILE}</svg>"])
def test_users_text_stays_text(content):
    flow = hr.Flow(HOSTILE)
    step = flow.add("RouteOnAttribute", {HOSTILE: "${uuid:notNull()}"}, name=HOSTILE, terminate=["unmatched"])
    flow.input(HOSTILE) >> step
    step[HOSTILE] >> flow.output("out")
    attributes = dict.fromkeys([HOSTILE, "filename", "mime.type"], HOSTILE)
    result = flow.run(hr.FlowFile(content, attributes), trace=True)
    for shown in [flow, result, result["out"][0], result.trace(result["out"][0])]:
        page = Page(shown)
        assert not page.tags.keys() & {"script", "img"}
        assert any(HOSTILE in text for text in page.texts)


def test_a_dark_page_gets_every_colour_that_a_dark_system_gets():
    for shown in [lines_flow(), hr.FlowFile("x")]:
        [dark] = re.findall(r"prefers-color-scheme:dark\)\{(.*?\})\}", html := shown._repr_html_())
        selectors = [
            selector for rule in re.findall(r"([^{}]+)\{", dark) for selector in re.split(r",(?![^(]*\))", rule)
        ]
        assert selectors
        assert all(f"html[theme=dark]) {selector}" in html for selector in selectors)


def lines_flow():
    flow = hr.Flow("lines")
    split = flow.add("SplitText", {"Line Split Count": 1}, name="Split", terminate=["failure", "original"])
    tag = flow.add("UpdateAttribute", {"colour": "blue", "Delete Attributes Expression": "old"}, name="Tag")
    merge = flow.add("MergeContent", {"Minimum Number of Entries": 2}, name="Merge", terminate=["failure", "original"])
    flow.input("in") >> split >> tag >> merge >> flow.output("merged")
    split >> flow.output("copies")
    return flow


def test_a_trace_follows_a_flowfile_through_splits_copies_and_merges():
    result = lines_flow().run(hr.FlowFile("a\nb", {"colour": "red", "old": "1"}), trace=True)
    trace = result.trace(result["merged"][0])
    assert repr(trace) == "<Trace in >> Split[splits] >> Tag[success] >> Merge[merged] >> merged>"
    assert [step.flowfile.text for step in trace] == ["a\nb", "a", "a", "ab", "ab"]
    assert [step.content_changed for step in trace[1:]] == [True, False, True, False]
    assert [(step.origin, step.parents) for step in trace[1:4]] == [("fork", 1), (None, 0), ("join", 2)]
    assert trace[2].changes == {"colour": ("red", "blue"), "old": ("1", None)}
    assert {"Tag", "red", "blue", "joined 2 FlowFiles"} <= set(Page(trace).texts)

    copy = result.trace(result["copies"][1])
    assert [(step.component, step.flowfile.text) for step in copy] == [("in", "a\nb"), ("Split", "b"), ("copies", "b")]
    assert copy[1].before.text == "a\nb"


def test_traces_tell_where_every_flowfile_ended():
    ends = [(trace[-1].component, trace[-1].relationship) for trace in lines_flow().run("a\nb", trace=True).traces()]
    assert sorted(ends) == [*[("Merge", "original")] * 2, ("Split", "original"), *[("copies", "")] * 2, ("merged", "")]


def test_a_failed_run_can_be_traced():
    flow = hr.Flow("strict")
    flow.input("in") >> flow.add("UpdateAttribute", name="Pass") >> flow.output("stop", failure=True)
    with pytest.raises(hr.FlowFailed) as failed:
        flow.run("x", trace=True)
    assert [step.component for step in failed.value.result.trace(failed.value.flowfile)] == ["in", "Pass", "stop"]


def test_a_trace_that_cannot_be_had_says_why():
    untraced = lines_flow().run("a\nb")
    with pytest.raises(hr.HeadraceError, match="trace=True"):
        untraced.trace(untraced["merged"][0])
    with pytest.raises(hr.HeadraceError, match="not from this run"):
        lines_flow().run("a\nb", trace=True).trace(untraced["merged"][0])

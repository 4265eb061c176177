"""Flows and results as pictures, and the positions in a saved flow."""

import json
import pickle
import random
import re
import shutil
import subprocess
import sys
from itertools import combinations, pairwise

import pytest
from definitions import around, chain, connection, download, port, processor
from pictures import SVG, Picture, Shape, stretch

import headrace as hr

NAMES = [
    "Go",
    "Look up the customer's address",
    "住所を正規化して次の処理へ渡す",
    "ConvertFieldSetFileToCityGML" * 4,
    "W" * 40,
]
HOSTILE = '</text><script>x</script> "&amp; \\N \x00 `%%'


def random_group(chance, name, depth):
    nodes = [processor(f"{name}.{n}", name=chance.choice(NAMES)) for n in range(chance.randrange(9))]
    inputs, outputs, funnels = ([port(f"{name}.{kind}{n}") for n in range(chance.randrange(3))] for kind in "iof")
    children = [random_group(chance, f"{name}.g{n}", depth - 1) for n in range(chance.randrange(3) if depth else 0)]
    sources = nodes + funnels + inputs + [it for child in children for it in child["outputPorts"]]
    targets = nodes + funnels + outputs + [it for child in children for it in child["inputPorts"]]
    relationships = ["success", "success", "failure", "", "a relationship with a rather long name"]
    connections = [
        connection(
            chance.choice(sources)["identifier"], chance.choice(targets)["identifier"], chance.choice(relationships)
        )
        for _ in range(chance.randrange(2 * len(sources)) if sources and targets else 0)
    ]
    members = {"inputPorts": inputs, "outputPorts": outputs, "funnels": funnels, "processGroups": children}
    return {
        "identifier": name,
        "name": chance.choice(NAMES),
        "processors": nodes,
        "connections": connections,
        **members,
    }


def groups_in(group):
    return [group, *(inner for child in group["processGroups"] for inner in groups_in(child))]


def sorting_flow(*, strict=False):
    flow = hr.Flow("Sort")
    read = flow.add(
        "EvaluateJsonPath", {"Destination": "flowfile-attribute", "n": "$.n"}, name="Read", terminate=["unmatched"]
    )
    pick = flow.add(
        "RouteOnAttribute", {"big": "${n:gt(9)}", "never": "${n:lt(0)}"}, name="Pick", terminate=["unmatched"]
    )
    flow.input("in") >> read
    read["matched"] >> pick
    read["failure"] >> flow.output("bad", failure=strict)
    pick["big"] >> flow.output("big")
    pick["never"] >> flow.output("never")
    return flow


@pytest.mark.parametrize("seed", range(40))
def test_any_flow_is_drawn_whole_with_nothing_overlapping(seed):
    top = random_group(random.Random(seed), "top", 2)
    picture = Picture(hr.Flow.load(download(top)).draw())
    picture.assert_tidy()
    kinds = ["processors", "inputPorts", "outputPorts", "funnels"]
    assert len(picture.nodes) == sum(len(group[kind]) for group in groups_in(top) for kind in kinds)
    assert len(picture.wires) == len({it["identifier"] for group in groups_in(top) for it in group["connections"]})


def test_the_main_path_is_one_straight_line_with_failures_beside_it():
    group = chain(*(processor(name) for name in "abcd"))
    group["outputPorts"].append(port("bad"))
    group["connections"] += [connection(name, "bad", "failure") for name in "abcd"] + [connection("c", "b", "retry")]
    picture = Picture(hr.Flow.load(download(group)).draw())
    path = [picture.node(name) for name in ["in", *"abcd", "out"]]
    assert len({node.left + node.right for node in path}) == 1
    assert all(upper.bottom < lower.top for upper, lower in pairwise(path))
    assert [label.words for label in picture.labels if "bad" in label.classes] == [("failure",)] * 4


def test_a_flow_of_a_thousand_processors_is_drawn():
    group = chain(*(processor(str(number)) for number in range(1000)))
    assert len(Picture(hr.Flow.load(download(group)).draw()).nodes) == 1002


def test_a_broken_flow_is_drawn_as_far_as_it_goes():
    group = chain(processor("a", type="com.example.Unknown", scheduledState="DISABLED"))
    group["remoteProcessGroups"] = [port("Far away", inputPorts=[port("door")])]
    group["connections"] += [connection("a", "nowhere"), connection("a", "door", "copy")]
    picture = Picture(hr.Flow.load(download(group)).draw())
    assert picture.node("a").words == ("a", "Unknown · disabled")
    assert picture.node("Far away").top > picture.node("a").bottom
    assert len(picture.wires) == 3


def test_a_result_shows_counts_times_and_failures():
    picture = Picture(sorting_flow().run(['{"n": 10}'] * 1200 + ['{"n": 1}'] * 3 + ["{"] * 2).draw())
    picture.assert_tidy()
    assert re.fullmatch(r"1,205 in · 1,205 out · <?[\d.]+ m?s", picture.node("Read").words[2])
    assert "troubled" in picture.node("Read").classes
    assert "troubled" not in picture.node("Pick").classes
    assert picture.node("Pick").words[3:] == ("3 ended at unmatched",)
    assert picture.node("big").words[1] == "1,200 FlowFiles"
    assert "idle" in picture.node("never").classes
    assert {label.words[0] for label in picture.labels} == {"matched · 1,203", "failure · 2", "big · 1,200", "never"}


def test_copies_of_a_group_have_their_own_counts():
    copies = [chain(processor("step", name=name), name=name) for name in ["used", "spare"]]
    top = around(copies[0]) | {"processGroups": copies[::-1]}
    top["outputPorts"].append(port("other"))
    top["inputPorts"].append(port("second"))
    top["connections"] += [
        connection("second", "in") | {"destination": {"id": "in", "groupId": "spare"}},
        connection("out", "other") | {"source": {"id": "out", "groupId": "spare"}},
    ]
    picture = Picture(hr.Flow.load(download(top)).run({"in": ["a", "b"]}).draw())
    assert picture.node("used").words[2].startswith("2 in · 2 out")
    assert "idle" in picture.node("spare").classes


def test_a_failed_run_marks_where_it_failed():
    with pytest.raises(hr.FlowFailed) as at_port:
        sorting_flow(strict=True).run(["{"])
    assert "failed" in Picture(at_port.value.result.draw()).node("bad").classes
    assert pickle.loads(pickle.dumps(at_port.value)).port == "bad"

    with pytest.raises(hr.FlowFailed) as at_processor:
        hr.Flow.load(download(chain(processor("a"), processor("b", {"x": "${literal(1):divide(0)}"})))).run([""])
    picture = Picture(at_processor.value.result.draw())
    assert [node.words[0] for node in picture.nodes if "The run failed here" in node.words] == ["b"]
    assert at_processor.value.result["out"] == []


def hostile_flow():
    group = chain(processor("a", name=HOSTILE), name=HOSTILE)
    group["connections"][1]["selectedRelationships"] = [HOSTILE]
    return hr.Flow.load(download(around(group, name=HOSTILE + "!")))


def test_names_stay_text_in_svg():
    root = Picture(hostile_flow().draw()).root
    assert {it.tag.removeprefix(SVG) for it in root.iter()} == {"svg", "style", "g", "rect", "text", "title", "path"}
    assert HOSTILE.replace("\0", "\ufffd") in [title.text for title in root.iter(f"{SVG}title")]


def test_names_stay_text_in_mermaid():
    [label] = re.findall(r'\|"(.*)"\|', hostile_flow().draw("mermaid"))
    assert not set(re.sub(r"#\d+;", "", label)) & set('<>"&`%\\#')
    assert re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) == HOSTILE.replace("\0", "\ufffd")


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_reads_the_dot_and_names_stay_text():
    drawn = subprocess.run(
        ["dot", "-Tjson"], input=hostile_flow().draw("dot").encode(), capture_output=True, check=True
    )
    edges = json.loads(drawn.stdout)["edges"]
    assert len(edges) == 4
    assert [op["text"] for edge in edges for op in edge.get("_ldraw_", []) if "text" in op] == [
        HOSTILE.replace("\0", "\ufffd")
    ]


def test_a_saved_flow_is_laid_out_for_the_canvas(tmp_path):
    flow = sorting_flow()
    again = flow.add("RetryFlowFile", terminate=["failure"])
    flow.input("in") >> again
    again["retry"] >> again
    again["retries_exceeded"] >> flow.output("bad")
    flow.save(tmp_path / "flow.json")
    group = json.loads((tmp_path / "flow.json").read_text())["flowContents"]

    def shape(x, y, width, height):
        return Shape(x, y, x + width, y + height)

    sizes = {"processors": (352, 128), "inputPorts": (240, 48), "outputPorts": (240, 48)}
    boxes = {
        it["identifier"]: shape(it["position"]["x"], it["position"]["y"], *sizes[key])
        for key in sizes
        for it in group[key]
    }
    labels = []
    for it in group["connections"]:
        bends = [(bend["x"], bend["y"]) for bend in it["bends"]]
        x, y = bends[it["labelIndex"]]
        labels.append(shape(x - 120, y - 24, 240, 48))
        assert not any(box.overlaps(stretch(*pair)) for pair in pairwise(bends) for box in boxes.values())
        source, destination = (boxes[it[end]["id"]] for end in ["source", "destination"])
        assert source is destination or source.bottom < destination.top
    assert not any(a.overlaps(b) for a, b in combinations([*boxes.values(), *labels], 2))


def test_a_loaded_flow_keeps_its_positions(tmp_path):
    hr.Flow.load(download(chain(processor("a", position={"x": 7.0, "y": -9.0})))).save(tmp_path / "flow.json")
    [saved] = json.loads((tmp_path / "flow.json").read_text())["flowContents"]["processors"]
    assert saved["position"] == {"x": 7.0, "y": -9.0}


def graph(folder, *arguments):
    command = [sys.executable, "-m", "headrace", "graph", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=60)


def test_the_command_writes_each_format(tmp_path):
    hr.Flow.load(download(chain(processor("a", name="Größe")))).save(tmp_path / "flow.json")
    assert Picture(graph(tmp_path, "flow.json").stdout).node("Größe")
    assert graph(tmp_path, "flow.json", "--format", "dot").stdout.startswith('digraph "orders" {')
    assert graph(tmp_path, "flow.json", "--output", "flow.mmd").stdout == ""
    assert (tmp_path / "flow.mmd").read_text(encoding="utf-8").splitlines() == [
        "flowchart TD",
        '  n1(["in"])',
        '  n2(["out"])',
        '  n3("Größe<br>UpdateAttribute")',
        "  n1 --> n3",
        '  n3 -->|"success"| n2',
    ]


@pytest.mark.parametrize(
    ("arguments", "message"), [(["absent.json"], "absent.json"), (["a.json", "-o", "a.png"], ".png")]
)
def test_the_command_says_what_it_cannot_do(tmp_path, arguments, message):
    done = graph(tmp_path, *arguments)
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (1, "", [])
    assert message in done.stderr
    assert "Traceback" not in done.stderr

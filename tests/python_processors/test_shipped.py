"""Built-in types that are written in Python. A copy of the package gets one more, as a contributor would add it."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import headrace as hr

MODULE = '''
from pathlib import Path

from headrace._shipped.api import Dynamic, Failure, Output, Problem, Processor, Property


class PutShelf(Processor):
    """Puts things on a shelf."""

    package = "org.apache.nifi.processors.shelf"
    formerly = ["org.apache.nifi.processors.old.PutRack"]
    requires = ["shelf>=1.3,<2"]
    relationships = {"success": "Put.", "failure": "Not put."}

    label = Property("Label", "A label.", default="none", expressions="attributes", formerly=["label"])
    password = Property("Password", "A secret.", sensitive=True)
    extras = Dynamic("An attribute.")

    def check(self):
        import shelf

        if self.label.value == shelf.VERSION:
            yield Problem("unsupported", "that label", "use another", "Label")

    def process(self, file):
        import shelf

        if not file.text:
            raise Failure("it is empty")
        extras = {name: value.value for name, value in self.extras.items()}
        return [Output(f"{word} {self.text(self.label, file)} {shelf.VERSION}", extras) for word in file.text.split()]


class GetShelf(Processor):
    """Takes things off a shelf."""

    is_source = True
    keeps = "How many were taken."
    relationships = {"success": "Taken."}

    receipt = Property("Receipt", "A file that is made on a commit.", required=True)

    def poll(self):
        self.state["taken"] = str(int(self.state.get("taken", 0)) + 1)
        return Output(self.state["taken"], on_commit=Path(self.receipt.value).touch)
'''

PRELUDE = """
import json, sys
import headrace as hr
from headrace.testing import Runner

def flow_of(type, properties):
    flow = hr.Flow("shelves")
    flow.input("in") >> flow.add(type, properties, terminate=["failure"]) >> flow.output("out")
    return flow
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    site, home = tmp_path_factory.mktemp("site"), Path(hr.__file__).parents[1]
    for name in ("headrace", "nifiapi"):
        shutil.copytree(
            home / name, site / name, copy_function=os.symlink, ignore=shutil.ignore_patterns("__pycache__")
        )
    # Python follows a script's link to find its folder.
    (site / "headrace/_host/worker.py").unlink()
    shutil.copy(home / "headrace/_host/worker.py", site / "headrace/_host")
    (site / "headrace/_shipped/shelves").mkdir()
    (site / "headrace/_shipped/shelves/put.py").write_text(MODULE)
    return site


@pytest.fixture
def python(site, tmp_path):
    def run(script):
        command = [sys.executable, "-c", PRELUDE + textwrap.dedent(script)]
        environment = {**os.environ, "PYTHONPATH": str(site)}
        return json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment))

    return run


def test_a_run_installs_and_former_names_work(python, wheel):
    wheel("shelf", "1.5")
    wheel("shelf", "2.0")
    script = """
        with Runner("org.apache.nifi.processors.old.PutRack", {"label": "${x}", "more": "m"}) as runner:
            for text in ("a b", "c", ""):
                runner.enqueue(text, {"x": "y"})
            runner.run()
        print(json.dumps({k: [[f.text, f.attributes.get("more")] for f in v] for k, v in runner.outputs.items()}))
    """
    assert python(script) == {
        "success": [["a y 1.5", "m"], ["b y 1.5", "m"], ["c y 1.5", "m"]],
        "failure": [["", None]],
    }


@pytest.mark.parametrize(("present", "used"), [("1.2", "1.11"), ("1.10", "1.10"), ("2.0", "1.11")])
def test_a_package_at_hand_is_used_only_within_the_bounds(python, wheel, tmp_path, present, used):
    wheel("shelf", "1.11")
    (tmp_path / "shelf.py").write_text(f"VERSION = {present!r}")
    (tmp_path / f"shelf-{present}.dist-info").mkdir()
    (tmp_path / f"shelf-{present}.dist-info/METADATA").write_text(f"Name: shelf\nVersion: {present}\n")
    assert python('print(json.dumps(flow_of("PutShelf", {}).run(["a"])["out"][0].text))') == f"a none {used}"


def test_validation_installs_nothing_and_a_run_checks_the_rest(python, wheel, tmp_path):
    wheel("shelf", "1.5")
    assert python('print(json.dumps(flow_of("PutShelf", {"Label": "1.5"}).validate()))') == []
    assert not (tmp_path / "uv-cache").exists()
    script = 'print(json.dumps([each.kind for each in Runner("PutShelf", {"Label": "1.5"}).validate()]))'
    assert python(script) == ["unsupported"]


def test_a_saved_flow_has_the_java_name_and_no_secret(python, tmp_path):
    python('flow_of("PutShelf", {"Password": "hunter2"}).save("built.json"); print(0)')
    document = json.loads((tmp_path / "built.json").read_text())
    [processor] = document["flowContents"]["processors"]
    assert (processor["type"], processor["properties"]) == ("org.apache.nifi.processors.shelf.PutShelf", {})

    processor.update(properties={"Password": "hunter2"}, propertyDescriptors={})
    (tmp_path / "bare.json").write_text(json.dumps(document))
    python('hr.Flow.load("bare.json").save("saved.json"); print(0)')
    assert "hunter2" not in (tmp_path / "saved.json").read_text()


def test_a_source_keeps_state_and_hears_of_the_commit(python, tmp_path):
    script = """
        with Runner("GetShelf", {"Receipt": "receipt"}) as runner:
            runner.run(2)
        print(json.dumps([file.text for file in runner["success"]]))
    """
    assert python(script) == ["1", "2"]
    assert (tmp_path / "receipt").exists()


def test_only_a_flow_that_uses_one_imports_it(python):
    script = """
        flow_of("ReplaceText", {}).run(["x"])
        before = "headrace._shipped" in sys.modules
        flow_of("PutShelf", {})
        print(json.dumps([before, *(f"headrace._shipped.{name}" in sys.modules for name in ("shelves.put", "xml"))]))
    """
    assert python(script) == [False, True, False]


def test_the_catalog_lists_them_like_native_types(python, wheel):
    specs = python('from headrace import _core; _core.main(["components", "PutShelf", "--json"])')
    assert [(each["name"], each["former_names"]) for each in specs[0]["properties"]] == [
        ("Label", ["label"]),
        ("Password", []),
        ("(any name)", []),
    ]

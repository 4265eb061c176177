"""Discovery, imports, dependencies and NARs."""

import zipfile
from pathlib import Path

import pytest

import headrace as hr


def saying(expression):
    return f"def transform(self, context, file):\n    return Result('success', contents=str({expression}))"


def said(runner):
    runner.enqueue("")
    runner.run()
    return runner["success"][-1].text


def test_a_package_runs_its_helpers_first_and_no_other_processor(workers):
    workers.module("my-package/__init__.py", "raise SystemExit('never run')")
    workers.module("my-package/a.py", "from b import WORD")
    workers.module("my-package/b.py", "WORD = 'helped'")
    workers.write("import not_installed", "Other", "my-package/other.py")
    workers.write("import a\n" + saying("self.a.WORD"), file="my-package/probe.v2.py")
    assert said(workers.open()) == "helped"
    assert not list(workers.path.rglob("__pycache__"))


@pytest.mark.parametrize("file", ["plain-folder/Probe.py", "package/deeper/Probe.py"])
def test_discovery_goes_no_deeper_than_nifis(workers, file):
    workers.module("package/__init__.py", "")
    workers.module("package/deeper/__init__.py", "")
    workers.write(saying(1), file=file)
    with pytest.raises(hr.InvalidFlow, match="no built-in or Python processor type"):
        workers.open()


def test_the_class_that_was_asked_for_is_the_one_that_runs(workers):
    first, second = workers.write(saying("'A'"), "A"), workers.write(saying("'B'"), "B")
    second.write_text(first.read_text() + "\n" + second.read_text())
    first.unlink()
    assert said(workers.open("B")) == "B"


def test_a_file_that_does_not_parse_hides_only_its_own_processor(workers):
    workers.write("def transform(:", "Broken")
    assert said(workers.runner(saying(1))) == "1"
    with pytest.raises(hr.InvalidFlow, match=r"Broken\.py cannot be parsed"):
        workers.open("Broken")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: ("# coding: latin-1\n" + text).encode("latin-1"),
    ],
)
def test_source_as_editors_save_it(workers, save):
    path = workers.write(saying("'ø'"))
    path.write_bytes(save(path.read_text(encoding="utf-8")))
    assert said(workers.open()) == "ø"


def test_a_missing_folder_is_named(workers):
    with pytest.raises(hr.InvalidFlow, match="nowhere does not exist"):
        workers.open(extensions=[workers.path / "nowhere"])


def test_an_import_error_is_an_environment_problem(workers):
    (problem,) = workers.runner("import not_installed").validate()
    assert problem.kind == "environment"
    assert "No module named 'not_installed'" in problem.cause


def test_a_worker_sees_the_hosts_packages_only_when_asked(workers):
    code = "[bool(__import__('importlib.util').util.find_spec(name)) for name in ('pytest', 'Probe_', 'java')]"
    workers.module("Probe_.py", "")
    assert workers.evaluate(code) == [False, False, False]
    assert workers.evaluate(code, host_environment=True) == [True, False, False]


def test_py4j_can_be_imported(workers):
    assert said(workers.runner("from py4j.protocol import Py4JJavaError\n" + saying(1))) == "1"


def test_an_api_folder_extends_nifiapi(workers, tmp_path):
    (tmp_path / "api/nifiapi/custom").mkdir(parents=True)
    (tmp_path / "api/nifiapi/custom/words.py").write_text("from common import WORD")
    (tmp_path / "api/common.py").write_text("WORD = 'shared'")
    body = "from nifiapi.custom.words import WORD\n" + saying("self.WORD")
    assert said(workers.runner(body, extensions=[workers.path, tmp_path / "api"])) == "shared"


def test_both_kinds_of_dependency_go_into_an_environment_that_ends_with_the_processor(workers, wheel):
    wheel("listed", "1.0")
    wheel("inline", "2.0")
    (workers.path / "requirements.txt").write_text("listed\r\n", encoding="utf-8-sig")
    workers.write("import inline, listed\n" + saying("sys.prefix"), dependencies=["inline"])
    with workers.open() as runner:
        environment = Path(said(runner))
        assert list(environment.rglob("listed-1.0.dist-info"))
    assert not environment.exists()


def test_the_real_nifiapi_comes_before_an_installed_one(workers, wheel):
    wheel("nifiapi", "9.0")
    workers.write(saying("hasattr(sys.modules['nifiapi'], 'VERSION')"), dependencies=["nifiapi"])
    assert said(workers.open()) == "False"


def test_a_dependency_that_will_not_install_is_an_environment_problem(workers, wheel):
    workers.write(saying(1), dependencies=["not-on-the-shelf"])
    (problem,) = workers.open().validate()
    assert problem.kind == "environment"
    assert "dependencies cannot be installed" in problem.cause
    assert "not-on-the-shelf" in problem.cause


def test_no_installer_runs_for_a_type_without_dependencies(workers, monkeypatch):
    monkeypatch.setattr("uv.find_uv_bin", lambda: "/no/such/uv")
    (workers.path / "requirements.txt").write_text("# Nothing yet.\n\n")
    assert said(workers.runner(saying(1))) == "1"


@pytest.mark.parametrize("named", ["the folder", "the file"])
def test_a_nar_brings_its_packages_and_installs_nothing(workers, named):
    source = workers.write(
        "import bundled, helper\n" + saying("self.bundled.A + self.helper.B"), dependencies=["bundled"]
    )
    with zipfile.ZipFile(nar := workers.path / "probe-1.nar", "w") as archive:
        archive.writestr("META-INF/MANIFEST.MF", "Nar-Group: example\nNar-Id: probe\nNar-Version: 1\n")
        archive.writestr("NAR-INF/bundled-dependencies/bundled/__init__.py", "A = 'a'")
        archive.writestr("helper.py", "B = 'b'")
        archive.write(source, "Probe.py")
    source.unlink()
    assert said(workers.open(extensions=[nar if named == "the file" else workers.path])) == "ab"


def test_a_damaged_nar_is_named(workers):
    (workers.path / "cut.nar").write_bytes(b"PK\x03\x04")
    with pytest.raises(hr.InvalidFlow, match=r"cut\.nar cannot be unpacked"):
        workers.open()

"""The examples pass their own tests and the type checker, and the extension's stub says what the extension has."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def assert_passes(folder, module, *arguments):
    done = subprocess.run([sys.executable, "-m", module, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("example", sorted(file.parent.name for file in ROOT.glob("examples/*/pytest.ini")))
def test_an_example_passes_its_tests(example):
    assert_passes(ROOT / "examples" / example, "pytest", "-m", "not model")


@pytest.mark.model
def test_documents_are_embedded_with_a_real_model():
    assert_passes(ROOT / "examples/embed_documents", "pytest", "-m", "model")


def test_mypy_accepts_the_examples_and_a_new_project(tmp_path):
    assert_passes(tmp_path, "headrace", "new", "Shout")
    assert_passes(ROOT, "mypy", "--strict", "examples", tmp_path / "Shout")


def test_the_stub_matches_the_extension(tmp_path):
    # PyO3 lists every name in an `__all__`, which the stub has no reason to repeat.
    (tmp_path / "allowed").write_text(r"headrace\._core\.__all__")
    assert_passes(tmp_path, "mypy.stubtest", "headrace._core", "--allowlist", "allowed")


def test_the_contributing_page_shows_a_processor_that_is_compiled():
    assert (ROOT / "src/processors/text/modify_bytes.rs").read_text() in (ROOT / "CONTRIBUTING.md").read_text()

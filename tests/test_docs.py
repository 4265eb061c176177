"""The manual's links lead somewhere, and its examples run as they are printed."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MANUAL = sorted(ROOT.glob("docs/*.md"))
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def prose(page):
    return FENCED.sub("", page.read_text())


def links(page):
    """Each local link's file and anchor."""
    targets = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in targets]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = [
        f"{page.name}: {path.name}#{anchor}"
        for page in [*ROOT.glob("*.md"), *MANUAL, *ROOT.glob("examples/*/README.md")]
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert set(MANUAL) - {path for path, _ in links(ROOT / "README.md")} == set()


@pytest.mark.parametrize(
    "page",
    ["../README", "building", "databases", "durable", "formats", "json", "notebooks", "records", "running", "sql"],
)
def test_a_pages_python_runs_and_prints_what_it_says(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    blocks = FENCED.findall((ROOT / f"docs/{page}.md").read_text())
    code = "\n".join(block for language, block in blocks if language == "python")
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert code and done.returncode == 0, done.stderr
    assert set(re.findall(r"print\(.*\)  # (.*)", code)) <= set(done.stdout.splitlines())

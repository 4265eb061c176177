"""`headrace new`: a processor, its test and a flow, which work as they are written."""

import keyword
import re
import shlex
from pathlib import Path
from string import Template

from headrace._errors import HeadraceError
from headrace._flow import Flow

_TEMPLATES = Path(__file__).with_name("templates")


def new(name: str, output: str | None) -> str:
    """Writes the folder, and says what to do next."""
    templates = {
        f"processors/{name}.py": "processor",
        f"test_{re.sub(r'(?<=[a-z0-9])(?=[A-Z])', '_', name).lower()}.py": "test",
        "pytest.ini": "pytest",
        "README.md": "readme",
    }
    sources = {path: (_TEMPLATES / f"{template}.txt").read_text("utf-8") for path, template in templates.items()}
    _check_name(name, "".join(sources.values()))
    files = {path: Template(source).substitute(name=name) for path, source in sources.items()}
    files["sample.txt"] = "hello, world\n"

    folder = Path(output or name)
    for path in (*files, "flow.json"):
        if (folder / path).exists():
            raise HeadraceError(f"{folder / path} exists; name another folder with --output")
    (folder / "processors").mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        (folder / path).write_text(text, "utf-8")
    _save_flow(name, folder)
    return (
        f"Wrote {folder}. Next:\n\n"
        f"  cd {shlex.quote(str(folder))}\n"
        "  pytest\n"
        "  headrace run flow.json sample.txt --extensions processors --watch"
    )


def _check_name(name: str, templates: str) -> None:
    if not re.fullmatch(r"[A-Z][A-Za-z0-9_]*", name) or keyword.iskeyword(name):
        raise HeadraceError(f"{name!r} cannot name a processor; use a class name such as CleanAddress")
    if re.search(rf"^from \S+ import .*\b{name}\b|^{name} = ", templates, re.MULTILINE):
        raise HeadraceError(f"the processor or its test needs the name {name} for something else; choose another")


def _save_flow(name: str, folder: Path) -> None:
    with Flow(name, extensions=folder / "processors") as flow:
        processor = flow.add(name, terminate=["original"])
        flow.input("in") >> processor >> flow.output("out")
        processor["failure"] >> flow.output("failed", failure=True)
        flow.save(folder / "flow.json")

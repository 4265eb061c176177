"""`headrace package`: processors and their dependencies in one file, laid out as NiFi's Python NARs are."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

import uv

from headrace._errors import HeadraceError
from headrace._host import discovery
from headrace._host.discovery import Found


def package(
    source: str,
    output: str | None,
    name: str | None,
    version: str | None,
    group: str,
    platform: str | None,
    python_version: str | None,
) -> str:
    """Writes the NAR, and gives its path."""
    home = Path(os.path.abspath(source))
    processors = _processors(home)
    name = name or (processors[0].declaration.name if len(processors) == 1 else home.stem)
    version = version or _common_version(processors)
    manifest = _manifest({"group": group, "name": name, "version": version})
    nar = Path(output or f"{name}-{version}.nar")
    if nar.suffix != ".nar":
        raise HeadraceError(f"{nar} must end in .nar, or no host will find it")

    with tempfile.TemporaryDirectory() as scratch:
        root, archive = Path(scratch, "root"), Path(scratch, "archive")
        bundled = root / "NAR-INF/bundled-dependencies"
        bundled.mkdir(parents=True)
        _copy_code(home, root)
        _install(processors, bundled, {"--python-platform": platform, "--python-version": python_version})
        _pack(manifest, root, archive)
        nar.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(archive, nar)

    for found in processors:
        if found.declaration.kind == "function":
            print(f"note: {found.declaration.name} is a function, which NiFi cannot run", file=sys.stderr)
    return str(nar)


def _is_package(home: Path) -> bool:
    return (home / "__init__.py").is_file()


def _processors(home: Path) -> list[Found]:
    if not home.exists():
        raise HeadraceError(f"{home} does not exist")
    for syntax_error in discovery.unparsable([home], ""):
        raise HeadraceError(syntax_error)
    # Discovery does not look into a package's packages.
    found = [each for each in discovery.search([home]) if not (_is_package(home) and each.is_in_package)]
    if not found:
        raise HeadraceError(f"there is no processor in {home}; name its file, its package, or the folder that holds it")
    return found


def _common_version(processors: Sequence[Found]) -> str:
    versions = {found.declaration.version for found in processors}
    if len(versions) > 1 or discovery.NO_VERSION in versions:
        raise HeadraceError("the processors do not declare one version; give the NAR's with --version")
    return versions.pop()


def _manifest(coordinates: dict[str, str]) -> str:
    for option, value in coordinates.items():
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.+-]{0,99}", value):
            raise HeadraceError(f"{value!r} cannot be a NAR's {option}; give --{option} letters, digits and _.+-")
    return "Manifest-Version: 1.0\nNar-Group: {group}\nNar-Id: {name}\nNar-Version: {version}\n".format(**coordinates)


def _copy_code(home: Path, root: Path) -> None:
    def left_out(folder: str, names: list[str]) -> list[str]:
        return [
            name
            for name in names
            if name.startswith(".")
            or name.endswith(".nar")
            or name == "__pycache__"
            or os.path.isfile(os.path.join(folder, name, "pyvenv.cfg"))
        ]

    if home.is_file():
        shutil.copy(home, root)
    else:
        shutil.copytree(home, root / home.name if _is_package(home) else root, ignore=left_out, dirs_exist_ok=True)


def _install(processors: Sequence[Found], target: Path, host: dict[str, str | None]) -> None:
    """Resolves every processor's dependencies together, since the types of one NAR share its packages."""
    requirements = [
        str(found.file.with_name(word)) if word == "requirements.txt" else word
        for found in processors
        for word in found.requirements()
    ]
    if not requirements:
        return
    command = [uv.find_uv_bin(), "--quiet", "--color=never", "--no-python-downloads", "pip", "install"]
    command += ["--python", sys.executable, "--target", str(target)]
    command += [f"{option}={value}" for option, value in host.items() if value]
    folder = processors[0].file.parent
    done = subprocess.run(command + requirements, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise HeadraceError(f"the dependencies cannot be installed:\n{done.stderr.rstrip()}")
    # Scripts name this machine's interpreter, so they are of no use on another.
    shutil.rmtree(target / "bin", ignore_errors=True)
    (target / ".lock").unlink(missing_ok=True)


def _pack(manifest: str, root: Path, file: Path) -> None:
    """Entries are sorted and carry no time, so the same files give the same NAR."""
    with zipfile.ZipFile(file, "w") as archive:
        # Java wants the manifest first, and NiFi makes only the folders that have an entry.
        archive.writestr(zipfile.ZipInfo("META-INF/"), b"")
        archive.writestr(zipfile.ZipInfo("META-INF/MANIFEST.MF"), manifest)
        for path in sorted(root.rglob("*")):
            entry = zipfile.ZipInfo.from_file(path, path.relative_to(root), strict_timestamps=False)
            entry.date_time = zipfile.ZipInfo().date_time
            if entry.is_dir():
                archive.writestr(entry, b"")
                continue
            entry.compress_type = zipfile.ZIP_DEFLATED
            with path.open("rb") as content, archive.open(entry, "w") as packed:
                shutil.copyfileobj(content, packed)

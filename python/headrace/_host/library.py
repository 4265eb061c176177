"""The processor types that an engine can use: those in its extension folders and NARs, and those handed to it."""

import os
import sys
import threading
from pathlib import Path
from typing import Any

from headrace._host import discovery
from headrace._host.problems import Problem


class Library:
    def __init__(self, places: list[Path], unpack_into: Path) -> None:
        self._places, self._unpack_into = places, unpack_into
        self._unpacked: dict[tuple[Path, int], Path] = {}
        self._still_packed: dict[Path, Path] = {}
        self._lock = threading.Lock()

    def types(self) -> list[dict[str, Any]]:
        with self._lock:
            return [found.declaration._asdict() for found in discovery.search(self._homes([]))]

    def find(self, name: str, version: str | None) -> dict[str, Any]:
        """How to load the type, or why it cannot be had; neither if there is no trace of it."""
        with self._lock:
            try:
                return {"ok": self._find(name, version)}
            except Problem as problem:
                return {"error": problem.fields()}

    def _find(self, name: str, version: str | None) -> dict[str, Any] | None:
        obstacles: list[str] = []
        homes = self._homes(obstacles)
        candidates = list(discovery.search(homes, name))
        if found := discovery.choose(candidates, version):
            return self._recipe(found, homes)
        if candidates:
            versions = ", ".join(sorted({found.declaration.version for found in candidates}))
            raise Problem("environment", f"there is no version {version} of {name}", f"ask for one of {versions}")
        for obstacle in (*discovery.unparsable(homes, name), *obstacles):
            raise Problem("environment", obstacle, "correct it, or leave it out of the extensions")
        for problem, fix in discovery.undeclared(homes, name):
            raise Problem("environment", problem, fix)
        return None

    def _recipe(self, found: discovery.Found, homes: list[Path]) -> dict[str, Any]:
        # A folder that adds to `nifiapi` stands for NiFi's own `api` folder, which every processor can import from.
        path = [home for home in homes if os.path.isdir(home / "nifiapi")]
        if found.is_in_nar:
            path += [found.home, found.home / "NAR-INF/bundled-dependencies"]
        if nar := self._still_packed.pop(found.home, None):
            _unpack(nar, found.home, dependencies=True)
        return {
            "declaration": found.declaration._asdict(),
            "file": str(found.file),
            "in_package": found.is_in_package,
            "requirements": found.requirements(),
            "path": [str(folder) for folder in path],
            "api_path": list(getattr(sys.modules.get("nifiapi"), "__path__", [])),
            "host_path": [os.path.abspath(folder) for folder in sys.path],
            "interpreter": sys.executable,
            "entry_point": str(Path(__file__).with_name("worker.py")),
        }

    def _homes(self, obstacles: list[str]) -> list[Path]:
        homes = []
        for place in self._places:
            if not os.access(place, os.R_OK):
                obstacles.append(f"the extensions folder {place} does not exist or cannot be read")
                continue
            is_nar = place.suffix == ".nar" and place.is_file()
            homes += [] if is_nar else [place]
            for nar in [place] if is_nar else filter(Path.is_file, sorted(place.glob("*.nar"))):
                try:
                    homes.append(self._open(nar))
                except Problem as problem:
                    obstacles.append(problem.problem)
        return homes

    def _open(self, nar: Path) -> Path:
        """Unpacks the code. The bundled packages, which can be large, wait until one of its types is used."""
        key = (nar, nar.stat().st_mtime_ns)
        if key not in self._unpacked:
            home = self._unpack_into / f"{len(self._unpacked)}-{nar.name}"
            (home / "NAR-INF").mkdir(parents=True, exist_ok=True)
            _unpack(nar, home, dependencies=False)
            self._unpacked[key], self._still_packed[home] = home, nar
        return self._unpacked[key]


def _unpack(nar: Path, home: Path, dependencies: bool) -> None:
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(nar) as archive:
            archive.extractall(
                home, [name for name in archive.namelist() if name.startswith("NAR-INF/") == dependencies]
            )
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise Problem("environment", f"{nar} cannot be unpacked: {error}", "build the NAR again") from error

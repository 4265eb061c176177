"""A flow with all that it needs from this machine, to be opened on another."""

import io
import json
import tarfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from headrace._flow import Flow

_LEFT_BEHIND = {"__pycache__", ".git", ".venv"}


@dataclass(frozen=True)
class Parcel:
    """It holds the flow's sensitive values."""

    definition: str
    options: dict[str, Any]
    parameter_file: tuple[str, bytes] | None
    folders: list[tuple[str, bytes]]
    """Each extensions folder's name, and a tar archive of it."""
    classes: list[Any]

    @classmethod
    def of(cls, flow: Flow) -> "Parcel":
        options = {
            "parameters": flow._parameters,
            "failure_ports": flow._failure_ports,
            "host_environment": flow._host_environment,
            "processes": flow._processes,
        }
        file = Path(flow._parameter_file) if flow._parameter_file else None
        return cls(
            flow._definition().text_with_secrets(),
            options,
            (file.name, file.read_bytes()) if file else None,
            [(Path(folder).name, _pack(Path(folder))) for folder in flow._folders],
            list(flow._classes.values()),
        )

    def open(self, home: Path) -> Flow:
        """The flow, with its files in a folder that outlives it."""
        extensions, parameter_file = [], None
        for number, (name, archive) in enumerate(self.folders):
            extensions.append(home / str(number) / name)
            with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
                tar.extractall(extensions[-1].parent, filter="data")
        if self.parameter_file:
            parameter_file = home / self.parameter_file[0]
            parameter_file.write_bytes(self.parameter_file[1])
        document = json.loads(self.definition)
        flow = Flow.load(document, extensions=extensions, parameter_file=parameter_file, **self.options)
        for processor in self.classes:
            flow._adopt(processor)
        return flow


def _pack(folder: Path) -> bytes:
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w", dereference=True) as tar:
        tar.add(folder, folder.name, filter=lambda member: None if Path(member.name).name in _LEFT_BEHIND else member)
    return archive.getvalue()

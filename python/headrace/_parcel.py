"""A flow with all that it needs from this machine, to be opened on another."""

import io
import json
import tarfile
from pathlib import Path
from typing import Any

from headrace._flow import Flow

_LEFT_BEHIND = {"__pycache__", ".git", ".venv"}


class Parcel:
    """It holds the flow's sensitive values, so it is no dataclass, whose fields Ray copies into its metadata."""

    def __init__(self, flow: Flow) -> None:
        file = Path(flow._parameter_file) if flow._parameter_file else None
        self.definition = flow._definition().text_with_secrets()
        self.options: dict[str, Any] = {
            "parameters": flow._parameters,
            "failure_ports": flow._failure_ports,
            "host_environment": flow._host_environment,
            "processes": flow._processes,
        }
        self.parameter_file = (file.name, file.read_bytes()) if file else None
        self.folders = [(Path(folder).name, _pack(Path(folder))) for folder in flow._folders]
        self.classes = list(flow._classes.values())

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

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from headrace._shipped import java
from headrace._shipped.api import Failure, FlowFile, Output, Problem, Processor, Property
from headrace._shipped.hdfs._hadoop import Hadoop
from headrace._shipped.hdfs._webhdfs import Status, permissions
from headrace._shipped.kinds import Count, PerFile, Switch
from headrace._shipped.plain import compact

_OLD = "gethdfsfileinfo-"
_ALL, _BY_FOLDER, _SINGLY = (f"{_OLD}group-{name}" for name in ("all", "parent-dir", "none"))
_ATTRIBUTES, _CONTENT = f"{_OLD}dest-attr", f"{_OLD}dest-content"


@dataclass
class _Node:
    path: str
    status: Status
    size: int = 0
    files: int = 0
    folders: int = 1
    was_listed: bool = False
    error: str | None = None
    children: list[_Node] = field(default_factory=list)

    @property
    def is_folder(self) -> bool:
        return bool(self.status["type"] == "DIRECTORY")

    def facts(self) -> dict[str, Any]:
        facts = {
            "objectName": posixpath.basename(self.path),
            "path": posixpath.dirname(self.path),
            "type": self.status["type"].lower().removeprefix("sym"),
            "owner": self.status["owner"],
            "group": self.status["group"],
            "lastModified": self.status["modificationTime"],
            "length": self.size if self.is_folder else self.status["length"],
            "replication": self.status["replication"],
            **({"countFiles": self.files, "countDirs": self.folders} if self.is_folder else {}),
            "permissions": permissions(self.status),
            **({"status": self.error} if self.error else {}),
        }
        return {name: str(value) for name, value in facts.items()}

    def tree(self, depth: float) -> dict[str, Any]:
        below = [each.tree(depth - 1) for each in self.children if depth]
        return self.facts() | ({"content": below} if below else {})

    def upwards(self) -> Iterator[_Node]:
        """The files and the directories that were listed, each directory after what is in it."""
        for child in self.children:
            yield from child.upwards()
        if self.was_listed or not self.is_folder:
            yield self


class GetHDFSFileInfo(Hadoop, Processor):
    """Describes a file or a tree of directories in HDFS, as JSON or as attributes.

    A directory's length and counts cover all that is in it, whatever the filters say. A path that is a file is
    described with any grouping, where NiFi says nothing of it unless results are not grouped.
    """

    input_is_optional = True
    relationships = {
        "success": "The descriptions.",
        "original": "The FlowFile that asked.",
        "not found": "There is no such path.",
        "failure": "HDFS could not be asked.",
    }
    writes = {
        "hdfs.*": "`objectName`, `path`, `type`, `owner`, `group`, `lastModified`, `length`, `replication`, "
        "`permissions`, `count.files` and `count.dirs`.",
        "hdfs.full.tree": "A group, as JSON.",
        "hdfs.status": "What went wrong.",
    }

    target = PerFile("Full Path", "The file or directory.", required=True, formerly=[_OLD + "full-path"])
    recursive = Switch(
        "Recurse Subdirectories",
        "Whether the directories in it are listed too.",
        default="true",
        formerly=[_OLD + "recurse-subdirs"],
    )
    folder_pattern = PerFile("Directory Filter", "What a directory's name must match.", formerly=[_OLD + "dir-filter"])
    file_pattern = PerFile("File Filter", "What a file's name must match.", formerly=[_OLD + "file-filter"])
    excluded = PerFile("Exclude Files", "What it must not match.", formerly=[_OLD + "file-exclude-filter"])
    skips_folders = Switch(
        "Ignore Dotted Directories",
        "Whether those that start with a dot are left out.",
        default="true",
        formerly=[_OLD + "ignore-dotted-dirs"],
    )
    skips_files = Switch(
        "Ignore Dotted Files", "The same for files.", default="true", formerly=[_OLD + "ignore-dotted-files"]
    )
    grouping = Property(
        "Group Results",
        "Whether there is a FlowFile for all, for each directory, or for each entry.",
        default=_ALL,
        choices=[_ALL, _BY_FOLDER, _SINGLY],
        formerly=[_OLD + "group"],
    )
    batch_size = Count(
        "Batch Size",
        "Without groups: the entries in a FlowFile's content, one to a line.",
        formerly=[_OLD + "batch-size"],
    )
    destination = Property(
        "Destination",
        "Where a description goes.",
        default=_CONTENT,
        choices=[_ATTRIBUTES, _CONTENT],
        formerly=[_OLD + "destination"],
    )

    def check(self) -> Iterable[Problem]:
        yield from super().check()
        if self.batch_size.isSet() and (self.text(self.grouping), self.text(self.destination)) != (_SINGLY, _CONTENT):
            yield Problem("invalid", "it is only for content without groups", "remove it", "Batch Size")

    def poll(self) -> list[Output]:
        try:
            return self.process(FlowFile(b""))
        except Failure as failure:
            return [Output(b"", failure.attributes, failure.relationship)]

    def process(self, file: FlowFile) -> list[Output]:
        try:
            path = self.hdfs.absolute(self.path(self.target, file))
            if not (status := self.hdfs.status(path)):
                raise Failure(f"{path} does not exist", {"hdfs.status": f"Path not found: {path}"}, "not found")
            root = _Node(path, status)
            if root.is_folder:
                self._fill(root, file)
        except OSError as error:
            raise Failure(error, {"hdfs.status": f"Failed due to: {error}"}) from None
        grouping = self.text(self.grouping) if root.is_folder else _SINGLY
        nodes = (
            [root] if grouping == _ALL else [each for each in root.upwards() if each.is_folder or grouping == _SINGLY]
        )
        depth = {_ALL: float("inf"), _BY_FOLDER: 1}.get(grouping or "", 0)
        trees = [compact(each.tree(depth)) for each in nodes]
        if self.text(self.destination) == _ATTRIBUTES:
            return [
                Output(b"", _attributes(node) | ({"hdfs.full.tree": tree} if depth else {}))
                for node, tree in zip(nodes, trees, strict=True)
            ]
        step = self.number(self.batch_size) or 1
        return [
            Output("\n".join(trees[at : at + step]), {"mime.type": "application/json"})
            for at in range(0, len(trees), step)
        ]

    def _fill(self, folder: _Node, file: FlowFile) -> None:
        folder.was_listed = True
        try:
            children = [_Node(*each) for each in self.hdfs.children(folder.path)]
        except (FileNotFoundError, PermissionError) as error:
            folder.error, children = f"Couldn't list directory: {error}", []
        for child in children:
            if child.is_folder and self.flag(self.recursive):
                self._fill(child, file)
                folder.folders += child.folders
            folder.files += child.files + (not child.is_folder)
            folder.size += child.size + child.status["length"]
            if self._is_wanted(child, file):
                folder.children.append(child)

    def _is_wanted(self, node: _Node, file: FlowFile) -> bool:
        name = posixpath.basename(node.path)
        if name.startswith(".") and self.flag(self.skips_folders if node.is_folder else self.skips_files):
            return False
        if not node.is_folder and (excluded := self.text(self.excluded, file)) and java.matches(excluded, name):
            return False
        return java.matches(self.text(self.folder_pattern if node.is_folder else self.file_pattern, file), name)


def _attributes(node: _Node) -> dict[str, str]:
    names = {"countFiles": "count.files", "countDirs": "count.dirs"}
    attributes = {f"hdfs.{names.get(name, name)}": text for name, text in node.facts().items()}
    return attributes | ({"hdfs.status": f"Error: {node.error}"} if node.error else {})

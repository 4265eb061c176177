import posixpath
from collections.abc import Iterable
from typing import Any

from headrace._core import PropertyValue
from headrace._shipped import java
from headrace._shipped.api import Failure, Output, Property
from headrace._shipped.file_schema import file_schema
from headrace._shipped.hdfs._hadoop import Aged
from headrace._shipped.hdfs._webhdfs import permissions
from headrace._shipped.kinds import Pattern, PerFlow, Switch
from headrace._shipped.listing import Entry, Listing

_PARTS, _NAME, _PATH = "filter-mode-directories-and-files", "filter-mode-files-only", "filter-mode-full-path"
_ABSENT: Any = PropertyValue(None)
_BY_TIME: Any = PropertyValue("timestamps")


class ListHDFS(Aged, Listing):
    """Lists the files of a directory in HDFS that are new since the last listing."""

    keeps = "The latest time listed, and the files that had it."
    writes = {
        "filename": "The file's name.",
        "path": "Its directory.",
        "hdfs.owner": "Its owner.",
        "hdfs.group": "Its group.",
        "hdfs.lastModified": "When it changed, in milliseconds since 1970.",
        "hdfs.length": "Its size.",
        "hdfs.replication": "Its number of replicas.",
        "hdfs.permissions": "Such as `rw-r--r--`.",
    }
    schema = file_schema(replication="int", symLink="boolean", encrypted="boolean", erasureCoded="boolean")
    time_keys = ("latest.timestamp",)
    id_prefix = "latest.file."
    strategy = _BY_TIME
    window = initial = cache = node = precision = _ABSENT

    directory = PerFlow("Directory", "Where the files are.", required=True)
    recursive = Switch("Recurse Subdirectories", "Whether the directories in it are listed too.", default="true")
    pattern = Pattern("File Filter", "What must match.", default=r"[^\.].*")
    mode = Property(
        "File Filter Mode",
        "Whether that is each part of the path, the name, or the whole path.",
        default=_PARTS,
        choices=[_PARTS, _NAME, _PATH],
        formerly=["file-filter-mode"],
    )

    def poll(self) -> Iterable[Output]:
        if seen := self.state.get("listing.timestamp"):
            # Older releases of NiFi kept no names.
            self.state = {"latest.timestamp": str(int(seen) + (seen == self.state.get("emitted.timestamp")))}
        return super().poll()

    def origin(self) -> list[str | None]:
        return [self.text(self.directory), self.text(self.pattern)]

    def entries(self, since: int) -> Iterable[Entry]:
        try:
            for path, status in self.hdfs.files(
                self.hdfs.absolute(self.path(self.directory)), self.flag(self.recursive)
            ):
                if status["modificationTime"] >= since and self._is_wanted(path) and self.is_of_age(status):
                    yield Entry(self.hdfs.url(path), status["modificationTime"], status["length"], (path, status))
        except OSError as error:
            raise Failure(error) from None

    def attributes(self, entry: Entry) -> dict[str, str]:
        record = self.record(entry) | {"length": entry.size}
        return {name: str(record[name.removeprefix("hdfs.")]) for name in self.writes}

    def record(self, entry: Entry) -> dict[str, Any]:
        path, status = entry.found
        return {
            "filename": posixpath.basename(path),
            "path": posixpath.dirname(path),
            "directory": False,
            "size": entry.size,
            "lastModified": entry.timestamp,
            "permissions": permissions(status),
            **{name: status[name] for name in ("owner", "group", "replication")},
            "symLink": status["type"] == "SYMLINK",
            "encrypted": status.get("encBit", False),
            "erasureCoded": status.get("ecBit", False),
        }

    def _is_wanted(self, path: str) -> bool:
        pattern, mode, parts = self.text(self.pattern), self.text(self.mode), path.split("/")
        if path.endswith("_COPYING_"):
            return False
        if mode == _PATH:
            return java.matches(pattern, path) or java.matches(pattern, self.hdfs.url(path))
        first = -1 if mode == _NAME else 2 if self.flag(self.recursive) else 1
        return all(java.matches(pattern, part) for part in parts[first:])

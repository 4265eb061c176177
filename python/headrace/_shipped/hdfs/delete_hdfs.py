import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from headrace._shipped.api import Failure, FlowFile, Output, Processor
from headrace._shipped.hdfs._hadoop import URL, Hadoop
from headrace._shipped.kinds import PerFile, Switch


class DeleteHDFS(Hadoop, Processor):
    """Deletes files or directories in HDFS. What does not exist counts as deleted."""

    input_is_optional = True
    relationships = {"success": "All is deleted.", "failure": "A copy for each path that is not."}
    writes = {
        "hdfs.filename": "The last name deleted.",
        "hdfs.path": "Its directory.",
        "hdfs.error.message": "Why it was not.",
        **URL,
    }

    target = PerFile(
        "Path",
        "A path, which may have `*`, `?`, `[a-z]` and `{one,two}` in it.",
        required=True,
        formerly=["file_or_directory"],
    )
    recursive = Switch(
        "Recursive", "Whether a directory goes with all that is in it.", default="true", formerly=["recursive"]
    )

    def poll(self) -> list[Output]:
        return self.process(FlowFile(b""))

    def process(self, file: FlowFile) -> list[Output]:
        try:
            pattern = self.path(self.target, file)
            is_glob = re.search(r"[][*?^{}]", pattern)
            paths = (
                list(self._glob(self.hdfs.absolute(pattern)))
                if is_glob
                else [pattern] * bool(self.hdfs.status(pattern))
            )
        except OSError as error:
            raise Failure(error) from None
        attributes, failures = {}, []
        for path in paths:
            shown = {"hdfs.filename": posixpath.basename(path)}
            shown["hdfs.path"] = posixpath.dirname(self.hdfs.url(path) if is_glob else path)
            try:
                self.hdfs.delete(path, self.flag(self.recursive))
                attributes = shown | {"hadoop.file.url": self.hdfs.url(path)}
            except OSError as error:
                self.logger.warn(f"{path} was not deleted: {error}")
                failures.append(Output(None, shown | {"hdfs.error.message": str(error)}, "failure"))
        return failures or [Output(None, attributes)]

    def _glob(self, pattern: str) -> Iterator[str]:
        if choice := re.search(r"(?<!\\)\{([^{}]*)\}", pattern):
            for each in choice[1].split(","):
                yield from self._glob(pattern[: choice.start()] + each + pattern[choice.end() :])
            return
        folder, name = posixpath.split(pattern)
        if not re.search(r"[*?[\\]", pattern):
            yield from [pattern] * bool(self.hdfs.status(pattern))
            return
        wanted = re.sub(r"\\(.)|\[\^", lambda found: f"[{found[1]}]" if found[1] else "[!", name)
        for parent in self._glob(folder):
            for path, status in self.hdfs.children(parent):
                if status["pathSuffix"] and fnmatchcase(status["pathSuffix"], wanted):
                    yield path

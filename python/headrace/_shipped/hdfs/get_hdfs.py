import posixpath
from collections.abc import Iterable

from headrace._shipped.api import Output
from headrace._shipped.hdfs._codecs import CODEC, unpacked
from headrace._shipped.hdfs._hadoop import Aged, Filtered
from headrace._shipped.kinds import Count, PerFlow, Period, Switch, Unused
from headrace._shipped.pickup import Collector, spooled


class GetHDFS(Aged, Filtered, Collector[None]):
    """Takes the files of a directory in HDFS. It deletes them only after the commit, where NiFi does so before."""

    writes = {"filename": "The file's name.", "path": "Its directory, from Directory on: `.` for that itself."}

    directory = PerFlow("Directory", "Where the files are.", required=True)
    recursive = Switch("Recurse Subdirectories", "Whether the directories in it are read too.", default="true")
    keeps_files = Switch("Keep Source File", "Whether files stay, and so are taken again.", default="false")
    name_only = Switch("Filter Match Name Only", "Has no effect, as in NiFi: the filter sees the name.", default="true")
    interval = Period("Polling Interval", "The time between two listings.", default="0 sec")
    batch_size = Count("Batch Size", "The most files to take at once.", default="100")
    buffer_size = Unused("IO Buffer Size")
    codec = CODEC

    def pace(self) -> tuple[int, float]:
        return self.number(self.batch_size) or 1, self.seconds(self.interval) or 0

    def candidates(self) -> Iterable[tuple[str, None]]:
        files = self.hdfs.files(self.path(self.directory), self.flag(self.recursive))
        return [(path, None) for path, status in files if self.is_wanted(path) and self.is_of_age(status)]

    def take(self, path: str, file: None) -> Output:
        name, content = unpacked(self.text(self.codec), path, self.hdfs.read(path))
        folder = posixpath.dirname(path.removeprefix(self.path(self.directory)).lstrip("/"))
        return Output(spooled(content), {"filename": name, "path": folder or "."}, came_from=self.hdfs.url(path))

    def finish(self, paths: list[str]) -> None:
        for path in [] if self.flag(self.keeps_files) else paths:
            self.hdfs.delete(path)

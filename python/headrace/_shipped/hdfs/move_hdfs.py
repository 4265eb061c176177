import posixpath

from headrace._shipped.api import Failure, FlowFile, Output, Processor, Property
from headrace._shipped.hdfs._hadoop import URL, Filtered, Placing
from headrace._shipped.kinds import PerFile
from headrace._shipped.pickup import spooled


class MoveHDFS(Filtered, Placing, Processor):
    """Moves or copies a file, or the files of a directory, within HDFS."""

    input_is_optional = True
    relationships = {"success": "One for each file that is in its new place.", "failure": "One for each that is not."}
    writes = {"filename": "The file's name.", "absolute.hdfs.path": "Its new directory.", **URL}

    conflict = Property(
        "Conflict Resolution Strategy",
        "What happens if the new path exists.",
        default="fail",
        choices=["replace", "ignore", "fail"],
    )
    source = PerFile("Input Directory or File", "What is moved.", default="${path}")
    directory = PerFile("Output Directory", "Where it goes. It is made if need be.", required=True)
    operation = Property("HDFS Operation", "Whether the original stays.", default="move", choices=["move", "copy"])

    def poll(self) -> list[Output]:
        return self.process(FlowFile(b""))

    def process(self, file: FlowFile) -> list[Output]:
        try:
            source = self.path(self.source, file)
            paths = [path for path, _ in self.hdfs.files(source, False) if path == source or self.is_wanted(path)]
        except OSError as error:
            raise Failure(error, {"hdfs.failure.reason": str(error)}, penalize=True) from None
        return [self._move(path, file) for path in paths]

    def _move(self, path: str, file: FlowFile) -> Output:
        try:
            folder = self.path(self.directory, file)
            target = posixpath.join(folder, posixpath.basename(path))
            conflict = self.text(self.conflict) if self.hdfs.status(target) else None
            if conflict == "ignore":
                return Output(b"")
            if conflict == "fail":
                raise FileExistsError(f"{target} exists")
            self.make_folder(folder, file)
            if self.text(self.operation) == "move":
                self.hdfs.rename(path, target, replaces=conflict == "replace")
            else:
                self.hdfs.write(target, spooled(self.hdfs.read(path)), permission=f"{0o666 & ~self.umask():o}")
        except OSError as error:
            self.logger.error(f"{path} was not moved: {error}")
            return Output(b"", None, "failure", penalize=True)
        self.give_away(target, file)
        return Output(b"", self.whereabouts(target), sent_to=self.hdfs.url(target))

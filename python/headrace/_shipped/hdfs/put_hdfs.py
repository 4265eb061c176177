import posixpath
import re

from headrace._shipped.api import Failure, FlowFile, Output, Processor, Property, validators
from headrace._shipped.hdfs._codecs import CODEC, CODECS
from headrace._shipped.hdfs._hadoop import URL, Placing
from headrace._shipped.kinds import Count, PerFile, Size, Switch, Unused
from headrace._shipped.pickup import file_name, pieces

_UMASK = validators.Validator("an octal umask such as 022", lambda text: re.fullmatch("0*[0-7]{1,3}", text))


class PutHDFS(Placing, Processor):
    """Writes the content to HDFS, under its `filename`. A name that leads out of the directory fails."""

    relationships = {"success": "It is written, or was to be ignored.", "failure": "It is not."}
    writes = {
        "filename": "The file's name.",
        "absolute.hdfs.path": "Its directory.",
        "target.dir.created": "Whether that was made.",
        **URL,
    }

    directory = PerFile("Directory", "Where the file goes. It is made if need be.", required=True)
    conflict = Property(
        "Conflict Resolution Strategy",
        "What happens if the file exists.",
        default="fail",
        choices=["replace", "ignore", "fail", "append"],
    )
    append_mode = Property(
        "Append Mode",
        "How content is appended.",
        default="DEFAULT",
        choices=["DEFAULT", "AVRO"],
        unsupported=True,
        depends_on={"Conflict Resolution Strategy": ["append"]},
    )
    strategy = Property(
        "Writing Strategy",
        "Whether the name starts with a dot until the file is whole.",
        default="writeAndRename",
        choices=["writeAndRename", "simpleWrite"],
        formerly=["writing-strategy"],
    )
    block_size = Size("Block Size", "In the place of `dfs.blocksize`.")
    buffer_size = Unused("IO Buffer Size")
    replication = Count("Replication", "In the place of `dfs.replication`.")
    mask = Property(
        "Permissions Umask",
        "In the place of `fs.permissions.umask-mode`.",
        validator=_UMASK,
        formerly=["Permissions umask"],
    )
    codec = CODEC
    locality = Switch("Ignore Locality", "Has no effect: the NameNode chooses the first DataNode.", default="false")
    source = Property("Resource Transfer Source", "What is written.", default="FLOWFILE_CONTENT", unsupported=True)
    file_service = Unused("File Resource Service")

    def umask(self) -> int:
        return int(text, 8) if (text := self.text(self.mask)) else super().umask()

    def process(self, file: FlowFile) -> Output:
        try:
            return self._put(file)
        except OSError as error:
            raise Failure(error, penalize=True) from None

    def _put(self, file: FlowFile) -> Output:
        folder, codec = self.path(self.directory, file), CODECS.get(self.text(self.codec) or "")
        path = posixpath.join(folder, file_name(file.attributes.get("filename")) + (codec.ending if codec else ""))
        is_new_folder = self.make_folder(folder, file)
        conflict = self.text(self.conflict) if self.hdfs.status(path) else None
        if conflict == "ignore":
            return Output()
        if conflict == "fail":
            raise FileExistsError(f"{path} exists")
        draft = path
        if conflict != "append" and self.text(self.strategy) == "writeAndRename":
            draft = posixpath.join(posixpath.dirname(path), "." + posixpath.basename(path))
        with file.open() as stream:
            content = codec.pack(pieces(stream.read)) if codec else pieces(stream.read)
            self.hdfs.write(draft, content, conflict == "append", **self._options())
        if draft != path:
            self.hdfs.rename(draft, path, replaces=self.text(self.conflict) == "replace")
        if conflict != "append":
            self.give_away(path, file)
        attributes = self.whereabouts(path) | {"target.dir.created": str(is_new_folder).lower()}
        return Output(None, attributes, sent_to=self.hdfs.url(path))

    def _options(self) -> dict[str, object]:
        configured = self.hdfs.configuration.get
        size = re.fullmatch(r"(\d+)([kmg]?)", configured("dfs.blocksize").lower())
        return {
            "permission": f"{0o666 & ~self.umask():o}",
            "replication": self.number(self.replication) or configured("dfs.replication") or None,
            "blocksize": self.size(self.block_size) or (size and int(size[1]) << 10 * " kmg".index(size[2] or " ")),
        }

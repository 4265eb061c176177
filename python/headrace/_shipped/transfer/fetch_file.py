import posixpath
from functools import partial

from headrace._shipped.api import FlowFile, Output, Processor, Property
from headrace._shipped.kinds import PerFile, Switch, Unused
from headrace._shipped.pickup import spooled
from headrace._shipped.transfer._ftp import FtpClient
from headrace._shipped.transfer._remote import Client
from headrace._shipped.transfer._sftp import SftpClient

_WAYS = {FileNotFoundError: "not.found", PermissionError: "permission.denied"}


def _writes(protocol: str) -> dict[str, str]:
    server = {"host": "The server.", "port": "Its port.", "filename": "The file's path."}
    own = {
        "filename": "The file's name.",
        "path": "Its directory.",
        "fetch.failure.reason": "The relationship, if not `success`.",
    }
    return {f"{protocol}.remote.{name}": text for name, text in server.items()} | own


class _Fetch(Client, Processor):
    relationships = {
        "success": "With the file's content.",
        "not.found": "There is no such file.",
        "permission.denied": "The user may not read it.",
        "comms.failure": "Another try may succeed.",
    }

    target = PerFile("Remote File", "The file's path.", required=True)
    completion = Property(
        "Completion Strategy",
        "What becomes of the file after the commit.",
        default="None",
        choices=["None", "Move File", "Delete File"],
    )
    destination = PerFile("Move Destination Directory", "Where it is moved.")
    creates = Switch("Create Directory", "Whether that is made if need be.", default="false")
    level = Property(
        "Log Level When File Not Found",
        "How a missing file is logged.",
        default="ERROR",
        choices=["TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL", "NONE"],
        formerly=["fetchfiletransfer-notfound-loglevel"],
    )

    def process(self, file: FlowFile) -> Output:
        path, host, port = (self.text(each, file) or "" for each in (self.target, self.host, self.port))
        folder, slash, name = path.rpartition("/")
        server = {"host": host, "port": port, "filename": path}
        attributes = {f"{self.protocol}.remote.{key}": text for key, text in server.items()} | {"filename": name}
        attributes |= {"path": folder} if slash else {}
        try:
            with self.session(file) as remote:
                content = spooled(remote.read(path))
        except OSError as error:
            way = _WAYS.get(type(error), "comms.failure")
            level = (self.text(self.level) or "").replace("FATAL", "ERROR") if way == "not.found" else "ERROR"
            if level != "NONE":
                getattr(self.logger, level.lower())(f"{path} was not fetched: {error}")
            return Output(None, attributes | {"fetch.failure.reason": way}, way, penalize=True)
        finish = None if self.text(self.completion) == "None" else partial(self._finish, path, file.attributes)
        return Output(content, attributes, on_commit=finish, came_from=f"{self.protocol}://{host}:{port}/{path}")

    def _finish(self, path: str, attributes: dict[str, str]) -> None:
        try:
            with self.session(attributes) as remote:
                if self.text(self.completion) == "Delete File":
                    return remote.remove(path)
                folder = remote.absolute(self.text(self.destination, attributes))
                if self.flag(self.creates):
                    remote.make_folders(folder)
                remote.rename(path, posixpath.join(folder, posixpath.basename(path)))
        except OSError as error:
            self.logger.warn(f"{path} was fetched, but stays where it is: {error}")


class FetchSFTP(SftpClient, _Fetch):
    """Replaces the content with that of a file on an SFTP server."""

    writes = _writes("sftp")

    never_lists = Unused("Disable Directory Listing")


class FetchFTP(FtpClient, _Fetch):
    """Replaces the content with that of a file on an FTP server."""

    writes = _writes("ftp")

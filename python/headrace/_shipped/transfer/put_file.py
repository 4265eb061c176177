import contextlib
import ftplib
import posixpath
import re
from collections.abc import Iterator
from datetime import datetime
from typing import cast

from headrace._shipped.api import Dynamic, Failure, FlowFile, Output, Processor, Property
from headrace._shipped.kinds import PerFile, Switch, Unused
from headrace._shipped.pickup import file_name
from headrace._shipped.transfer._ftp import Ftp, FtpClient
from headrace._shipped.transfer._remote import TIME_FORMAT, Client, Remote
from headrace._shipped.transfer._sftp import Sftp, SftpClient


class _Put(Client, Processor):
    relationships = {
        "success": "It is written, or was to be ignored.",
        "failure": "It could not be written.",
        "reject": "It is empty, or its name is taken.",
    }

    folder = PerFile("Remote Path", "Where the file goes, if not to the user's home.")
    creates = Switch("Create Directory", "Whether that is made if need be.", default="false")
    conflict = Property(
        "Conflict Resolution",
        "What happens if the file exists. `RENAME` puts a number and a dot before the name. `NONE` does not look.",
        default="NONE",
        choices=["REPLACE", "IGNORE", "RENAME", "REJECT", "FAIL", "NONE"],
    )
    rejects_empty = Switch("Reject Zero-Byte Files", "Whether empty content goes to `reject`.", default="true")
    hides = Switch("Dot Rename", "Whether the name starts with a dot until the file is whole.", default="true")
    draft_name = PerFile("Temporary Filename", "Its name until then, in the place of that.")
    modified = PerFile("Last Modified Time", "Such as `2024-05-01T12:00:00+0000`.")
    permissions = PerFile("Permissions", "Such as `rw-r--r--` or `644`.")
    batch_size = Unused("Batch Size")

    def process(self, file: FlowFile) -> Output:
        if not file.size and self.flag(self.rejects_empty):
            raise Failure("the content is empty", relationship="reject", penalize=True)
        try:
            with self.session(file) as remote:
                folder = remote.absolute(self.text(self.folder, file))
                if not (name := self._free_name(remote, folder, file_name(file.attributes.get("filename")))):
                    return Output()
                try:
                    self.upload(remote, folder, name, file)
                except (FileNotFoundError, PermissionError) as error:
                    raise Failure(f"{posixpath.join(folder, name)} cannot be written: {error}", penalize=True) from None
        except OSError as error:
            raise Failure(error, penalize=True) from None
        return Output(sent_to=f"{self.protocol}://{self.text(self.host, file)}{posixpath.join('/', folder, name)}")

    def upload(self, remote: Remote, folder: str, name: str, file: FlowFile) -> None:
        if self.flag(self.creates):
            remote.make_folders(folder)
        path = posixpath.join(folder, name)
        draft = posixpath.join(
            folder, file_name(self.text(self.draft_name, file) or "." * self.flag(self.hides) + name)
        )
        with file.open() as content:
            remote.write(draft, content)
        self.adjust(remote, draft, file)
        if draft != path:
            remote.replace(draft, path)

    def adjust(self, remote: Remote, path: str, file: FlowFile) -> None:
        if text := self.text(self.modified, file):
            with self.trying("time"):
                remote.set_time(path, int(datetime.strptime(text.strip(), TIME_FORMAT).timestamp()))
        if text := self.text(self.permissions, file):
            with self.trying("permissions"):
                is_symbolic = re.fullmatch("([r-][w-][x-]){3}", text)
                remote.set_mode(
                    path, int(re.sub("[rwx]", "1", text).replace("-", "0"), 2) if is_symbolic else int(text, 8)
                )

    @contextlib.contextmanager
    def trying(self, what: str) -> Iterator[None]:
        try:
            yield
        except (ConnectionError, TimeoutError):
            raise
        except (OSError, ValueError) as error:
            self.logger.warn(f"the file's {what} could not be set: {error}")

    def _free_name(self, remote: Remote, folder: str, name: str) -> str | None:
        conflict = self.text(self.conflict)
        if conflict == "NONE" or not (found := remote.find(posixpath.join(folder, name))):
            return name
        if found.kind == "directory":
            raise Failure(f"{name} is a directory", relationship="reject")
        if conflict in ("REPLACE", "IGNORE"):
            return name if conflict == "REPLACE" else None
        for number in range(1, 100) if conflict == "RENAME" else ():
            if not remote.find(posixpath.join(folder, f"{number}.{name}")):
                return f"{number}.{name}"
        fails = conflict == "FAIL"
        raise Failure(f"{name} exists", relationship="failure" if fails else "reject", penalize=fails)


class PutSFTP(SftpClient, _Put):
    """Writes the content to an SFTP server, under its `filename`. A name that leads out of the directory fails."""

    owner = PerFile("Remote Owner", "The number of the user who gets the file.")
    group = PerFile("Remote Group", "The number of its group.")
    never_lists = Unused("Disable Directory Listing")

    def adjust(self, remote: Remote, path: str, file: FlowFile) -> None:
        super().adjust(remote, path, file)
        owner, group, files = self.text(self.owner, file), self.text(self.group, file), cast(Sftp, remote).files
        if owner or group:
            with self.trying("owner"):
                now = files.stat(path)
                files.chown(path, int(owner or now.st_uid), int(group or now.st_gid))


class PutFTP(FtpClient, _Put):
    """Writes the content to an FTP server, under its `filename`. A name that leads out of the directory fails."""

    commands = Dynamic("Under the name `pre.cmd.N` or `post.cmd.N`, a command to send before or after each file.")

    def upload(self, remote: Remote, folder: str, name: str, file: FlowFile) -> None:
        server = cast(Ftp, remote).server
        self._send(server, "pre")
        super().upload(remote, folder, name, file)
        if self.commands:
            server.cwd(folder)
        self._send(server, "post")

    def _send(self, server: ftplib.FTP, when: str) -> None:
        numbers = {key: int(found[1]) for key in self.commands if (found := re.fullmatch(rf"{when}\.cmd\.(\d+)", key))}
        for key in sorted(numbers, key=numbers.__getitem__):
            try:
                server.sendcmd(self.text(self.commands[key]) or "")
            except (ftplib.error_perm, ftplib.error_temp) as error:
                raise Failure(f"{key} was refused: {error}", penalize=True) from None

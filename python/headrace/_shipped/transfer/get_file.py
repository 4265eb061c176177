import contextlib
import posixpath
from collections.abc import Iterable

from headrace._shipped.api import Output, Property, validators
from headrace._shipped.kinds import Count, Period, Switch
from headrace._shipped.pickup import Collector, spooled
from headrace._shipped.transfer._ftp import FtpClient
from headrace._shipped.transfer._remote import File
from headrace._shipped.transfer._search import FACTS, Searching, facts
from headrace._shipped.transfer._sftp import SftpClient


class _Get(Searching, Collector[File]):
    writes = FACTS | {"absolute.path": "Its directory, from the server's root."}

    interval = Period("Polling Interval", "The time between two listings.", default="60 sec")
    deletes = Switch(
        "Delete Original", "Whether a file is deleted after the commit. If not, it is taken again.", default="true"
    )
    batch_size = Count("Max Selects", "The most files to take at once.", default="100")
    listing_size = Property(
        "Remote Poll Batch Size",
        "The most files to take from one listing.",
        default="5000",
        validator=validators.NON_NEGATIVE_INTEGER_VALIDATOR,
    )
    sorts = Switch("Use Natural Ordering", "Whether files are taken in the order of their paths.", default="false")

    def pace(self) -> tuple[int, float]:
        return self.number(self.batch_size) or 1, self.seconds(self.interval) or 0

    def candidates(self) -> Iterable[tuple[str, File]]:
        found = self.search("")
        if self.flag(self.sorts):
            found.sort(key=lambda each: each[0])
        return found[: self.number(self.listing_size)]

    def take(self, path: str, file: File) -> Output:
        folder, host = posixpath.dirname(path), self.text(self.host) or ""
        with self.session() as remote:
            content = spooled(remote.read(path))
        places = {"path": folder + "/", "absolute.path": posixpath.join(remote.absolute(folder), "")}
        attributes = facts(file) | places | {f"get{self.protocol}.remote.source": host}
        return Output(content, attributes, came_from=f"{self.protocol}://{host}/{path}")

    def finish(self, paths: list[str]) -> None:
        for path in paths if self.flag(self.deletes) else []:
            with contextlib.suppress(FileNotFoundError), self.session() as remote:
                remote.remove(path)


class GetSFTP(SftpClient, _Get):
    """Takes the files of a directory on an SFTP server."""


class GetFTP(FtpClient, _Get):
    """Takes the files of a directory on an FTP server, whose listings must look like Unix's or Windows's."""

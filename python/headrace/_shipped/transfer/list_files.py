import posixpath
import time
from collections.abc import Iterable
from typing import Any

from headrace._shipped.api import Failure
from headrace._shipped.file_schema import file_schema
from headrace._shipped.kinds import Period, Size, Unused
from headrace._shipped.listing import STRATEGIES, Entry, Listing, strategy_property
from headrace._shipped.transfer._ftp import FtpClient
from headrace._shipped.transfer._remote import File
from headrace._shipped.transfer._search import FACTS, Searching, facts
from headrace._shipped.transfer._sftp import SftpClient


def _writes(protocol: str) -> dict[str, str]:
    server = {"remote.host": "The server.", "remote.port": "Its port.", "listing.user": "Who logged in."}
    return FACTS | {"file.size": "Its size."} | {f"{protocol}.{name}": text for name, text in server.items()}


class _List(Searching, Listing):
    schema = file_schema()
    strategy = strategy_property([*STRATEGIES, "time-window"])
    listing_size = Unused(
        "Remote Poll Batch Size", description="Has no effect: a listing that was cut short would miss files."
    )

    def is_wanted(self, file: File) -> bool:
        return True

    def origin(self) -> list[str | None]:
        return [self.text(self.host), self.text(self.folder)]

    def entries(self, since: int) -> Iterable[Entry]:
        try:
            found = self.search(".")
        except OSError as error:
            raise Failure(error) from None
        return [Entry(path, file.modified * 1000, file.size, file) for path, file in found if self.is_wanted(file)]

    def attributes(self, entry: Entry) -> dict[str, str]:
        server = {"remote.host": self.host, "remote.port": self.port, "listing.user": self.user}
        named = {f"{self.protocol}.{name}": self.text(value) or "" for name, value in server.items()}
        return facts(entry.found) | named | {"path": posixpath.dirname(entry.identifier), "file.size": str(entry.size)}

    def record(self, entry: Entry) -> dict[str, Any]:
        folder, name = posixpath.split(entry.identifier)
        where = {
            "filename": name,
            "path": folder,
            "directory": False,
            "size": entry.size,
            "lastModified": entry.timestamp,
        }
        return where | {field: getattr(entry.found, field) for field in ("permissions", "owner", "group")}


class ListSFTP(SftpClient, _List):
    """Lists the files on an SFTP server that are new since the last listing."""

    writes = _writes("sftp")

    youngest = Period("Minimum File Age", "Younger files are left for later.", default="0 sec")
    oldest = Period("Maximum File Age", "Older files are left out.")
    smallest = Size("Minimum File Size", "Smaller files are left out.", default="0 B")
    largest = Size("Maximum File Size", "Larger files are left out.")

    def is_wanted(self, file: File) -> bool:
        age = max(0, time.time() - file.modified)
        is_of_age = (self.seconds(self.youngest) or 0) <= age <= (self.seconds(self.oldest) or age)
        return is_of_age and (self.size(self.smallest) or 0) <= file.size <= (self.size(self.largest) or file.size)


class ListFTP(FtpClient, _List):
    """Lists the files on an FTP server that are new since the last listing.

    The server's listings must look like Unix's or Windows's. Their times count in minutes, in this machine's zone.
    """

    writes = _writes("ftp")

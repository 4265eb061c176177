"""The search for files that the Get and List processors share."""

import posixpath
import time
from collections.abc import Iterator

from headrace._shipped import java
from headrace._shipped.kinds import Pattern, PerFlow, Switch
from headrace._shipped.transfer._remote import TIME_FORMAT, Client, File, Remote

_DEEPEST = 100

FACTS = {
    "filename": "The file's name.",
    "path": "Its directory.",
    "file.lastModifiedTime": "When it changed, such as `2024-05-01T12:00:00+0000`.",
    "file.permissions": "Such as `rw-r--r--`.",
    "file.owner": "Its owner.",
    "file.group": "Its group.",
}


class Searching(Client):
    folder = PerFlow("Remote Path", "Where the files are, if not in the user's home.")
    recursive = Switch("Search Recursively", "Whether the directories in it are searched too.", default="false")
    follows = Switch(
        "Follow Symbolic Links",
        "Whether links count as what they lead to.",
        default="false",
        formerly=["follow-symlink"],
    )
    name_pattern = Pattern("File Filter Regex", "What a file's name must match.")
    path_pattern = Pattern("Path Filter Regex", "What the path of its subdirectory, from Remote Path on, must match.")
    skips_dotted = Switch("Ignore Dotted Files", "Whether names that start with a dot are left alone.", default="true")

    def search(self, default_folder: str) -> list[tuple[str, File]]:
        folder = self.text(self.folder) or default_folder
        with self.session() as remote:
            try:
                return list(self._walk(remote, folder, []))
            except (FileNotFoundError, PermissionError) as error:
                raise type(error)(f"{remote.absolute(folder)} cannot be listed: {error}") from None

    def _walk(self, remote: Remote, folder: str, below: list[str]) -> Iterator[tuple[str, File]]:
        is_recursive = self.flag(self.recursive)
        is_wanted = not (below and is_recursive) or java.matches(self.text(self.path_pattern), "/".join(below))
        for child in remote.children(folder or "."):
            if "/" in child.name or (self.flag(self.skips_dotted) and child.name.startswith(".")):
                continue
            path = posixpath.join(folder, child.name)
            file = child if child.kind != "link" else remote.follow(path, child) if self.flag(self.follows) else None
            if file and file.kind == "file":
                if is_wanted and java.matches(self.text(self.name_pattern), file.name):
                    yield path, file
            elif file and (is_recursive or child.kind == "link") and len(below) < _DEEPEST:
                try:
                    yield from self._walk(remote, path, [*below, file.name])
                except (FileNotFoundError, PermissionError) as error:
                    self.logger.error(f"{path} cannot be listed: {error}")


def facts(file: File) -> dict[str, str]:
    return {
        "filename": file.name,
        "file.lastModifiedTime": time.strftime(TIME_FORMAT, time.localtime(file.modified)),
        "file.permissions": file.permissions,
        "file.owner": file.owner,
        "file.group": file.group,
    }

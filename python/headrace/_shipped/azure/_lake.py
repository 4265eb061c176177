"""What the Data Lake processors share."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import quote

from headrace._core import PropertyValue
from headrace._shipped.api import FlowFile, Property, validators
from headrace._shipped.azure._base import Azure, checked

TEMPORARY = "_nifitempdirectory"

_RELATIVE = validators.Validator(
    "a path that does not start with /", lambda text: not text.startswith("/") and not text.isspace()
)


def directory_property(key: str, description: str, former: str, **more: Any) -> Property:
    return Property(key, description, expressions="attributes", validator=_RELATIVE, formerly=[former], **more)


class Folder(NamedTuple):
    system: Any
    """The file system's client."""
    path: str

    def file(self, name: str) -> Any:
        return self.system.get_file_client(posixpath.join(self.path, name.lstrip("/")))

    def create(self) -> None:
        if self.path and not (client := self.system.get_directory_client(self.path)).exists():
            client.create_directory()


def url(file: Any) -> str:
    return f"https://{file.primary_hostname}/{file.file_system_name}/{quote(file.path_name, safe='*')}"


class Lake(Azure):
    credentials = Property(
        "ADLS Credentials",
        "The account.",
        required=True,
        service="ADLSCredentialsService",
        formerly=["adls-credentials-service"],
    )
    system = Property(
        "Filesystem Name", "The file system.", required=True, expressions="attributes", formerly=["filesystem-name"]
    )
    directory = directory_property("Directory Name", "The directory. The root is empty.", "directory-name")

    def client_type(self) -> Any:
        from azure.storage.filedatalake import DataLakeServiceClient

        return DataLakeServiceClient

    def folder(
        self, file: FlowFile | None, system: PropertyValue | None = None, directory: PropertyValue | None = None
    ) -> Folder:
        name = checked(self.text(system or self.system, file), nests=False)
        if (path := self.text(directory or self.directory, file) or "").startswith("/"):
            raise ValueError(f"the directory {path!r} starts with /")
        client = self.client(self.account_of(self.credentials, file))
        return Folder(client.get_file_system_client(name), path and checked(path))


class LakeFile(Lake):
    file_name = Property(
        "File Name", "The file.", default="${azure.filename}", expressions="attributes", formerly=["file-name"]
    )

    def name(self, file: FlowFile) -> str:
        return checked(self.text(self.file_name, file))


class Placing(LakeFile):
    conflict = Property(
        "Conflict Resolution Strategy",
        "What to do if the file is there.",
        default="fail",
        choices=["fail", "replace", "ignore"],
        formerly=["conflict-resolution-strategy"],
    )

    def claim(self, request: Callable[..., object]) -> bool:
        """Makes a request that takes a name. It is false if the name was taken, and that is to be ignored."""
        from azure.core import MatchConditions
        from azure.core.exceptions import HttpResponseError

        try:
            request(**({} if self.conflict.value == "replace" else {"match_condition": MatchConditions.IfMissing}))
        except HttpResponseError as error:
            if error.status_code != 409 or self.conflict.value != "ignore":
                raise
            self.logger.warn("a file of that name is there, and stays as it is")
            return False
        return True

    def rename(self, folder: Folder, name: str, target: Any) -> bool:
        # Here alone the client decodes the path, and would so move another file.
        source = Folder(folder.system, folder.path.replace("%", "%25")).file(name.replace("%", "%25"))
        return self.claim(lambda **it: source.rename_file(f"{target.file_system_name}/{target.path_name}", **it))

    @staticmethod
    def placed(folder: Folder, name: str, size: int) -> dict[str, str]:
        return {
            "azure.filesystem": folder.system.file_system_name,
            "azure.directory": folder.path,
            "azure.filename": name,
            "azure.primaryUri": url(folder.file(name)),
            "azure.length": str(size),
        }

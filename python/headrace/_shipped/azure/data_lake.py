from __future__ import annotations

import posixpath
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timezone
from typing import Any

from headrace._shipped import java
from headrace._shipped.api import BOOLEAN, FlowFile, Output, Problem, Property, validators
from headrace._shipped.azure._base import BLOCK, AzureListing, Downloading, checked, error_code
from headrace._shipped.azure._lake import TEMPORARY, Folder, Lake, LakeFile, Placing, directory_property, url
from headrace._shipped.clouds import AVRO_TIME, Uploading, avro_schema, texts
from headrace._shipped.listing import Entry
from headrace._shipped.plain import milliseconds

_PLACED = {"azure.filesystem, azure.directory, azure.filename, azure.primaryUri, azure.length": "Which file it is."}


def _filter(key: str, description: str, former: str) -> Property:
    validator = validators.REGULAR_EXPRESSION_WITH_EL_VALIDATOR
    return Property(key, description, expressions="environment", validator=validator, formerly=[former])


class ListAzureDataLakeStorage(AzureListing, Lake):
    """Makes an empty FlowFile for each file in a directory that it has not listed before.

    Tested against a mock that was written from the documentation of Data Lake Storage's API.
    """

    writes = {"azure.*": "`filesystem`, `filePath`, `directory`, `filename`, `length`, `lastModified` and `etag`."}
    schema = avro_schema(
        dict.fromkeys(["filesystem", "filePath", "directory", "filename"], "string")
        | {"length": "long", "lastModified": AVRO_TIME},
        "filesystem filePath directory filename length lastModified etag",
    )

    recurse = Property(
        "Recurse Subdirectories",
        "Whether to list them too.",
        default="true",
        choices=BOOLEAN,
        formerly=["recurse-subdirectories"],
    )
    file_filter = _filter("File Filter", "A file's name must match it.", "file-filter")
    path_filter = _filter("Path Filter", "The path from the directory to the file's must match it.", "path-filter")
    temporary = Property(
        "Include Temporary Files",
        "Whether to list what PutAzureDataLakeStorage is still writing.",
        default="false",
        choices=BOOLEAN,
        formerly=["include-temporary-files"],
    )

    def check(self) -> Iterator[Problem]:
        if self.path_filter.isSet() and not self.flag(self.recurse):
            yield Problem("invalid", "it needs Recurse Subdirectories", "turn that on, or remove this", "Path Filter")

    def origin(self) -> list[str | None]:
        return list(map(self.text, (self.system, self.directory, self.recurse, self.file_filter, self.path_filter)))

    def entries(self, since: int) -> Iterator[Entry]:
        with self.failing():
            folder = self.folder(None)
            for found in folder.system.get_paths(folder.path or None, self.flag(self.recurse)):
                if not found.is_directory and self._passes(found.name, folder):
                    entry = _entry(found, folder)
                    if self.admits(entry):
                        yield entry

    def attributes(self, entry: Entry) -> dict[str, str]:
        return texts(entry.found, "azure.")

    def _passes(self, path: str, folder: Folder) -> bool:
        directory, name = posixpath.split(path)
        return (
            (self.flag(self.temporary) or TEMPORARY not in path)
            and java.matches(self.text(self.file_filter), name)
            and java.matches(self.text(self.path_filter), directory.removeprefix(folder.path).removeprefix("/"))
        )


def _entry(found: Any, folder: Folder) -> Entry:
    # The client gives a time in UTC, without saying so.
    changed, (directory, name) = found.last_modified.replace(tzinfo=timezone.utc), posixpath.split(found.name)
    record = {
        "filesystem": folder.system.file_system_name,
        "filePath": found.name,
        "directory": directory,
        "filename": name,
        "length": found.content_length,
        "lastModified": changed,
        "etag": found.etag,
    }
    return Entry(found.name, milliseconds(changed), found.content_length, record)


class FetchAzureDataLakeStorage(Downloading, LakeFile):
    """Replaces the content with a file's, as a stream.

    Tested against a mock that was written from the documentation of Data Lake Storage's API.
    """

    writes = {"azure.datalake.storage.*": "Why it failed: `statusCode`, `errorCode` and `errorMessage`."}

    retries = Property(
        "Number of Retries",
        "Has no effect: each request is tried four times.",
        default="0",
        expressions="attributes",
        formerly=["number-of-retries"],
    )

    def process(self, file: FlowFile) -> Output:
        with self.failing():
            source = self.folder(file).file(self.name(file))
            if source.get_file_properties().metadata.get("hdi_isfolder") == "true":
                raise ValueError(f"{source.path_name} is a directory")
            return Output(self.download(source.download_file, file), came_from=url(source))

    def error_attributes(self, error: Exception) -> dict[str, str]:
        details = {
            "statusCode": getattr(error, "status_code", None),
            "errorCode": error_code(error),
            "errorMessage": error,
        }
        return texts(details, "azure.datalake.storage.")


class PutAzureDataLakeStorage(Uploading, Placing):
    """Stores the content as a file, as a stream. What fails halfway is removed.

    Tested against a mock that was written from the documentation of Data Lake Storage's API.
    """

    writes = _PLACED

    strategy = Property(
        "Writing Strategy",
        "Whether the file gets its name only when it is whole.",
        default="WRITE_AND_RENAME",
        choices=["WRITE_AND_RENAME", "SIMPLE_WRITE"],
        formerly=["writing-strategy"],
    )
    base = directory_property(
        "Base Temporary Path",
        f"Where `{TEMPORARY}` is, if not in the root.",
        "base-temporary-path",
        depends_on={"Writing Strategy": ["WRITE_AND_RENAME"]},
    )

    def process(self, file: FlowFile) -> Output:
        payload = self.payload(file)
        with self.failing():
            folder, name = self.folder(file), self.name(file)
            target = folder.file(name)
            if self.strategy.value == "SIMPLE_WRITE":
                if is_placed := self.claim(target.create_file):
                    with _removing_on_error(target):
                        _fill(target, payload)
            else:
                base, draft_name = self.folder(file, directory=self.base), f"{TEMPORARY}/{uuid.uuid4()}"
                draft = base.file(draft_name)
                draft.create_file()
                with _removing_on_error(draft):
                    _fill(draft, payload)
                    folder.create()
                    is_placed = self.rename(base, draft_name, target)
                if not is_placed:
                    draft.delete_file()
        return Output(None, self.placed(folder, name, payload.size), sent_to=url(target)) if is_placed else Output()


def _fill(target: Any, payload: FlowFile) -> None:
    with payload.open() as content:
        for offset in range(0, payload.size, BLOCK):
            target.append_data(content.read(BLOCK), offset)
    target.flush_data(payload.size, close=True)


@contextmanager
def _removing_on_error(target: Any) -> Iterator[None]:
    try:
        yield
    except Exception:
        with suppress(Exception):
            target.delete_file()
        raise


class MoveAzureDataLakeStorage(Placing):
    """Moves a file to another directory, which is made if it is missing.

    Tested against a mock that was written from the documentation of Data Lake Storage's API.
    """

    writes = {**_PLACED, "azure.source.filesystem, azure.source.directory": "Where it was."}

    from_system = Property(
        "Source Filesystem",
        "Its file system.",
        default="${azure.filesystem}",
        expressions="attributes",
        formerly=["source-filesystem-name"],
    )
    from_directory = directory_property(
        "Source Directory", "Its directory.", "source-directory-name", default="${azure.directory}"
    )
    system = Property(
        "Destination Filesystem", "Its new one.", required=True, expressions="attributes", formerly=["filesystem-name"]
    )
    directory = directory_property("Destination Directory", "Its new one. The root is empty.", "directory-name")

    def process(self, file: FlowFile) -> Output:
        with self.failing():
            old, new, name = (
                self.folder(file, self.from_system, self.from_directory),
                self.folder(file),
                self.name(file),
            )
            new.create()
            if not self.rename(old, name, new.file(name)):
                return Output()
            attributes = self.placed(new, name, new.file(name).get_file_properties().size)
        attributes |= {"azure.source.filesystem": old.system.file_system_name, "azure.source.directory": old.path}
        return Output(None, attributes, sent_to=url(old.file(name)))


class DeleteAzureDataLakeStorage(LakeFile):
    """Deletes a file, or a directory with all that is in it. One that is not there is a failure.

    Tested against a mock that was written from the documentation of Data Lake Storage's API.
    """

    kind = Property(
        "Filesystem Object Type",
        "Which of the two.",
        default="file",
        choices=["file", "directory"],
        formerly=["filesystem-object-type"],
    )

    def process(self, file: FlowFile) -> Output:
        with self.failing():
            folder = self.folder(file)
            if self.kind.value == "file":
                folder.file(self.name(file)).delete_file()
            else:
                folder.system.delete_directory(checked(folder.path))
        return Output()

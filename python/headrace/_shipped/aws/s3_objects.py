"""The processors that work on an object where it is."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from headrace._shipped.api import BOOLEAN, Failure, FlowFile, Output, Property
from headrace._shipped.aws._s3 import (
    ERRORS,
    LARGEST_PART,
    S3,
    Granting,
    S3Question,
    S3Version,
    etag,
    multipart,
    parts,
    tags_of,
)
from headrace._shipped.clouds import given, texts

_TARGETS = ["ATTRIBUTES", "FLOWFILE_BODY"]
_HEADERS = {
    "Content-Length": "ContentLength",
    "Content-Type": "ContentType",
    "Last-Modified": "LastModified",
    "Cache-Control": "CacheControl",
    "Content-Encoding": "ContentEncoding",
    "Content-Disposition": "ContentDisposition",
    "Content-Language": "ContentLanguage",
    "Accept-Ranges": "AcceptRanges",
    "x-amz-server-side-encryption": "ServerSideEncryption",
    "x-amz-server-side-encryption-aws-kms-key-id": "SSEKMSKeyId",
    "x-amz-storage-class": "StorageClass",
    "x-amz-version-id": "VersionId",
    "x-amz-tagging-count": "TagCount",
}


class DeleteS3Object(S3Version):
    """Deletes an object. One that is not there counts as deleted. Tested against SeaweedFS."""

    def process(self, file: FlowFile) -> Output:
        with self.failing():
            self.client(file).delete_object(**self.place(file))
        return Output()


class TagS3Object(S3Version):
    """Sets a tag on an object. Tested against SeaweedFS."""

    writes = {"s3.tag.*": "All the object's tags.", **ERRORS}

    tag = Property("Tag Key", "The tag's name.", required=True, expressions="attributes", formerly=["tag-key"])
    value = Property("Tag Value", "Its value.", required=True, expressions="attributes", formerly=["tag-value"])
    append = Property(
        "Append Tag", "Whether the other tags stay.", default="true", choices=BOOLEAN, formerly=["append-tag"]
    )

    def process(self, file: FlowFile) -> Output:
        name, value = self.text(self.tag, file) or "", self.text(self.value, file) or ""
        if not (name.strip() and value.strip()):
            raise Failure("the tag's name or value is blank", penalize=True)
        with self.failing():
            client, place = self.client(file), self.place(file)
            tags = (tags_of(client.get_object_tagging(**place)) if self.flag(self.append) else {}) | {name: value}
            client.put_object_tagging(**place, Tagging={"TagSet": [{"Key": key, "Value": tags[key]} for key in tags]})
        return Output(None, texts(tags, "s3.tag."))


class CopyS3Object(Granting, S3):
    """Has S3 copy an object, in parts if it is over 5 GB. Tested against SeaweedFS."""

    penalizes = False

    from_bucket = Property("Source Bucket", "Its bucket.", default="${s3.bucket}", expressions="attributes")
    from_key = Property("Source Key", "Its key.", default="${filename}", expressions="attributes")
    to_bucket = Property("Destination Bucket", "The copy's bucket.", required=True, expressions="attributes")
    to_key = Property("Destination Key", "The copy's key.", default="${filename}-1", expressions="attributes")

    def process(self, file: FlowFile) -> Output:
        source = {"Bucket": self.text(self.from_bucket, file) or "", "Key": self.text(self.from_key, file) or ""}
        place = {"Bucket": self.text(self.to_bucket, file) or "", "Key": self.text(self.to_key, file) or ""}
        with self.failing():
            client = self.client(file)
            head = client.head_object(**source)
            if head["ContentLength"] <= LARGEST_PART:
                client.copy_object(**place, **self.grants(file), CopySource=source)
            else:
                with multipart(client, place, self.grants(file)) as upload:
                    _copy_parts(client, upload, source, head)
        return Output(sent_to=f"s3://{place['Bucket']}/{place['Key'].removeprefix('/')}")


def _copy_parts(client: Any, upload: Mapping[str, str], source: Mapping[str, str], head: Mapping[str, Any]) -> None:
    request, done = {**upload, "CopySource": source, "CopySourceIfMatch": head["ETag"]}, []
    for number, span in parts(head["ContentLength"], LARGEST_PART):
        reply = client.upload_part_copy(**request, PartNumber=number, CopySourceRange=f"bytes={span[0]}-{span[-1]}")
        done.append({"PartNumber": number, "ETag": reply["CopyPartResult"]["ETag"]})
    client.complete_multipart_upload(**upload, MultipartUpload={"Parts": done})


class GetS3ObjectMetadata(S3Question):
    """Asks whether an object is there, and for its headers and metadata. Tested against SeaweedFS."""

    writes = {"s3.*": "Each header, such as `s3.Content-Length`, and each item of metadata.", **ERRORS}

    target = Property("Metadata Target", "Attributes, or JSON as the content.", default="ATTRIBUTES", choices=_TARGETS)
    pattern = Property(
        "Metadata Attribute Include Pattern",
        "Must be found in a name for it to become an attribute.",
        default=".*",
        expressions="attributes",
        depends_on={"Metadata Target": ["ATTRIBUTES"]},
    )

    def process(self, file: FlowFile) -> Output:
        def ask(client: Any) -> dict[str, Any]:
            head = client.head_object(**self.place(file))
            headers = given({header: head.get(name) for header, name in _HEADERS.items()} | {"ETag": etag(head)})
            return headers | {name.lower(): value for name, value in head["Metadata"].items()}

        return self.answer(file, ask, self.target.value, "s3.", self.text(self.pattern, file))


class GetS3ObjectTags(S3Question):
    """Asks whether an object is there, and for its tags. Tested against SeaweedFS."""

    writes = {"s3.tag.*": "Each tag.", **ERRORS}

    target = Property("Tags Target", "Attributes, or JSON as the content.", default="ATTRIBUTES", choices=_TARGETS)
    pattern = Property(
        "Tag Attribute Include Pattern",
        "Must be found in a name for it to become an attribute.",
        default=".*",
        expressions="attributes",
        depends_on={"Tags Target": ["ATTRIBUTES"]},
    )

    def process(self, file: FlowFile) -> Output:
        def ask(client: Any) -> dict[str, str]:
            return tags_of(client.get_object_tagging(**self.place(file)))

        return self.answer(file, ask, self.target.value, "s3.tag.", self.text(self.pattern, file))

"""What the S3 processors share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any, ClassVar
from urllib.parse import quote, unquote_plus, urlsplit

from headrace._shipped import java
from headrace._shipped.api import BOOLEAN, Failure, FlowFile, Output, Property
from headrace._shipped.aws._base import Aws, refusal
from headrace._shipped.aws.s3_encryption import StandardS3EncryptionService
from headrace._shipped.clouds import compact_json, given, texts
from headrace._shipped.component import Component, Subject

LARGEST_PART = 5 << 30
ERRORS = {"s3.statusCode, s3.errorCode, s3.errorMessage, s3.exception, s3.additionalDetails": "Why it failed."}

_MOST_PARTS = 10_000
_EXCEPTIONS = ("NoSuchKey", "NoSuchBucket", "NoSuchUpload", "InvalidObjectState", "AccessDenied")
_CANNED = {
    "Private": "private",
    "PublicRead": "public-read",
    "PublicReadWrite": "public-read-write",
    "AuthenticatedRead": "authenticated-read",
    "BucketOwnerRead": "bucket-owner-read",
    "BucketOwnerFullControl": "bucket-owner-full-control",
    "AwsExecRead": "aws-exec-read",
}


def etag(reply: Mapping[str, Any]) -> str | None:
    return reply.get("ETag", "").strip('"') or None


def tags_of(reply: Mapping[str, Any]) -> dict[str, str]:
    return {tag["Key"]: tag["Value"] for tag in reply["TagSet"]}


class S3(Aws):
    package = "org.apache.nifi.processors.aws.s3"
    api = "s3"
    writes: ClassVar[Mapping[str, str]] = ERRORS
    ignores: ClassVar[Sequence[str]] = [
        "Signer Override",
        "custom-signer-class-name",
        "Custom Signer Class Name",
        "custom-signer-module-location",
        "Custom Signer Module Location",
        "Write Permission User List",
        "Owner",
    ]

    def region_name(self, subject: Subject = None) -> str | None:
        if self.text(self.region) == "attribute-defined-region" and isinstance(subject, FlowFile):
            return subject.attributes.get("s3.region")
        return super().region_name(subject)

    def uses_paths(self) -> bool:
        return bool((self.text(self.endpoint) or "").strip())

    def client_options(self) -> dict[str, Any]:
        style = "path" if self.uses_paths() else "auto"
        return {"s3": {"addressing_style": style, "us_east_1_regional_endpoint": "regional"}}

    def url(self, client: Any, place: Mapping[str, str]) -> str:
        server, bucket, key = urlsplit(client.meta.endpoint_url), place["Bucket"], quote(place["Key"])
        if self.uses_paths() or not re.fullmatch("[a-z0-9-]+", bucket):
            return f"{server.geturl().rstrip('/')}/{bucket}/{key}"
        return f"{server.scheme}://{bucket}.{server.netloc}/{key}"

    def error_attributes(self, error: Exception) -> dict[str, str]:
        if not (said := refusal(error)):
            return {"s3.exception": "software.amazon.awssdk.core.exception.SdkClientException"}
        kind = said.code if said.code in _EXCEPTIONS else "NoSuchKey" if said.code == "404" else "S3"
        details = {
            "exception": f"software.amazon.awssdk.services.s3.model.{kind}Exception",
            "statusCode": said.status,
            "errorCode": "NoSuchKey" if said.code == "404" else said.code,
            "errorMessage": said.message,
            "additionalDetails": "{" + ", ".join(f"{name}=[{value}]" for name, value in said.headers.items()) + "}",
        }
        return texts(details, "s3.")


class S3Object(S3):
    bucket = Property("Bucket", "The object's bucket.", default="${s3.bucket}", expressions="attributes")
    key = Property("Object Key", "The object's key.", default="${filename}", expressions="attributes")

    def place(self, file: FlowFile) -> dict[str, str]:
        return {"Bucket": self.text(self.bucket, file) or "", "Key": self.text(self.key, file) or ""}


class S3Version(S3Object):
    ignores = [
        *S3.ignores,
        "FullControl User List",
        "Read Permission User List",
        "Read ACL User List",
        "Write ACL User List",
    ]

    version = Property("Version", "The object's version, if not the latest.", expressions="attributes")

    def place(self, file: FlowFile) -> dict[str, str]:
        return super().place(file) | given({"VersionId": (self.text(self.version, file) or "").strip()})


class S3Question(S3Version):
    penalizes = False
    relationships = {"found": "The object is there.", "not found": "It is not.", "failure": "S3 did not say."}

    def answer(
        self,
        file: FlowFile,
        ask: Callable[[Any], Mapping[str, object]],
        target: str | None,
        prefix: str,
        pattern: str | None,
    ) -> Output:
        try:
            with self.failing():
                found = ask(self.client(file))
                if target == "FLOWFILE_BODY":
                    return Output(compact_json(found), relationship="found")
                wanted = {name: value for name, value in found.items() if java.finds(pattern or "", name)}
                return Output(None, texts(wanted, prefix), "found")
        except Failure as failure:
            if (failure.attributes or {}).get("s3.statusCode") != "404":
                raise
            return Output(None, failure.attributes, "not found")


class Encrypted(Component):
    encryption_service = Property(
        "Encryption Service",
        "How the object is encrypted.",
        service="AmazonS3EncryptionService",
        formerly=["encryption-service"],
    )

    @property
    def encryption(self) -> StandardS3EncryptionService | None:
        return self.service(self.encryption_service, StandardS3EncryptionService)

    def customer_key(self) -> dict[str, Any]:
        return self.encryption.customer_key() if self.encryption else {}

    def describe(self, reply: Mapping[str, Any]) -> dict[str, str]:
        """The attributes that both an upload and a download give."""
        facts: dict[str, object] = {"etag": etag(reply), "version": reply.get("VersionId")}
        if expiry := re.fullmatch('expiry-date="(.*)", rule-id="(.*)"', reply.get("Expiration", "")):
            facts |= {
                "expirationTime": parsedate_to_datetime(expiry[1]),
                "expirationTimeRuleId": unquote_plus(expiry[2]),
            }
        algorithm = reply.get("ServerSideEncryption", "")
        if strategy := {"AES256": "SSE_S3", "aws:kms": "SSE_KMS"}.get(algorithm):
            facts |= {"encryptionStrategy": strategy, "sseAlgorithm": algorithm}
        elif "SSECustomerAlgorithm" in reply:
            facts["encryptionStrategy"] = "SSE_C"
        elif self.encryption:
            facts["encryptionStrategy"] = self.encryption.strategy.value
        return texts(facts, "s3.")


class Paying(Component):
    requester_pays = Property(
        "Requester Pays",
        "Whether to agree to be charged for the requests.",
        default="false",
        choices=BOOLEAN,
        formerly=["requester-pays"],
    )

    def payer(self) -> dict[str, str]:
        return {"RequestPayer": "requester"} if self.flag(self.requester_pays) else {}


def _grantees(key: str, right: str, attribute: str) -> Property:
    description = f"IDs or e-mail addresses, with commas, of those who may {right}."
    return Property(key, description, default=f"${{s3.permissions.{attribute}.users}}", expressions="attributes")


class Granting(Component):
    full_control = _grantees("FullControl User List", "do anything with the object", "full")
    read = _grantees("Read Permission User List", "read it", "read")
    read_acl = _grantees("Read ACL User List", "read its ACL", "readacl")
    write_acl = _grantees("Write ACL User List", "change its ACL", "writeacl")
    canned = Property(
        "Canned ACL",
        f"Counts if nobody is listed above: {', '.join(f'`{name}`' for name in _CANNED)}.",
        default="${s3.permissions.cannedacl}",
        expressions="attributes",
        formerly=["canned-acl"],
    )

    def grants(self, file: FlowFile) -> dict[str, str]:
        lists = {
            "FullControl": self.full_control,
            "Read": self.read,
            "ReadACP": self.read_acl,
            "WriteACP": self.write_acl,
        }
        grants = given({f"Grant{right}": _grant(self.text(users, file) or "") for right, users in lists.items()})
        return grants or given({"ACL": _CANNED.get(self.text(self.canned, file) or "")})


def _grant(users: str) -> str:
    return ",".join(
        f"{'emailAddress' if '@' in user else 'id'}={user}" for user in map(str.strip, users.split(",")) if user
    )


def parts(size: int, part_size: int) -> Iterator[tuple[int, range]]:
    """The number and the bytes of each part. Parts grow where S3 would not take so many."""
    step = max(part_size, -(-size // _MOST_PARTS))
    return enumerate((range(start, min(start + step, size)) for start in range(0, size, step)), 1)


@contextmanager
def multipart(client: Any, place: Mapping[str, str], options: Mapping[str, Any]) -> Iterator[dict[str, str]]:
    """Begins an upload, and gives what names it. An exception gives it up, so that its parts cost nothing."""
    upload = {**place, "UploadId": client.create_multipart_upload(**place, **options)["UploadId"]}
    try:
        yield upload
    except BaseException:
        with suppress(Exception):
            client.abort_multipart_upload(**upload)
        raise

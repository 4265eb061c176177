from __future__ import annotations

import base64
import binascii
from collections.abc import Iterator
from typing import Any

from headrace._shipped.api import Problem, Property, Service

_STRATEGY = "Encryption Strategy"
_KEY_BYTES = 32


class StandardS3EncryptionService(Service):
    """Has S3 encrypt objects, with its own key, one in KMS, or yours. Encryption on the client's side is refused.

    Tested against SeaweedFS.
    """

    package = "org.apache.nifi.processors.aws.s3.encryption"
    bundle = "nifi-aws-nar"
    provides = ["AmazonS3EncryptionService"]
    ignores = ["kms-region", "KMS Region", "Commitment Policy"]

    strategy = Property(
        _STRATEGY,
        "Whose key it is.",
        default="NONE",
        choices=["NONE", "SSE_S3", "SSE_KMS", "SSE_C", "CSE_KMS", "CSE_C"],
        unsupported=["CSE_KMS", "CSE_C"],
        formerly=["encryption-strategy"],
    )
    kms_key = Property(
        "KMS Key ID", "The key in KMS.", sensitive=True, expressions="environment", depends_on={_STRATEGY: ["SSE_KMS"]}
    )
    material = Property(
        "Key Material",
        "Your key: 256 bits, in Base64.",
        sensitive=True,
        expressions="environment",
        depends_on={_STRATEGY: ["SSE_C"]},
    )
    either = Property(
        "Key ID or Key Material",
        "Either of the two, in earlier releases.",
        sensitive=True,
        expressions="environment",
        formerly=["key-id-or-key-material"],
    )

    def check(self) -> Iterator[Problem]:
        strategy = self.strategy.value
        key = "KMS Key ID" if strategy == "SSE_KMS" else "Key Material"
        if strategy in ("SSE_KMS", "SSE_C") and not self._key():
            yield Problem("environment", f"{strategy} needs a key", "set it", key)
        elif strategy == "SSE_C" and len(self._material()) != _KEY_BYTES:
            yield Problem("invalid", "it is not 256 bits in Base64", "make one with `openssl rand -base64 32`", key)

    def for_upload(self) -> dict[str, Any]:
        if self.strategy.value == "SSE_KMS":
            return {"ServerSideEncryption": "aws:kms", "SSEKMSKeyId": self._key()}
        return {"ServerSideEncryption": "AES256"} if self.strategy.value == "SSE_S3" else self.customer_key()

    def customer_key(self) -> dict[str, Any]:
        """What every request for the object's bytes must carry."""
        if self.strategy.value != "SSE_C":
            return {}
        return {"SSECustomerAlgorithm": "AES256", "SSECustomerKey": self._material()}

    def _key(self) -> str:
        return (self.text(self.kms_key) or self.text(self.material) or self.text(self.either) or "").strip()

    def _material(self) -> bytes:
        try:
            return base64.b64decode(self._key(), validate=True)
        except binascii.Error:
            return b""

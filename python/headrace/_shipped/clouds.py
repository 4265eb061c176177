"""What the types for AWS, Google Cloud and Azure share."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Any, ClassVar

from headrace._shipped.api import Failure, FlowFile, Processor, Property, validators
from headrace._shipped.component import Component
from headrace._shipped.plain import milliseconds
from headrace._shipped.resources.standard_file_resource_service import StandardFileResourceService

PIECE = 1 << 20
"""How many bytes of a download are held at once."""
PATIENCE = 60
AVRO_TIME = {"type": "long", "logicalType": "timestamp-millis"}
AVRO_MAP = {"type": "map", "values": "string"}


def given(values: Mapping[str, Any]) -> dict[str, Any]:
    """A request's arguments, without those that are unset or empty."""
    return {name: value for name, value in values.items() if value not in (None, "", {}, [])}


def texts(values: Mapping[str, object], prefix: str = "") -> dict[str, str]:
    """Attributes, as Java prints the values, and times in milliseconds. `None` makes no attribute."""
    return {prefix + name: _text(value) for name, value in values.items() if value is not None}


def _text(value: object) -> str:
    if isinstance(value, datetime):
        return str(milliseconds(value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def moment(text: str) -> datetime:
    """From RFC 3339. Before 3.11, Python reads neither its `Z` nor every number of decimals."""
    if not (parts := re.fullmatch(r"([^.]{19})(?:\.(\d+))?(Z|[+-]\d\d:\d\d)", text)):
        raise ValueError(f"{text!r} is not a time")
    return datetime.fromisoformat(f"{parts[1]}.{parts[2] or '':0<6.6}{parts[3].replace('Z', '+00:00')}")


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=milliseconds)


def avro_schema(required: Mapping[str, object], order: str, **optional: object) -> str:
    """A record with the fields that `order` names, of which those that are not given are optional strings."""
    fields = [
        {"name": name, "type": required.get(name) or ["null", optional.get(name, "string")]} for name in order.split()
    ]
    return json.dumps({"type": "record", "name": "nifiRecord", "namespace": "org.apache.nifi", "fields": fields})


def proxies(url: str | None) -> dict[str, str]:
    return {"http": url, "https": url} if url else {}


class Cloud(Processor):
    penalizes: ClassVar[bool] = True

    def client_errors(self) -> tuple[type[Exception], ...]:
        raise NotImplementedError

    def error_attributes(self, error: Exception) -> dict[str, str]:
        return {}

    @contextmanager
    def failing(self) -> Iterator[None]:
        """Turns what the server, the network or a FlowFile's values cause into a `Failure`."""
        causes: tuple[type[Exception], ...] = OSError, ValueError, *self.client_errors()
        try:
            yield
        except causes as error:
            raise Failure(error, self.error_attributes(error), penalize=self.penalizes) from None


class Proxied(Component):
    proxy_service = Property(
        "Proxy Configuration Service",
        "An HTTP proxy.",
        service="ProxyConfigurationService",
        formerly=["proxy-configuration-service"],
    )


class Uploading(Component):
    source = Property(
        "Resource Transfer Source",
        "Where the bytes come from.",
        default="FLOWFILE_CONTENT",
        choices=["FLOWFILE_CONTENT", "FILE_RESOURCE_SERVICE"],
    )
    resource = Property(
        "File Resource Service",
        "Gives the bytes in the place of the content.",
        required=True,
        service="FileResourceService",
        depends_on={"Resource Transfer Source": ["FILE_RESOURCE_SERVICE"]},
    )

    def payload(self, file: FlowFile) -> FlowFile:
        """What has the bytes to upload."""
        service = self.service(self.resource, StandardFileResourceService)
        return service.resource(file) if service else file


class Patient(Component):
    timeout = Property(
        "Communications Timeout",
        f"The longest wait to connect, and for each read, if not {PATIENCE} seconds. NiFi lacks this property.",
        validator=validators.TIME_PERIOD_VALIDATOR,
    )

    def patience(self) -> float:
        return self.seconds(self.timeout) or PATIENCE


class Ranged(Component):
    range_start = Property(
        "Range Start",
        "How much to skip.",
        expressions="attributes",
        validator=validators.DATA_SIZE_VALIDATOR,
        formerly=["range-start", "gcs-object-range-start"],
    )
    range_length = Property(
        "Range Length",
        "The most to fetch.",
        expressions="attributes",
        validator=validators.Validator("a data size of at least 1 B", parses=lambda value: value._bytes()),
        formerly=["range-length", "gcs-object-range-length"],
    )

    def range_header(self, file: FlowFile) -> dict[str, str]:
        start, length = self.size(self.range_start, file) or 0, self.size(self.range_length, file)
        return {"Range": f"bytes={start}-{start + length - 1 if length else ''}"} if start or length else {}

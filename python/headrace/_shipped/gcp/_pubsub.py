"""What the Pub/Sub processors share."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from headrace._shipped.api import Property, validators
from headrace._shipped.gcp._base import Google

MOST_MESSAGES = 1000
"""In one request."""


class PubSub(Google):
    package = "org.apache.nifi.processors.gcp.pubsub"

    project = Property(
        "Project ID", "The project.", required=True, expressions="environment", formerly=["gcp-project-id"]
    )
    batch_size = Property(
        "Batch Size Threshold",
        "The most messages in a request.",
        default="15",
        validator=validators.POSITIVE_INTEGER_VALIDATOR,
        formerly=["gcp-pubsub-publish-batch-size"],
    )
    endpoint = Property(
        "API Endpoint",
        "The host and port, which must serve the REST API as Google's do.",
        default="pubsub.googleapis.com:443",
        expressions="environment",
        validator=validators.HOSTNAME_PORT_LIST_VALIDATOR,
        formerly=["api-endpoint"],
    )

    def most_messages(self) -> int:
        return min(self.number(self.batch_size) or 1, MOST_MESSAGES)

    def full_name(self, kind: str, name: str | None) -> str:
        return name if name and "/" in name else f"projects/{self.text(self.project)}/{kind}/{name}"

    def post(self, name: str, verb: str, body: Mapping[str, Any]) -> Any:
        return self.call("POST", f"https://{self.text(self.endpoint)}/v1/{quote(name)}:{verb}", json=body).json()

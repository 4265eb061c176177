import json
from datetime import datetime
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

from headrace._shipped.amqp._connection import FIELDS, Amqp, Connection
from headrace._shipped.api import Failure, Output, Processor, Property, validators
from headrace._shipped.kinds import Count, Size, Switch

_TEXT, _JSON, _ATTRIBUTES = "Comma-Separated String", "JSON String", "FlowFile Attributes"
_AS_TEXT = {"Header Output Format": [_TEXT]}
_PREFETCH = 1000


class ConsumeAMQP(Amqp, Processor):
    """Takes the messages of a queue on an AMQP 0-9-1 broker, such as RabbitMQ, and acknowledges them after the commit.

    A message's type is `amqp$type`, where NiFi writes it over `amqp$contentType`.
    """

    is_source = True
    relationships = {"success": "Each message."}
    writes = {name: f"Its `{field}`, if it has one." for name, field in FIELDS.items()} | {
        "amqp$headers": "Its headers.",
        "amqp$routingKey": "Its routing key.",
        "amqp$exchange": "The exchange to which it was sent.",
    }

    queue = Property("Queue", "The queue, which must exist.", required=True)
    hurries = Switch(
        "Auto-Acknowledge Messages",
        "Has no effect: no message is acknowledged before it is safe.",
        default="false",
        formerly=["auto.acknowledge"],
    )
    batch_size = Count("Batch Size", "The most messages to take at once.", default="10", formerly=["batch.size"])
    prefetch = Property(
        "Prefetch Count",
        f"The most messages that may be unacknowledged. 0 stands for {_PREFETCH}, or Batch Size if that is more.",
        default="0",
        validator=validators.createLongValidator(0, 65535),
        formerly=["prefetch.count"],
    )
    header_format = Property(
        "Header Output Format",
        "How headers are shown.",
        default=_TEXT,
        choices=[_TEXT, _JSON, _ATTRIBUTES],
        formerly=["header.format"],
    )
    prefix = Property(
        "Header Key Prefix",
        "What their attributes start with, before a dot.",
        default="consume.amqp",
        depends_on={"Header Output Format": [_ATTRIBUTES]},
        formerly=["header.key.prefix"],
    )
    separator = Property(
        "Header Separator",
        "What stands between them.",
        default=",",
        validator=validators.SINGLE_CHAR_VALIDATOR,
        depends_on=_AS_TEXT,
        formerly=["header.separator"],
    )
    is_bare = Property(
        "Remove Curly Braces",
        "Whether no braces stand around them.",
        default="False",
        validator=validators.BOOLEAN_VALIDATOR,
        depends_on=_AS_TEXT,
        formerly=["remove.curly.braces"],
    )
    most_bytes = Size(
        "Max Inbound Message Body Size",
        "A larger message is an error, and stays with the broker.",
        default="64 MB",
        expressions="environment",
    )

    def prepare(self, channel: Any) -> None:
        self._arrived = arrived = SimpleQueue[tuple[Any, ...]]()
        channel.basic_qos(
            prefetch_count=self.number(self.prefetch) or min(max(_PREFETCH, self.number(self.batch_size) or 0), 65535)
        )
        # When its queue is deleted, the consumer is cancelled. Only a new channel would notice a new queue.
        channel.add_on_cancel_callback(lambda _: channel.close())
        channel.basic_consume(self.text(self.queue), lambda _, *message: arrived.put(message))

    def poll(self) -> list[Output]:
        try:
            with self.lock:
                connection = self.connection()
                messages = [self._arrived.get(timeout=0.25)]
                more = min(self._arrived.qsize(), (self.number(self.batch_size) or 1) - 1)
                messages += [self._arrived.get() for _ in range(more)]
        except Empty:
            return []
        except ConnectionError as error:
            raise Failure(error) from None
        self.has_more = not self._arrived.empty()
        most = self.size(self.most_bytes) or 0
        if any(len(body) > most for _, _, body in messages):
            self.logger.error("a message is larger than Max Inbound Message Body Size, and stays unacknowledged")
            messages = [each for each in messages if len(each[2]) <= most]
        tags = [method.delivery_tag for method, _, _ in messages]
        commit, undo = (partial(self._settle, connection, verb, tags) for verb in ("basic_ack", "basic_nack"))
        uri = f"amqp://{self.text(self.brokers) or self.text(self.host)}/{self.text(self.queue)}"
        return [
            Output(body, self._attributes(method, fields), on_commit=commit, on_rollback=undo, came_from=uri)
            for method, fields, body in messages
        ]

    def _settle(self, connection: Connection, verb: str, tags: list[int]) -> None:
        try:
            connection.call(lambda channel: [getattr(channel, verb)(tag) for tag in tags])
        except Exception as error:
            self.logger.warn(f"{len(tags)} messages will come again: {error}")

    def _attributes(self, method: Any, fields: Any) -> dict[str, str]:
        values = {name: getattr(fields, field) for name, field in FIELDS.items()}
        values |= {"amqp$routingKey": method.routing_key, "amqp$exchange": method.exchange}
        if fields.timestamp is not None:
            values["amqp$timestamp"] = fields.timestamp * 1000
        if (headers := fields.headers) is not None:
            if self.text(self.header_format) == _ATTRIBUTES:
                values |= {f"{self.text(self.prefix)}.{_shown(name)}": value for name, value in headers.items()}
            elif self.text(self.header_format) == _JSON:
                named = {_shown(name): value for name, value in headers.items()}
                values["amqp$headers"] = json.dumps(
                    named, ensure_ascii=False, separators=(",", ":"), default=_shown, skipkeys=True
                )
            else:
                pairs = (_shown(name) + f"={_shown(value)}" * (value is not None) for name, value in headers.items())
                text = (self.text(self.separator) or ",").join(pairs)
                values["amqp$headers"] = text if self.flag(self.is_bare) else f"{{{text}}}"
        return {name: _shown(value) for name, value in values.items() if value is not None}


def _shown(value: object) -> str:
    """As Java prints it."""
    match value:
        case bytes():
            return value.decode(errors="replace")
        case bool() | None:
            return json.dumps(value)
        case list():
            return f"[{', '.join(map(_shown, value))}]"
        case dict():
            return "{" + ", ".join(f"{_shown(name)}={_shown(each)}" for name, each in value.items()) + "}"
        case datetime():
            return value.strftime("%a %b %d %H:%M:%S UTC %Y")
        case int():
            return str(int(value))
    return str(value)

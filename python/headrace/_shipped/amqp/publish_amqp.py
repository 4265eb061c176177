import re
from typing import Any

from headrace._shipped import java
from headrace._shipped.amqp._connection import FIELDS, Amqp
from headrace._shipped.api import Failure, FlowFile, Output, Processor, Property, validators
from headrace._shipped.kinds import Pattern, PerFile

_NUMBERS = {"delivery_mode": 1, "priority": 1, "timestamp": 1000}
"""The numeric properties, each with what its attribute is divided by."""


class PublishAMQP(Amqp, Processor):
    """Sends the content to an exchange of an AMQP 0-9-1 broker, and waits until the broker confirms it.

    The attributes that ConsumeAMQP writes become the message's properties. While the broker cannot be reached,
    FlowFiles stay in their queue.
    """

    relationships = {"success": "The broker has it.", "failure": "The broker refused it."}

    exchange = PerFile("Exchange Name", "If empty, the default exchange.")
    routing_key = PerFile("Routing Key", "With the default exchange, a queue's name.", required=True)
    guarantee = Property(
        "Delivery Guarantee",
        "With `AT_LEAST_ONCE`, a message that reaches no queue fails. Otherwise that is a warning.",
        default="AT_MOST_ONCE",
        choices=["AT_MOST_ONCE", "AT_LEAST_ONCE"],
    )
    header_source = Property(
        "Headers Source",
        "Whether headers are the pairs in `amqp$headers`, or attributes.",
        default="AMQP_HEADERS_ATTRIBUTE",
        choices=["FLOWFILE_ATTRIBUTES", "AMQP_HEADERS_ATTRIBUTE"],
    )
    pattern = Pattern(
        "Headers Pattern",
        "What those attributes' names match.",
        required=True,
        expressions="environment",
        depends_on={"Headers Source": ["FLOWFILE_ATTRIBUTES"]},
    )
    separator = Property(
        "Header Separator",
        "What stands between those pairs.",
        default=",",
        validator=validators.SINGLE_CHAR_VALIDATOR,
        depends_on={"Headers Source": ["AMQP_HEADERS_ATTRIBUTE"]},
        formerly=["header.separator"],
    )

    def prepare(self, channel: Any) -> None:
        channel.confirm_delivery()

    def process(self, file: FlowFile) -> Output:
        from pika import BasicProperties, exceptions

        exchange, key = (self.text(self.exchange, file) or "").strip(), self.text(self.routing_key, file) or ""
        fields, content = BasicProperties(headers=self._headers(file), **self._fields(file)), file.content
        try:
            self.connection().call(
                lambda channel: channel.basic_publish(exchange, key, content, fields, mandatory=True)
            )
        except ConnectionError as error:
            raise Failure(error, relationship="") from None
        except exceptions.UnroutableError:
            problem = f"no queue is bound to the exchange {exchange!r} for the key {key!r}"
            if self.text(self.guarantee) == "AT_LEAST_ONCE":
                raise Failure(problem, penalize=True) from None
            self.logger.warn(problem)
        except exceptions.AMQPError as error:
            raise Failure(f"the broker refused the message: {error!r}", penalize=True) from None
        return Output(sent_to=f"amqp://{self.text(self.brokers) or self.text(self.host)}/E:{exchange}/RK:{key}")

    def _fields(self, file: FlowFile) -> dict[str, Any]:
        fields: dict[str, Any] = {FIELDS[name]: text for name, text in file.attributes.items() if name in FIELDS}
        for name in fields.keys() & _NUMBERS:
            if re.fullmatch("[0-9]+", text := fields.pop(name)):
                fields[name] = int(text) // _NUMBERS[name]
            else:
                self.logger.warn(f"the message's {name} is not a number, and is left out")
        return fields

    def _headers(self, file: FlowFile) -> dict[str, Any]:
        if pattern := self.text(self.pattern):
            return {name: text for name, text in file.attributes.items() if java.matches(pattern, name)}
        headers = {}
        for pair in filter(None, file.attributes.get("amqp$headers", "").split(self.text(self.separator) or ",")):
            name, *values = map(str.strip, pair.split("="))
            if len(values) > 1:
                self.logger.warn(f"the header {name!r} has more than one equals sign, and is left out")
            else:
                headers[name] = values[0] if values else None
        return headers

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from headrace._shipped.api import BOOLEAN, Dynamic, Failure, FlowFile, Output, Property, validators
from headrace._shipped.aws._base import Aws
from headrace._shipped.aws._messages import Messaging
from headrace._shipped.clouds import given, texts
from headrace._shipped.kinds import CHARSET

_PACKAGE = "org.apache.nifi.processors.aws.sqs"
_QUEUE = Property(
    "Queue URL", "The queue.", required=True, expressions="attributes", validator=validators.URL_VALIDATOR
)
_LONGEST_WAIT = 20


class GetSQS(Aws):
    """Receives messages from a queue. They are deleted after the commit, and shown again at once after a rollback.

    Tested against moto.
    """

    package, api, is_source = _PACKAGE, "sqs", True
    relationships = {"success": "A message."}
    writes = {
        "sqs.message.id, sqs.receipt.handle": "Which message it is.",
        "sqs.*": "Its attributes, and those that SQS gives it.",
        "hash.value, hash.algorithm": "The MD5 of its body.",
    }

    queue = _QUEUE
    auto_delete = Property(
        "Auto Delete Messages", "Turn it off to leave that to DeleteSQS.", default="true", choices=BOOLEAN
    )
    batch_size = Property(
        "Batch Size", "The most messages at once.", default="10", validator=validators.createLongValidator(1, 10)
    )
    charset = Property("Character Set", "Of the content.", default="UTF-8", validator=CHARSET)
    visibility = Property(
        "Visibility Timeout",
        "How long others do not get a message that was received and not deleted.",
        default="15 mins",
        validator=validators.TIME_PERIOD_VALIDATOR,
    )
    wait = Property(
        "Receive Message Wait Time",
        "How long SQS waits for a message. Stopping the processor may take as long.",
        default="0 sec",
        validator=validators.Validator(
            "a time period of at most 20 sec", parses=lambda value: (Aws.seconds(value) or 0) <= _LONGEST_WAIT
        ),
    )

    def read_timeout(self) -> float | None:
        timeout = super().read_timeout()
        return timeout and timeout + (self.seconds(self.wait) or 0)

    def poll(self) -> list[Output]:
        with self.failing():
            messages = (
                self.client()
                .receive_message(
                    QueueUrl=self.text(self.queue),
                    MaxNumberOfMessages=self.number(self.batch_size),
                    VisibilityTimeout=int(self.seconds(self.visibility) or 0),
                    WaitTimeSeconds=int(self.seconds(self.wait) or 0),
                    MessageSystemAttributeNames=["All"],
                    MessageAttributeNames=["All"],
                )
                .get("Messages", [])
            )
        self.has_more = bool(messages) and self.flag(self.auto_delete)
        ends: dict[str, Any] = {
            "on_commit": partial(self._settle, "delete_message_batch", messages) if self.has_more else None,
            "on_rollback": partial(self._settle, "change_message_visibility_batch", messages, VisibilityTimeout=0),
        }
        return [
            Output(
                message["Body"].encode(self.charset.value, "replace"),
                _attributes(message),
                came_from=self.text(self.queue),
                **(ends if message is messages[-1] else {}),
            )
            for message in messages
        ]

    def _settle(self, call: str, messages: Sequence[Mapping[str, Any]], **more: int) -> None:
        entries = [{"Id": str(at), "ReceiptHandle": each["ReceiptHandle"], **more} for at, each in enumerate(messages)]
        try:
            with self.failing():
                _all_done(getattr(self.client(), call)(QueueUrl=self.text(self.queue), Entries=entries))
        except Failure as failure:
            self.logger.warn(f"messages will come again after their visibility timeout: {failure}")


def _attributes(message: Mapping[str, Any]) -> dict[str, str]:
    own = {name: value.get("StringValue") for name, value in message.get("MessageAttributes", {}).items()}
    identity = {"message.id": message["MessageId"], "receipt.handle": message["ReceiptHandle"]}
    digest = {"hash.value": message["MD5OfBody"], "hash.algorithm": "md5"}
    return texts(message.get("Attributes", {}) | own | identity, "sqs.") | digest


def _all_done(reply: Mapping[str, Any]) -> None:
    for failed in reply.get("Failed", ()):
        raise ValueError(f"{failed['Code']}: {failed.get('Message', '')}")


class PutSQS(Messaging):
    """Sends the content, which must be UTF-8 text of at most 1 MiB, to a queue. Tested against moto."""

    package, api = _PACKAGE, "sqs"
    largest = 1 << 20
    ignores = ["Batch Size"]

    queue = _QUEUE
    delay = Property(
        "Delay", "How long the message stays hidden.", default="0 secs", validator=validators.TIME_PERIOD_VALIDATOR
    )
    extra = Dynamic("The message's attribute of that name.", expressions="attributes")

    def process(self, file: FlowFile) -> Output:
        queue = self.text(self.queue, file)
        with self.failing():
            options = self.options(file, self.extra) | {"DelaySeconds": int(self.seconds(self.delay) or 0)}
            self.client().send_message(QueueUrl=queue, MessageBody=self.body(file, "utf-8"), **given(options))
        return Output(sent_to=queue)


class DeleteSQS(Aws):
    """Deletes a message that GetSQS received. Tested against moto."""

    package, api = _PACKAGE, "sqs"

    queue = _QUEUE
    handle = Property("Receipt Handle", "Which one.", default="${sqs.receipt.handle}", expressions="attributes")

    def process(self, file: FlowFile) -> Output:
        with self.failing():
            self.client().delete_message(
                QueueUrl=self.text(self.queue, file), ReceiptHandle=self.text(self.handle, file)
            )
        return Output()

from __future__ import annotations

from headrace._shipped.api import BOOLEAN, Dynamic, FlowFile, Output, Property
from headrace._shipped.aws._messages import Messaging
from headrace._shipped.clouds import given
from headrace._shipped.kinds import CHARSET


class PutSNS(Messaging):
    """Publishes the content, which must be text of at most 256 KiB, as a notification. Tested against moto."""

    package, api = "org.apache.nifi.processors.aws.sns", "sns"
    largest = 256 << 10

    arn = Property(
        "Amazon Resource Name",
        "Where it goes.",
        required=True,
        expressions="attributes",
        formerly=["Amazon Resource Name (ARN)"],
    )
    arn_type = Property("ARN Type", "What that names.", default="Topic ARN", choices=["Topic ARN", "Target ARN"])
    subject = Property("E-mail Subject", "For subscribers by e-mail.", expressions="attributes")
    structured = Property(
        "Use JSON Structure",
        "Whether the content is a JSON object with a message for each protocol, and a `default`.",
        default="false",
        choices=BOOLEAN,
    )
    charset = Property("Character Set", "Of the content.", default="UTF-8", expressions="attributes", validator=CHARSET)
    extra = Dynamic("The notification's attribute of that name.", expressions="attributes")

    def process(self, file: FlowFile) -> Output:
        arn = self.text(self.arn, file)
        options = self.options(file, self.extra) | {
            "TopicArn" if self.arn_type.value == "Topic ARN" else "TargetArn": arn,
            "Subject": self.text(self.subject, file),
            "MessageStructure": "json" if self.flag(self.structured) else None,
        }
        with self.failing():
            self.client().publish(Message=self.body(file, self.text(self.charset, file) or ""), **given(options))
        return Output(sent_to=arn)

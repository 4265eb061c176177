from collections.abc import Iterable, Mapping

from headrace._shipped.api import Service
from headrace._shipped.kinds import SINK_WRITER, Flag
from headrace._shipped.mail._javamail import Settings
from headrace._shipped.mail._sender import Sender
from headrace._shipped.records import Record


class EmailRecordSink(Sender, Service):
    """Sends each set of records as the text of an e-mail."""

    package = "org.apache.nifi.record.sink"
    bundle = "nifi-record-sink-service-nar"
    provides = ["RecordSinkService"]

    start_tls = Flag(
        "SMTP STARTTLS",
        "Whether to change to TLS if the server offers it.",
        default="false",
        expressions="environment",
        formerly=["smtp-starttls"],
    )
    use_tls = Flag(
        "SMTP SSL",
        "Whether the connection starts with TLS.",
        default="false",
        expressions="environment",
        formerly=["smtp-ssl"],
    )
    record_writer = SINK_WRITER

    def send(self, records: Iterable[Record], attributes: Mapping[str, str], even_none: bool) -> int:
        writer = self.writer(self.record_writer)
        written = writer.write(records, attributes) if writer else None
        if written is not None or even_none:
            message = self.compose(None)
            message.set_content("" if written is None else written.content.decode(errors="replace"))
            values = {
                "mail.smtp.starttls.enable": self.text(self.start_tls),
                "mail.smtp.ssl.enable": self.text(self.use_tls),
            }
            self.deliver(message, None, Settings(values, "smtp"), tries_tls=False)
        return 0 if written is None else int(written.attributes["record.count"])

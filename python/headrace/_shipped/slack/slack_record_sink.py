from collections.abc import Iterable, Mapping

from headrace._shipped.api import Problem, Property, Service, validators
from headrace._shipped.kinds import SINK_WRITER, Charset
from headrace._shipped.records import Record
from headrace._shipped.slack._api import API, Api, Refused, Slack


class SlackRecordSink(Slack, Service):
    """Posts each set of records as a message. It is tested against a mock written from the Web API's documentation."""

    package = "org.apache.nifi.services.slack"
    provides = ["RecordSinkService"]

    url = Property(
        "API URL",
        "Where the Web API is.",
        default=API.rstrip("/"),
        validator=validators.URL_VALIDATOR,
        formerly=["api-url"],
    )
    access_token = Property(
        "Access Token", "The OAuth token.", required=True, sensitive=True, formerly=["access-token"]
    )
    channel = Property("Channel ID", "The channel.", required=True, formerly=["channel-id"])
    charset = Charset("Input Character Set", "Of what the writer writes.", formerly=["input-character-set"])
    record_writer = SINK_WRITER
    web_client = Property(
        "Web Service Client Provider",
        "One with an SSL context or a proxy is refused. Its time-outs have no effect.",
        service="WebClientServiceProvider",
        formerly=["web-service-client-provider"],
    )

    def check(self) -> Iterable[Problem]:
        for key in ("SSL Context Service", "Proxy Configuration Service"):
            if self.settings_of(self.web_client).get(key):
                problem = f"this type cannot use the provider's {key}"
                yield Problem("unsupported", problem, "do without it", "Web Service Client Provider")

    def start(self) -> None:
        self.api = Api(self.text(self.url), self.text(self.access_token), timeout=self.seconds(self.timeout))

    def send(self, records: Iterable[Record], attributes: Mapping[str, str], even_none: bool) -> int:
        writer = self.writer(self.record_writer)
        written = writer.write(records, attributes) if writer else None
        if written is not None or even_none:
            text = "" if written is None else written.content.decode(self.text(self.charset) or "UTF-8", "replace")
            try:
                self.api.call("chat.postMessage", channel=self.text(self.channel), text=text)
            except Refused as error:
                raise ConnectionError(str(error)) from None
        return 0 if written is None else int(written.attributes["record.count"])

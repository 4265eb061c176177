import json
import time

from headrace._shipped.api import Failure, FlowFile, Output, Processor, Property
from headrace._shipped.kinds import Charset, PerFile, Size, Switch
from headrace._shipped.slack._api import Bot, RateLimited

_CONTENT, _PROPERTY = "Send FlowFile Content as Message", "Use 'Message Text' Property"
_MOST_BYTES, _MOST_CHARACTERS = 500_000, 100_000
_LONGEST_PAUSE = 5


class PublishSlack(Bot, Processor):
    """Posts a message to a Slack channel, with or without the content as a file.

    It is tested against a mock written from the Web API's documentation.
    """

    relationships = {
        "success": "It is posted.",
        "rate limited": "Slack asked for a pause. It can be sent again.",
        "failure": "It could not be posted.",
    }
    writes = {"slack.channel.id": "The channel.", "slack.ts": "The message's timestamp, which names its thread."}

    channel = PerFile("Channel", "An identifier, or `#` and the name of a public channel.", required=True)
    strategy = Property(
        "Publish Strategy", "Where the text comes from.", default=_CONTENT, choices=[_CONTENT, _PROPERTY]
    )
    message = PerFile("Message Text", "The text.", required=True, depends_on={"Publish Strategy": [_PROPERTY]})
    charset = Charset(
        "Character Set", "Of the content.", expressions="attributes", depends_on={"Publish Strategy": [_CONTENT]}
    )
    attaches = Switch(
        "Include FlowFile Content as Attachment",
        "Whether the content is uploaded.",
        default="false",
        depends_on={"Publish Strategy": [_PROPERTY]},
    )
    most_bytes = Size(
        "Max FlowFile Size",
        "Larger content fails.",
        default="1 MB",
        depends_on={"Include FlowFile Content as Attachment": ["true"]},
    )
    thread = PerFile("Thread Timestamp", "The `slack.ts` of the message to reply to.")

    def start(self) -> None:
        super().start()
        self._channels: dict[str, str] = {}

    def process(self, file: FlowFile) -> Output:
        if self.api.pause <= _LONGEST_PAUSE:
            time.sleep(self.api.pause)
        try:
            channel, thread = self._channel(file), self.text(self.thread, file) or None
            if self.flag(self.attaches):
                method, ts = "files.upload", self._upload(file, channel, thread)
            else:
                method = "chat.postMessage"
                ts = self.api.call(method, channel=channel, text=self._text(file), thread_ts=thread)["ts"]
        except RateLimited as error:
            raise Failure(error, relationship="rate limited", penalize=True) from None
        return Output(
            None, {"slack.channel.id": channel} | ({"slack.ts": ts} if ts else {}), sent_to=self.api.prefix + method
        )

    def _channel(self, file: FlowFile) -> str:
        if not (channel := self.text(self.channel, file)):
            raise Failure("Channel is empty")
        if not channel.startswith("#"):
            return channel
        name = channel[1:].strip()
        if name not in self._channels:
            self._channels = self.api.channels()
        if name not in self._channels:
            raise Failure(f"there is no public channel {channel!r}")
        return self._channels[name]

    def _text(self, file: FlowFile) -> str:
        if self.text(self.strategy) == _PROPERTY:
            return self.text(self.message, file) or ""
        if file.size <= _MOST_BYTES:
            text = file.content.decode(self.text(self.charset, file) or "UTF-8", "replace")
            if len(text) <= _MOST_CHARACTERS:
                return text
        raise Failure(f"a message has at most {_MOST_CHARACTERS} characters")

    def _upload(self, file: FlowFile, channel: str, thread: str | None) -> str | None:
        if file.size > (self.size(self.most_bytes) or 0):
            raise Failure("the content is larger than Max FlowFile Size")
        name = file.attributes.get("filename")
        slot = self.api.call("files.getUploadURLExternal", filename=name, length=file.size)
        self.api.post(slot["upload_url"], file.content, {"Content-Type": "application/octet-stream"})
        done = self.api.call(
            "files.completeUploadExternal",
            files=json.dumps([{"id": slot["file_id"], "title": name}]),
            channel_id=channel,
            initial_comment=self.text(self.message, file),
            thread_ts=thread,
        )
        shares = done["files"][0].get("shares", {})
        return next((share["ts"] for kind in shares.values() for each in kind.values() for share in each), None)

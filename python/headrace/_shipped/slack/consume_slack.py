import re
import time
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from headrace._shipped import plain
from headrace._shipped.api import Output, Processor, Property, validators
from headrace._shipped.kinds import Period, Switch
from headrace._shipped.slack._api import Bot, RateLimited, Refused, camel_case

Message = dict[str, Any]

_REST = 3
"""Seconds for which a channel with nothing more is left alone."""
_FIELDS = (
    "type subtype team channel user username text blocks attachments ts threadTs reactions appId botId botProfile "
    "icons files parentUserId clientMsgId edited replyCount replyUsers replyUsersCount latestReply metadata"
)


class ConsumeSlack(Bot, Processor):
    """Reads Slack channels: first their history, from new to old, and then what is added, replies too.

    A FlowFile is a JSON array of messages, with the API's fields in camel case. It is tested against a mock written
    from the Web API's documentation. NiFi's processor has no Methods Endpoint Url Prefix.
    """

    is_source = True
    relationships = {"success": "The messages."}
    keeps = "For each channel, how far its messages and its replies have been read."
    writes = {
        "slack.channel.id": "The channel.",
        "slack.channel.name": "Its name.",
        "slack.message.count": "The number of messages.",
        "mime.type": "`application/json`.",
    }

    channels = Property(
        "Channels", "Identifiers, or names that start with `#`, with commas between them.", required=True
    )
    window = Period("Reply Monitor Window", "For how long a message is watched for replies.", default="7 days")
    frequency = Period("Reply Monitor Frequency", "How often to look for them.", default="5 mins")
    batch_size = Property(
        "Batch Size",
        "The most messages in a FlowFile, not counting replies.",
        default="100",
        validator=validators.createLongValidator(1, 999),
    )
    resolves = Switch("Resolve Usernames", "Whether authors and mentions get their user names.", default="true")
    has_blocks = Switch("Include Message Blocks", "Whether `blocks` is kept.", default="false")
    has_nulls = Switch("Include Null Fields", "Whether the usual fields that a message lacks are null.", default="true")

    def start(self) -> None:
        super().start()
        self._names: dict[str, str] = {}
        self._users: dict[str, str | None] = {}
        self._rests_until: dict[str, float] = {}
        self._scanned: dict[str, float] = {}

    def poll(self) -> list[Output]:
        self.has_more = False
        if self.api.pause:
            return []
        self._names = self._names or self._find_channels()
        now = time.monotonic()
        awake = [channel for channel in self._names if self._rests_until.get(channel, 0) <= now]
        if not awake:
            return []
        channel = min(awake, key=lambda each: self._rests_until.get(each, 0))
        self._rests_until[channel] = now + _REST
        if self.state.get(f"{channel}.direction") != "forward":
            batches = [self._older(channel)]
        else:
            batches = list(self._newer(channel))
        outputs = [self._output(channel, batch) for batch in batches if batch]
        if self.state.get(f"{channel}.direction") != "forward":
            self._rests_until[channel], self.has_more = now, True
        self.has_more |= len(awake) > 1
        return outputs

    def _find_channels(self) -> dict[str, str]:
        wanted = plain.names(self.text(self.channels))
        by_name = self.api.channels() if any("#" in each for each in wanted) else {}
        found = [by_name.get(each.lstrip("#"), each.lstrip("#")) for each in wanted]
        names = {identifier: name for name, identifier in by_name.items()}
        return {
            each: names.get(each) or self.api.call("conversations.info", channel=each)["channel"].get("name", "")
            for each in found
        }

    def _older(self, channel: str) -> list[Message]:
        earliest = f"{channel}.earliest"
        page = self.api.call(
            "conversations.history",
            channel=channel,
            limit=self.number(self.batch_size),
            latest=self.state.get(earliest),
        )
        if messages := page["messages"]:
            self.state.setdefault(f"{channel}.latest", messages[0]["ts"])
            self.state[earliest] = messages[-1]["ts"]
        if not page.get("has_more"):
            self.state.pop(earliest, None)
            self.state[f"{channel}.direction"] = "forward"
        return self._with_replies(channel, messages)

    def _newer(self, channel: str) -> Iterator[list[Message]]:
        latest, size = self.state.get(f"{channel}.latest"), self.number(self.batch_size) or 1
        now = time.monotonic()
        # Replies come first: once `latest` moves, it no longer says which of them were read.
        if latest and now - self._scanned.setdefault(channel, now) >= (self.seconds(self.frequency) or 0):
            yield self._late_replies(channel, latest)
            self._scanned[channel] = now
        self.state.setdefault(f"{channel}.historical.reply.min.ts", latest or "0")
        messages = list(self.api.items("conversations.history", "messages", channel=channel, limit=size, oldest=latest))
        if messages:
            self.state[f"{channel}.latest"] = max((each["ts"] for each in messages), key=Decimal)
        for start in range(0, len(messages), size):
            yield self._with_replies(channel, messages[start : start + size])

    def _late_replies(self, channel: str, latest: str) -> list[Message]:
        key, now = f"{channel}.historical.reply.min.ts", time.time()
        since, oldest = self.state.get(key, latest), max(0, now - (self.seconds(self.window) or 0))
        parents = self.api.items(
            "conversations.history",
            "messages",
            channel=channel,
            limit=500,
            oldest=f"{oldest:.6f}",
            latest=latest,
            inclusive="true",
        )
        self.state[key] = until = f"{now:.6f}"
        return [
            reply
            for parent in parents
            if Decimal(parent.get("latest_reply", 0)) > Decimal(since)
            for reply in self._replies(channel, parent)
            if Decimal(since) < Decimal(reply["ts"]) <= Decimal(until)
        ]

    def _with_replies(self, channel: str, messages: list[Message]) -> list[Message]:
        return [each for message in messages for each in (message, *self._replies(channel, message))]

    def _replies(self, channel: str, parent: Message) -> list[Message]:
        if parent.get("thread_ts") != parent["ts"]:
            return []
        thread = self.api.items(
            "conversations.replies",
            "messages",
            channel=channel,
            ts=parent["ts"],
            limit=1000,
            include_all_metadata="true",
        )
        return [each for each in thread if each["ts"] != parent["ts"]]

    def _output(self, channel: str, messages: list[Message]) -> Output:
        content = plain.compact([self._shown(channel, each) for each in messages])
        attributes = {
            "slack.channel.id": channel,
            "slack.channel.name": self._names[channel],
            "slack.message.count": str(len(messages)),
            "mime.type": "application/json",
        }
        return Output(content.encode(errors="replace"), attributes, came_from=self.api.prefix + "conversations.history")

    def _shown(self, channel: str, message: Message) -> Message:
        shown = dict.fromkeys(_FIELDS.split()) | camel_case(message) | {"channel": channel}
        if not self.flag(self.has_blocks):
            shown["blocks"] = None
        if self.flag(self.resolves):
            shown["username"] = shown["username"] or (shown["user"] and self._user(shown["user"]))
            shown["text"] = shown["text"] and re.sub(
                r"<@(U\w+)>", lambda found: f"<@{self._user(found[1]) or found[1]}>", shown["text"]
            )
        return {name: value for name, value in shown.items() if value is not None or self.flag(self.has_nulls)}

    def _user(self, identifier: str) -> str | None:
        if identifier not in self._users:
            try:
                self._users[identifier] = self.api.call("users.info", user=identifier)["user"]["name"]
            except RateLimited:
                raise
            except Refused as error:
                self.logger.warn(f"the name of the user {identifier} is not known: {error}")
                self._users[identifier] = None
        return self._users[identifier]

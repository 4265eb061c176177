import contextlib
import json
import threading
import time
from functools import partial
from typing import Any

from headrace._shipped.api import Failure, Output, Processor, Property
from headrace._shipped.kinds import Switch
from headrace._shipped.plain import compact
from headrace._shipped.slack._api import ENDPOINT, REQUIRES, Api, Refused, Slack, camel_case

_COMMANDS = "Receive Commands"
_EVENTS = {
    "Receive App Mention Events": "app_mention",
    "Receive Message Events": "message message_changed message_deleted message_file_share file_shared file_change "
    "file_created file_deleted file_public file_unshared reaction_added reaction_removed",
    "Receive Joined Channel Events": "member_joined_channel message_channel_join",
    _COMMANDS: "slash_commands",
}


class ListenSlack(Slack, Processor):
    """Receives the events or the commands of a Slack app in Socket Mode, and acknowledges each after the commit.

    A FlowFile is one event as JSON, with Slack's fields in camel case; those that it lacks are left out, where NiFi
    writes null. Slack repeats an event only a few times, so a long stop or a full queue loses events. It is tested
    against a mock written from Slack's documentation.
    """

    requires = [*REQUIRES, "websockets>=15,<18"]
    is_source = True
    relationships = {"success": "Each event."}
    writes = {
        "slack.event.type": "Such as `AppMentionEvent` or `SlashCommandPayload`.",
        "mime.type": "`application/json`.",
    }

    app_token = Property("App Token", "The token with the scope `connections:write`.", required=True, sensitive=True)
    bot_token = Property("Bot Token", "The token with which users are looked up.", required=True, sensitive=True)
    kind = Property(
        "Event Type to Receive",
        "Others are acknowledged and dropped.",
        default="Receive App Mention Events",
        choices=list(_EVENTS),
    )
    resolves = Switch("Resolve User Details", "Whether an event gets its `userDetails`.", default="false")
    endpoint = ENDPOINT

    def start(self) -> None:
        self._patience = self.seconds(self.timeout) or 30
        self.api, self._bot = (
            Api(self.text(self.endpoint), self.text(each), timeout=self._patience)
            for each in (self.app_token, self.bot_token)
        )
        self._socket: Any = None
        self._lock = threading.Lock()
        self._users: dict[str, Any] = {}

    def stop(self) -> None:
        self._disconnect()
        self._bot.close()
        super().stop()

    def poll(self) -> Output | None:
        from websockets.exceptions import WebSocketException

        deadline = time.monotonic() + self.longest_wait
        with self._lock:
            try:
                socket = self._socket or self._connect()
                while envelope := self._next(socket, deadline):
                    if output := self._output(socket, envelope):
                        self.has_more = True
                        return output
            except (OSError, WebSocketException) as error:
                self._disconnect()
                # The error's text may show the URL, which is a secret.
                raise Failure(f"the connection to Slack is lost: {type(error).__name__}") from None
        return None

    def _connect(self) -> Any:
        from websockets.sync.client import connect

        self._socket = connect(
            self.api.call("apps.connections.open")["url"], open_timeout=self._patience, close_timeout=1, proxy=None
        )
        return self._socket

    def _disconnect(self) -> None:
        socket, self._socket = self._socket, None
        if socket:
            socket.close()

    def _next(self, socket: Any, deadline: float) -> dict[str, Any] | None:
        with contextlib.suppress(TimeoutError):
            envelope: dict[str, Any] = json.loads(socket.recv(max(0, deadline - time.monotonic())))
            if envelope.get("type") != "disconnect":
                return envelope
            self._disconnect()
        return None

    def _output(self, socket: Any, envelope: dict[str, Any]) -> Output | None:
        if "envelope_id" not in envelope:
            return None
        acknowledge, event, name = (
            partial(self._acknowledge, socket, envelope["envelope_id"]),
            envelope["payload"],
            envelope["type"],
        )
        if name == "events_api":
            event = event["event"]
            subtype = event.get("subtype", "").removeprefix("message_")
            name = "_".join(filter(None, [event["type"], subtype]))
        if name not in _EVENTS[self.text(self.kind) or ""].split():
            acknowledge()
            return None
        if self.flag(self.resolves) and isinstance(user := event.get("user"), str) and (details := self._details(user)):
            event = event | {"user_details": details}
        shown = "SlashCommandPayload" if name == _EVENTS[_COMMANDS] else name.title().replace("_", "") + "Event"
        content = compact(camel_case(event)).encode(errors="replace")
        return Output(
            content,
            {"slack.event.type": shown, "mime.type": "application/json"},
            on_commit=acknowledge,
            came_from=self.api.prefix + "apps.connections.open",
        )

    def _acknowledge(self, socket: Any, identifier: str) -> None:
        from websockets.exceptions import WebSocketException

        try:
            socket.send(json.dumps({"envelope_id": identifier}))
        except WebSocketException:
            self.logger.warn("an event could not be acknowledged, and may come again")

    def _details(self, user: str) -> Any:
        try:
            self._users[user] = self._users.get(user) or self._bot.call("users.info", user=user)["user"]
        except Refused as error:
            self.logger.warn(f"the user {user} is not known: {error}")
        return self._users.get(user)

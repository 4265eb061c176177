"""The two processors of NiFi 1.x."""

import json
from collections.abc import Iterable
from typing import Any
from urllib.parse import urlencode, urlsplit

from headrace._shipped.api import Dynamic, Failure, FlowFile, Output, Problem, Processor, Property, validators
from headrace._shipped.kinds import PerFile, Switch
from headrace._shipped.slack._api import API, FORM, Api, Slack

_WAYS = {"success": "It is posted.", "failure": "It is not."}


class PutSlack(Slack, Processor):
    """Posts a message to an incoming webhook of Slack. NiFi has it only in 1.x.

    It is tested against a mock written from Slack's documentation. Provenance shows the webhook's host alone.
    """

    relationships = _WAYS

    url = PerFile("webhook-url", "The webhook.", required=True, sensitive=True, validator=validators.URL_VALIDATOR)
    message = PerFile("webhook-text", "The text.", required=True)
    channel = PerFile("channel", "`#channel` or `@user`, in the place of the webhook's own.")
    username = PerFile("username", "The name to post under.")
    icon_url = PerFile("icon-url", "An image to post under.")
    icon_emoji = PerFile("icon-emoji", "An emoji to post under, such as `:ghost:`.")
    ssl_service = Property("SSL Context Service", "Whom to trust.", service="SSLContextProvider")
    attachments = Dynamic(
        "An attachment, as a JSON object. They are sent in the order of their names.", expressions="attributes"
    )

    def start(self) -> None:
        self.api = Api(tls=self.tls(self.ssl_service), timeout=self.seconds(self.timeout))

    def process(self, file: FlowFile) -> Output:
        fields = {
            "text": self.message,
            "channel": self.channel,
            "username": self.username,
            "icon_url": self.icon_url,
            "icon_emoji": self.icon_emoji,
        }
        payload: dict[str, Any] = {name: text for name, value in fields.items() if (text := self.text(value, file))}
        if "text" not in payload:
            raise Failure("the text is empty", penalize=True)
        if (channel := payload.get("channel")) and (channel[0] not in "#@" or len(channel) < 2):
            raise Failure("a channel starts with # or @", penalize=True)
        for name, value in sorted(self.attachments.items()):
            if (attachment := _object(self.text(value, file))) is None:
                raise Failure(f"the attachment {name!r} is not a JSON object", penalize=True)
            payload.setdefault("attachments", []).append(attachment)
        url = self.text(self.url, file) or ""
        self.api.post(url, urlencode({"payload": json.dumps(payload)}).encode(), FORM)
        return Output(sent_to=f"{urlsplit(url).scheme}://{urlsplit(url).hostname}/")


class PostSlack(Slack, Processor):
    """Posts a message or a file through Slack's Web API. NiFi has it only in 1.x.

    A file goes to `files.upload`, which Slack has deprecated: prefer PublishSlack. It is tested against a mock written
    from the API's documentation.
    """

    relationships = _WAYS
    writes = {"slack.file.url": "Where an uploaded file is."}

    message_url = Property(
        "post-message-url", "Where messages go.", default=API + "chat.postMessage", validator=validators.URL_VALIDATOR
    )
    upload_url = Property(
        "file-upload-url", "Where files go.", default=API + "files.upload", validator=validators.URL_VALIDATOR
    )
    access_token = Property("access-token", "The OAuth token.", required=True, sensitive=True)
    channel = PerFile("channel", "The channel's name or identifier.", required=True)
    message = PerFile("text", "The text, or the comment on a file.")
    uploads = Switch("upload-flowfile", "Whether the content is uploaded.", default="false")
    title = PerFile("file-title", "The file's title.")
    filename = PerFile("file-name", "Its name.", default="${filename}")
    media_type = PerFile("file-mime-type", "Its media type.", default="${mime.type}")
    ssl_service = Property("SSL Context Service", "Whom to trust.", service="SSLContextProvider")
    attachments = Dynamic(
        "An attachment to a message, as a JSON object. Anything else is left out.", expressions="attributes"
    )

    def check(self) -> Iterable[Problem]:
        if not (self.message.isSet() or self.attachments or self.flag(self.uploads)):
            yield Problem(
                "invalid", "there is nothing to post", "set it, add an attachment or upload the content", "text"
            )

    def start(self) -> None:
        self.api = Api(
            token=self.text(self.access_token), tls=self.tls(self.ssl_service), timeout=self.seconds(self.timeout)
        )

    def process(self, file: FlowFile) -> Output:
        if not (channel := self.text(self.channel, file)):
            raise Failure("the channel is empty", penalize=True)
        return self._upload(file, channel) if self.flag(self.uploads) else self._post(file, channel)

    def _post(self, file: FlowFile, channel: str) -> Output:
        payload: dict[str, Any] = {"channel": channel}
        if text := self.text(self.message, file):
            payload["text"] = text
        elif not self.attachments:
            raise Failure("the text is empty", penalize=True)
        for name, value in sorted(self.attachments.items()):
            if (attachment := _object(self.text(value, file))) is None:
                self.logger.warn(f"the attachment {name!r} is not a JSON object, and is left out")
            else:
                payload.setdefault("attachments", []).append(attachment)
        url = self.text(self.message_url) or ""
        self.api.ask(url, json.dumps(payload).encode(), {"Content-Type": "application/json; charset=utf-8"})
        return Output(sent_to=url)

    def _upload(self, file: FlowFile, channel: str) -> Output:
        from urllib3 import encode_multipart_formdata

        name = self.text(self.filename, file) or "file"
        media_type = "".join((self.text(self.media_type, file) or "").split()) or "application/octet-stream"
        fields = {
            "channels": channel,
            "initial_comment": self.text(self.message, file),
            "title": self.text(self.title, file),
            "filename": name,
            "file": (name, file.content, media_type),
        }
        parts: dict[str, Any] = {key: value for key, value in fields.items() if value}
        body, kind = encode_multipart_formdata(parts)
        url = self.text(self.upload_url) or ""
        stored = self.api.ask(url, body, {"Content-Type": kind}).get("file", {}).get("url_private")
        return Output(None, {"slack.file.url": stored} if stored else None, sent_to=url)


def _object(text: str | None) -> dict[str, Any] | None:
    try:
        value = json.loads(text or "")
    except ValueError:
        return None
    return value if isinstance(value, dict) else None

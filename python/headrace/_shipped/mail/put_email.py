import re
import time
from collections.abc import Iterable
from email.message import EmailMessage

from headrace._shipped import java
from headrace._shipped.api import Dynamic, Failure, FlowFile, Output, Problem, Processor
from headrace._shipped.kinds import Charset, Flag, Pattern, PerFile, Switch
from headrace._shipped.mail import _javamail
from headrace._shipped.mail._sender import Sender, one_line

_KNOWN = (*_javamail.COMMON, "from", "localhost")
_TLS_FACTORY = "javax.net.ssl.SSLSocketFactory"


class PutEmail(Sender, Processor):
    """Sends an e-mail for each FlowFile, to all its recipients or to none. The message is held in memory."""

    relationships = {"success": "The server took the message.", "failure": "It did not."}

    authorization = _javamail.AUTHORIZATION
    tokens = _javamail.TOKENS
    start_tls = Flag(
        "SMTP START TLS",
        "Whether to change to TLS if the server offers it.",
        default="false",
        expressions="attributes",
        formerly=["SMTP TLS"],
    )
    factory = PerFile(
        "SMTP Socket Factory",
        "With the default, TLS is tried first, and plain text is used if the server greets in it. "
        "With any other class, the connection starts in plain text.",
        default=_TLS_FACTORY,
    )
    headers = Pattern(
        "Attributes to Send as Headers Regular Expression",
        "The attributes whose names match become headers.",
        formerly=["attribute-name-regex"],
    )
    content_type = PerFile("Content Type", "The media type of the text.", default="text/plain")
    reply_to = PerFile("Reply-To", "The addresses for replies.")
    message = PerFile("Message", "The text.")
    content_is_text = Flag(
        "FlowFile Content as Message",
        "Whether the content is the text, in the place of Message.",
        default="false",
        expressions="attributes",
        formerly=["email-ff-content-as-message"],
    )
    charset = Charset(
        "Input Character Set", "Of the content, and of the text that is sent.", formerly=["input-character-set"]
    )
    attaches = Switch("Attach File", "Whether the content is attached.", default="false")
    lists_attributes = Switch(
        "Include All Attributes In Message", "Whether the attributes follow the text.", default="false"
    )
    settings = Dynamic(
        f"A JavaMail setting: `mail.smtp.` and one of {', '.join(f'`{name}`' for name in _KNOWN)}.",
        expressions="attributes",
    )

    def check(self) -> Iterable[Problem]:
        yield from super().check()
        yield from _javamail.refusals(self.settings, "smtp", _KNOWN)
        for key in self.settings:
            if not re.match(r"mail\.smtps?\.", key):
                yield Problem("invalid", "there is no such property", "start a setting's name with mail.smtp.", key)

    def process(self, file: FlowFile) -> Output:
        values = {key: self.text(value, file) for key, value in self.settings.items()}
        settings = _javamail.Settings(values | {"mail.smtp.starttls.enable": self.text(self.start_tls, file)}, "smtp")
        tries_tls = self.text(self.factory, file) == _TLS_FACTORY
        try:
            first = self.deliver(self._message(file), file, settings, tries_tls, self.token(self.tokens))
        except (OSError, ValueError) as error:
            raise Failure(f"the e-mail was not sent: {error}") from None
        return Output(sent_to=f"mailto:{first}")

    def _message(self, file: FlowFile) -> EmailMessage:
        message = self.compose(file, **{"Reply-To": self.reply_to})
        charset = self.text(self.charset) or "UTF-8"
        text = self._text(file, charset).encode(charset, "replace")
        main, sub = _media_type(self.text(self.content_type, file) or "text/plain")
        message.set_content(text, main, sub, cte="base64", params={"charset": charset})
        if self.flag(self.attaches):
            main, sub = _media_type(file.attributes.get("mime.type") or "application/octet-stream")
            name = one_line(file.attributes.get("filename"))
            cte = "8bit" if main == "message" else "base64"
            message.add_attachment(file.content, main, sub, cte=cte, filename=name)
        for name, value in file.attributes.items():
            if self.headers.isSet() and java.matches(self.text(self.headers), name):
                if not re.fullmatch("[!-9;-~]+", name):
                    raise Failure(f"{name!r} cannot be the name of a header")
                del message[name]
                message[name] = one_line(value)
        return message

    def _text(self, file: FlowFile, charset: str) -> str:
        if self.flag(self.content_is_text, file):
            text = file.content.decode(charset, "replace")
        else:
            text = self.text(self.message, file) or ""
        if not self.flag(self.lists_attributes):
            return text
        entered = time.strftime("%a %b %d %H:%M:%S %Z %Y")
        facts = {"id": file.attributes.get("uuid", ""), "entryDate": entered, "fileSize": str(file.size)}
        lines = [text, "", "-" * 50, ""]
        for title, pairs in (("Standard FlowFile Metadata:", facts), ("FlowFile Attributes:", file.attributes)):
            lines += [title, *(f"\t{name} = '{value}'" for name, value in pairs.items())]
        return "\n".join(lines) + "\n"


def _media_type(text: str) -> tuple[str, str]:
    if not (found := re.match(r"\s*([\w.+-]+)/([\w.+-]+)", text, re.ASCII)):
        raise Failure(f"{text!r} is not a media type")
    return found[1], found[2]

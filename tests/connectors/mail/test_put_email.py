import email.policy
import sys
from pathlib import Path

import pytest
from connectors import delivery
from connectors.systems import System, free_port, require_module
from connectors.trials import JSON, STORES, once, problems

import headrace as hr

require_module("aiosmtpd")


class Smtp(System):
    def command(self):
        return [
            sys.executable,
            Path(__file__).with_name("smtp_server.py"),
            self.port,
            self.tls_port,
            STORES / "server.pem",
            STORES / "server.key",
        ]

    def prepare(self):
        self.tls_port = free_port()

    def messages(self):
        return [
            email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
            for path in self.folder.glob("mail/new/*")
        ]

    def properties(self, more=()):
        login = {
            "SMTP Hostname": "127.0.0.1",
            "SMTP Port": str(self.port),
            "SMTP Username": "ada",
            "SMTP Password": "secret",
        }
        return login | {"From": "Flow <flow@example.org>", "To": "to@example.org"} | dict(more)


@pytest.fixture(scope="module")
def server():
    with Smtp() as server:
        yield server


@pytest.fixture
def smtp(server):
    for path in server.folder.glob("mail/new/*"):
        path.unlink()
    return server


def test_sends_text_headers_and_an_attachment(smtp):
    given = {
        "Subject": "Grüße ${who}",
        "Message": "Hé ${who}\n.\nend",
        "Attach File": "true",
        "CC": "a@example.org, B <b@example.org>",
        "BCC": "hidden@example.org",
        "attribute-name-regex": "x-.*",
        "Content Type": "text/html",
    }
    attributes = {"who": "Ada\r\nBcc: stranger@example.org", "x-tag": "é", "filename": "ré.bin"}
    assert once("PutEmail", smtp.properties(given), b"\0\xff", attributes)[0] == "success"
    [message] = smtp.messages()
    assert message["X-RcptTo"] == "to@example.org, a@example.org, b@example.org, hidden@example.org"
    assert (message["Subject"], message["x-tag"], message["Bcc"]) == ("Grüße Ada Bcc: stranger@example.org", "é", None)
    assert message["X-Session"] == "tls=False login=True"
    assert message.get_body(["html"]).get_content() == f"Hé {attributes['who']}\n.\nend"
    assert [(each.get_filename(), each.get_content()) for each in message.iter_attachments()] == [("ré.bin", b"\0\xff")]


def test_sends_the_content_and_the_attributes_as_the_text(smtp):
    given = {
        "email-ff-content-as-message": "true",
        "Include All Attributes In Message": "true",
        "input-character-set": "ISO-8859-1",
    }
    once("PutEmail", smtp.properties(given), b"caf\xe9", {"a": "1"})
    text = smtp.messages()[0].get_content()
    assert text.startswith("café\n") and "\ta = '1'" in text


@pytest.mark.parametrize("starts_plain", [True, False])
def test_uses_tls_only_with_a_server_that_it_trusts(smtp, starts_plain):
    given = smtp.properties({"SMTP TLS": "true"} if starts_plain else {"SMTP Port": str(smtp.tls_port)})
    assert once("PutEmail", given)[0] == "failure"
    assert once("PutEmail", given | {"mail.smtp.ssl.trust": "127.0.0.1"})[0] == "success"
    assert [each["X-Session"] for each in smtp.messages()] == [f"tls={starts_plain} login=True"]


@pytest.mark.parametrize(
    "given", [{"CC": "nobody@example.org"}, {"To": "not an address"}, {"To": "${absent}"}, {"SMTP Password": "wrong"}]
)
def test_sends_to_nobody_unless_it_can_to_all(smtp, given):
    assert once("PutEmail", smtp.properties(given))[0] == "failure"
    assert not smtp.messages()


def test_logs_in_with_a_token(smtp, by_token):
    assert once("PutEmail", smtp.properties(by_token | {"SMTP Password": "wrong"}))[0] == "success"


def test_refuses_a_setting_that_it_lacks(smtp):
    assert [kind for kind, _ in problems("PutEmail", smtp.properties({"mail.smtp.socks.host": "127.0.0.1"}))] == [
        "unsupported"
    ]


def test_the_record_sink_mails_the_records(smtp):
    sink = hr.Service("EmailRecordSink", smtp.properties({"Record Writer": hr.Service("CSVRecordSetWriter")}))
    assert (
        once(
            "PutRecord",
            {"Record Reader": JSON["Record Reader"], "Record Destination Service": sink},
            '[{"a": 1}, {"a": 2}]',
        )[0]
        == "success"
    )
    assert smtp.messages()[0].get_content().splitlines() == ["a", "1", "2"]


class TestPutEmail(delivery.Sink):
    type = "PutEmail"

    @pytest.fixture(autouse=True)
    def setup(self, smtp):
        self.system = smtp

    def properties(self):
        return self.system.properties({"Subject": "${filename}", "mail.smtp.timeout": "1000"})

    def received(self):
        return [each["Subject"] for each in self.system.messages()]

import smtplib
import ssl
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from connectors import delivery
from connectors.systems import free_port, require_module
from connectors.trials import KEYS, STORES, TRUST, assert_has, polled, tls

from headrace.testing import Runner

require_module("aiosmtpd")
MESSAGE = b"Subject: test\r\n\r\n.dotted\r\n"


def send(port, message=MESSAGE, context=None):
    with smtplib.SMTP("127.0.0.1", port, "sender", timeout=60) as client:
        if context:
            client.starttls(context=context)
        client.sendmail("a@example.org", ["b@example.org", "c@example.org"], message)


def test_accepts_a_message_only_once_it_is_committed():
    with Runner("ListenSMTP", {"SMTP_PORT": (port := free_port())}) as runner, ThreadPoolExecutor() as pool:
        runner.run(1)
        sending = pool.submit(send, port)
        assert not wait([sending], 0.5).done
        [file] = polled(runner, 1)
        sending.result()
    assert file.content == MESSAGE
    assert_has(
        file,
        {
            "smtp.helo": "sender",
            "smtp.from": "a@example.org",
            "smtp.recipient.1": "c@example.org",
            "mime.type": "message/rfc822",
        },
    )


def test_turns_away_a_large_message_and_a_client_too_many():
    with Runner("ListenSMTP", {"SMTP_PORT": (port := free_port()), "SMTP_MAXIMUM_MSG_SIZE": "1 KB"}) as runner:
        runner.run(1)
        with smtplib.SMTP("127.0.0.1", port, "sender", timeout=60) as client:
            with pytest.raises(smtplib.SMTPResponseException, match="552"):
                client.sendmail("a@example.org", "b@example.org", MESSAGE * 100)
            with pytest.raises(smtplib.SMTPConnectError, match="421"):
                send(port)


def test_names_the_certificate_that_it_requires():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    context.load_cert_chain(STORES / "client.pem", STORES / "client.key")
    given = {
        "SMTP_PORT": (port := free_port()),
        "SSL_CONTEXT_SERVICE": tls(KEYS | TRUST),
        "CLIENT_AUTH": "REQUIRED",
        "SMTP_MAXIMUM_CONNECTIONS": 2,
    }
    with Runner("ListenSMTP", given) as runner, ThreadPoolExecutor() as pool:
        runner.run(1)
        with pytest.raises(smtplib.SMTPResponseException, match="530"):
            send(port)
        pool.submit(send, port, context=context)
        assert_has(polled(runner, 1)[0], {"smtp.certificate.0.subjectName": 'CN=edge, OU=NiFi, O="Acme, Inc."'})


class TestListenSMTP(delivery.PortListener):
    type = "ListenSMTP"

    def properties(self):
        return {"SMTP_PORT": str(self.port)}

    def deliver(self, text):
        send(self.system.port, text)

    def texts_in(self, file):
        return [file.text.strip()]

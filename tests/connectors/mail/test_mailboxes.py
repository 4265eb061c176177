import contextlib
import grp
import imaplib
import os
import pwd
import shutil
import uuid

import pytest
from connectors import delivery
from connectors.systems import System, free_port, require
from connectors.trials import STORES, polled

import headrace as hr
from headrace.testing import Runner

PASSWORD = 'se"cr\\et'


class Dovecot(System):
    user = "nobody"

    def prepare(self):
        self.ports = {"imap": self.port, "imaps": free_port(), "pop3": free_port(), "pop3s": free_port()}
        who = pwd.getpwnam(self.user) if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        for name in ("server.pem", "server.key"):
            shutil.copyfile(STORES / name, self.folder / name)
        listeners = "".join(
            f"service {kind}-login {{\nchroot =\n"
            + "".join(f"inet_listener {name} {{\nport = {self.ports[name]}\n}}\n" for name in (kind, kind + "s"))
            + "}\n"
            for kind in ("imap", "pop3")
        )
        (self.folder / "dovecot.conf").write_text(f"""
            protocols = imap pop3
            listen = 127.0.0.1
            base_dir = {self.folder}/run
            state_dir = {self.folder}/state
            log_path = {self.folder}/dovecot.log
            default_login_user = {who.pw_name}
            default_internal_user = {who.pw_name}
            default_internal_group = {grp.getgrgid(who.pw_gid).gr_name}
            ssl_cert = <{self.folder}/server.pem
            ssl_key = <{self.folder}/server.key
            mail_location = maildir:{self.folder}/%u
            mail_fsync = never
            passdb {{
                driver = static
                args = password={PASSWORD}
            }}
            auth_mechanisms = plain xoauth2
            passdb {{
                driver = static
                mechanisms = xoauth2
                args = password=token
            }}
            userdb {{
                driver = static
                args = uid={who.pw_uid} gid={who.pw_gid}
            }}
            service anvil {{
                chroot =
            }}
            {listeners}""")

    def command(self):
        return [require("dovecot"), "-F", "-c", self.folder / "dovecot.conf"]

    def stop(self):
        self.kill()
        # It would wait minutes for a mailbox's lock that a killed process has left.
        for stale in [self.folder / "run/master.pid", *self.folder.rglob("*.lock")]:
            stale.unlink()


class Box:
    def __init__(self, system):
        self.system, self.user = system, uuid.uuid4().hex

    @contextlib.contextmanager
    def client(self):
        with imaplib.IMAP4("127.0.0.1", self.system.port, timeout=30) as client:
            client.login(self.user, PASSWORD)
            yield client

    def add(self, texts, folder="INBOX", flags=None):
        with self.client() as client:
            client.create(folder)
            for text in texts:
                assert client.append(folder, flags, None, mail(text))[0] == "OK"

    def count(self, criteria="ALL"):
        with self.client() as client:
            client.select()
            return len(client.search(None, criteria)[1][0].split())

    def properties(self, protocol, more=()):
        login = {"host": "127.0.0.1", "port": str(self.system.ports[protocol]), "user": self.user, "password": PASSWORD}
        return login | ({"Use SSL": "false"} if protocol == "imap" else {}) | dict(more)


def mail(text):
    return f"Subject: test\r\n\r\n{text}\r\n".encode()


@pytest.fixture(scope="module")
def dovecot():
    require("dovecot")
    with Dovecot() as server:
        yield server


@pytest.fixture
def box(dovecot):
    return Box(dovecot)


@pytest.mark.parametrize("deletes", [False, True])
@pytest.mark.parametrize(("type", "protocol"), [("ConsumeIMAP", "imap"), ("ConsumePOP3", "pop3")])
def test_takes_each_message_once_and_whole(box, type, protocol, deletes):
    texts = ["one\r\n.\r\n..two", "é" * 5000, "three"]
    box.add(texts)
    with Runner(type, box.properties(protocol, {"delete.messages": deletes, "fetch.size": 2})) as runner:
        runner.run(4)
        assert [each.content for each in runner["success"]] == list(map(mail, texts))
    assert box.count() == (0 if deletes else 3)


@pytest.mark.parametrize(("type", "protocol"), [("ConsumeIMAP", "imap"), ("ConsumePOP3", "pop3")])
def test_logs_in_with_a_token(box, by_token, type, protocol):
    box.add(["hi"])
    with Runner(type, box.properties(protocol, by_token | {"password": "wrong"})) as runner:
        assert polled(runner, 1)[0].content == mail("hi")


def test_imap_leaves_what_was_read_and_marks_what_it_takes(box):
    box.add(["old"], flags="(\\Seen)")
    box.add(["new"])
    with Runner("ConsumeIMAP", box.properties("imap", {"Mark Messages as Read": True})) as runner:
        assert [each.content for each in polled(runner, 1)] == [mail("new")]
    assert box.count("UNSEEN") == 0


def test_imap_reads_a_folder_of_any_name(box):
    box.add(["hi"], '"Entw&APw-rfe &- mehr"')
    with Runner("ConsumeIMAP", box.properties("imap", {"folder": "Entwürfe & mehr"})) as runner:
        assert polled(runner, 1)[0].content == mail("hi")


@pytest.mark.parametrize(
    ("type", "port", "prefix", "setting"),
    [
        ("ConsumeIMAP", "imaps", "imaps", None),
        ("ConsumeIMAP", "imap", "imap", "starttls.enable"),
        ("ConsumePOP3", "pop3s", "pop3", "ssl.enable"),
        ("ConsumePOP3", "pop3", "pop3", "starttls.required"),
    ],
)
def test_uses_tls_only_with_a_server_that_it_trusts(box, type, port, prefix, setting):
    box.add(["hi"])
    given = box.properties(port, {f"mail.{prefix}.{setting}": "true"} if setting else {})
    with Runner(type, given) as runner, pytest.raises(hr.FlowFailed, match="CERTIFICATE_VERIFY_FAILED"):
        runner.run()
    with Runner(type, given | {f"mail.{prefix}.ssl.trust": "*"}) as runner:
        assert polled(runner, 1)[0].content == mail("hi")


@pytest.mark.parametrize(("type", "protocol"), [("ConsumeIMAP", "imap"), ("ConsumePOP3", "pop3")])
def test_a_failed_run_leaves_the_message(box, type, protocol):
    box.add(["hi"])
    flow = hr.Flow("mail")
    flow.add(type, box.properties(protocol, {"delete.messages": True})) >> flow.output("bad", failure=True)
    with pytest.raises(hr.FlowFailed, match="bad"):
        flow.run()
    assert box.count("UNSEEN" if protocol == "imap" else "ALL") == 1


class TestConsumeIMAP(delivery.Source):
    type, protocol = "ConsumeIMAP", "imap"

    @pytest.fixture(autouse=True)
    def setup(self, box):
        self.box, self.system = box, box.system

    def properties(self):
        return self.box.properties(self.protocol, {"connection.timeout": "2 sec", "delete.messages": "true"})

    def publish(self, texts):
        self.box.add(texts)

    def texts_in(self, file):
        return [file.text.split()[-1]]


class TestConsumePOP3(TestConsumeIMAP):
    type, protocol = "ConsumePOP3", "pop3"

import ftplib
import io
import socket
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from connectors import delivery
from connectors.systems import free_port, require_module
from connectors.trials import assert_has, polled
from serving import eventually

import headrace as hr
from headrace.testing import Runner

require_module("pyftpdlib")


def client(port, *login):
    connection = ftplib.FTP(timeout=60)
    connection.connect("127.0.0.1", port)
    connection.login(*login)
    return connection


def test_completes_an_upload_only_once_it_is_committed():
    content, port = bytes(range(256)) * 4000, free_port()
    given = {"bind-address": "127.0.0.1", "listening-port": port, "username": "ada", "password": "secret"}
    with Runner("ListenFTP", given) as runner, ThreadPoolExecutor() as pool:
        runner.run(1)
        with client(port, "ada", "secret") as ftp:
            ftp.cwd(ftp.mkd("in"))
            sending = pool.submit(ftp.storbinary, "STOR é.bin", io.BytesIO(content))
            assert not wait([sending], 0.5).done
            [file] = polled(runner, 1)
            assert sending.result().startswith("226") and ftp.nlst() == []
            for command in ("STOR absent/a", "APPE a"):
                with pytest.raises(ftplib.error_perm):
                    ftp.storbinary(command, io.BytesIO())
    assert file.content == content
    assert_has(file, {"filename": "é.bin", "path": "/in/"})


def test_tells_the_client_of_a_failed_run():
    def upload():
        with client(port) as ftp:
            ftp.storbinary("STOR a", io.BytesIO(b"text"))

    def is_listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with hr.Flow("ftp") as flow, ThreadPoolExecutor() as pool:
        flow.add("ListenFTP", {"Address": "127.0.0.1", "Port": (port := free_port())}) >> flow.output(
            "bad", failure=True
        )
        sending = pool.submit(lambda: eventually(is_listening, "it does not listen") and upload())
        with pytest.raises(hr.FlowFailed, match="bad"):
            eventually(lambda: flow.run() and False, "nothing came")
        with pytest.raises(ftplib.error_temp, match="451"):
            sending.result()


def test_goes_on_when_another_one_stops():
    with Runner("ListenFTP", {"Address": "127.0.0.1", "Port": (port := free_port())}) as runner:
        runner.run(1)
        with Runner("ListenFTP", {"Address": "127.0.0.1", "Port": free_port()}) as other:
            other.run(1)
        with client(port) as ftp:
            assert ftp.pwd() == "/"


class TestListenFTP(delivery.PortListener):
    type, errors = "ListenFTP", ftplib.all_errors

    def properties(self):
        return {"Address": "127.0.0.1", "Port": str(self.port)}

    def deliver(self, text):
        with client(self.system.port) as ftp:
            ftp.storbinary(f"STOR {text}", io.BytesIO(text.encode()))

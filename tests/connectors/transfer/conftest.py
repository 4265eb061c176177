import getpass
import os
import sys
import uuid

import pytest
from connectors.systems import System, require, require_module


class OpenSsh(System):
    kind = "SFTP"

    def prepare(self):
        for name, passphrase in (("host", ""), ("key", "phrase")):
            self.run(require("ssh-keygen"), "-q", "-t", "ed25519", "-N", passphrase, "-a", 1, "-f", name)
        self.run("mkdir", "home")
        self.login = {
            "Username": getpass.getuser(),
            "Private Key Path": str(self.folder / "key"),
            "Private Key Passphrase": "phrase",
        }

    def command(self):
        settings = [
            f"ListenAddress={self.address}",
            f"HostKey={self.folder}/host",
            f"AuthorizedKeysFile={self.folder}/key.pub",
            "StrictModes=no",
            "PidFile=none",
            "AuthenticationMethods=publickey",
            f"Subsystem=sftp internal-sftp -d {self.folder}/home",
        ]
        limits = []
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)
            # So that a file's permissions hold for root too.
            limits = [require("setpriv"), "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"]
        return [*limits, require("sshd"), "-D", "-e", "-f", "/dev/null", *(f"-o{each}" for each in settings)]

    def stop(self):
        self.kill()


class Pyftpdlib(System):
    kind = "FTP"
    login = {"Username": "ada", "Password": "secret", "ftp-use-utf8": "true"}

    def prepare(self):
        (self.folder / "home").mkdir()

    def command(self):
        return [
            sys.executable,
            "-m",
            "pyftpdlib",
            "-i",
            "127.0.0.1",
            "-p",
            self.port,
            "-w",
            "-d",
            "home",
            "-u",
            "ada",
            "-P",
            "secret",
        ]


class Place:
    """A folder of one test's own, in the server's home."""

    def __init__(self, system):
        self.system, self.kind, self.name = system, system.kind, uuid.uuid4().hex
        self.path = system.folder / "home" / self.name
        self.path.mkdir()

    def write(self, name, content=b"text"):
        (self.path / name).parent.mkdir(exist_ok=True)
        (draft := self.path.parent / "draft").write_bytes(content)
        return draft.rename(self.path / name)

    def files(self):
        return {str(path.relative_to(self.path)): path.read_bytes() for path in self.path.rglob("*") if path.is_file()}

    def properties(self, more):
        return {"Hostname": "127.0.0.1", "Port": str(self.system.port)} | self.system.login | more


@pytest.fixture(scope="session")
def openssh():
    require_module("paramiko")
    with OpenSsh() as server:
        yield server


@pytest.fixture(scope="session")
def pyftpdlib():
    require_module("pyftpdlib")
    with Pyftpdlib() as server:
        yield server


@pytest.fixture(params=["openssh", "pyftpdlib"])
def place(request):
    return Place(request.getfixturevalue(request.param))


@pytest.fixture
def sftp(openssh):
    return Place(openssh)


@pytest.fixture
def ftp(pyftpdlib):
    return Place(pyftpdlib)

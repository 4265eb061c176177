"""The outside servers that tests start, each on loopback and in a folder of its own."""

import contextlib
import importlib
import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

SHELF = Path(os.environ.get("HEADRACE_SERVERS") or Path.home() / ".cache/headrace-servers")
"""Where `scripts/install-servers` puts what does not come from Debian, as `NAME/bin/PROGRAM`."""


def lacking(what):
    message = f"{what} is not installed: see scripts/install-servers, and the dependency group `servers`"
    if os.environ.get("HEADRACE_SKIP_NOTHING"):
        pytest.fail(message)
    pytest.skip(message, allow_module_level=True)


def require(program, *folders):
    """The path of a program, which may also be in these folders."""
    path = [*folders, *sorted(SHELF.glob("*/bin")), os.environ["PATH"], "/usr/sbin"]
    return shutil.which(program, path=os.pathsep.join(map(str, path))) or lacking(program)


def require_module(name):
    """A client library of the dependency group `servers`."""
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        return lacking(name)


def free_port():
    """One below the range from which connections get theirs, so that it stays free while its server is down."""
    for port in _PORTS:
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port
    raise RuntimeError("no port is free")


def _ports():
    """No two of xdist's workers share one, and two runs at once begin far apart."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    own = range(10_000 + worker, 30_000, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1)))
    first = os.getpid() * 997 % len(own)
    return itertools.chain(own[first:], own[:first])


_PORTS = _ports()


def descendants(process):
    for listing in Path(f"/proc/{process}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            for child in map(int, listing.read_text().split()):
                yield child
                yield from descendants(child)


class System:
    """A server process, which keeps its port and its data when it is started again. It is a context manager."""

    patience = 120
    user = None
    """Who runs it when the tests run as root, for a server that refuses to."""
    stop_signal = signal.SIGTERM

    def __init__(self):
        self.port, self.process = free_port(), None
        self.address = f"127.0.0.1:{self.port}"

    def prepare(self):
        """Fills `self.folder`, once."""

    def command(self):
        raise NotImplementedError

    def environment(self):
        return {}

    def is_ready(self):
        """An exception counts as no."""
        socket.create_connection(("127.0.0.1", self.port), timeout=1).close()
        return True

    def run(self, *command):
        """Runs one of its tools to the end, as the server's user, and gives the output."""
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **self._options())
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def start(self):
        with self.log.open("a") as log:
            command = list(map(str, self.command()))
            self.process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True, **self._options())
        deadline, cause = time.monotonic() + self.patience, None
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                if self.is_ready():
                    return
            except Exception as error:
                cause = error
            time.sleep(0.1)
        self.kill()
        raise RuntimeError(f"{type(self).__name__} did not start:\n{self.log.read_text()[-4000:]}") from cause

    def stop(self):
        self.process.send_signal(self.stop_signal)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(30)
        self.kill()

    def kill(self):
        if self.process:
            self._signal(signal.SIGKILL)
            self.process.wait()
            self.process = None

    @contextlib.contextmanager
    def down(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextlib.contextmanager
    def frozen(self):
        """Connections stay open, and nothing answers."""
        self._signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._signal(signal.SIGCONT)

    def _signal(self, number):
        """Reaches its process group, and the children that have left it, as PostgreSQL's do."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGSTOP if number == signal.SIGKILL else number)
        for child in list(descendants(self.process.pid)):
            with contextlib.suppress(ProcessLookupError):
                os.kill(child, number)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def _options(self):
        user = self.user if os.geteuid() == 0 else None
        who = {"user": user, "group": pwd.getpwnam(user).pw_gid} if user else {}
        return {"cwd": self.folder, "env": os.environ | self.environment(), "stdin": subprocess.DEVNULL, **who}

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix=f"{type(self).__name__}-"))
        self.log = self.folder / "output.log"
        try:
            if self.user and os.geteuid() == 0:
                shutil.chown(self.folder, self.user)
            self.prepare()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

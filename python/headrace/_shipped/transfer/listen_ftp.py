import logging
import os
import tempfile
import threading
from collections.abc import Iterable
from queue import Empty, SimpleQueue
from typing import IO, Any

from headrace._shipped.api import Output, Problem, Processor, Property
from headrace._shipped.kinds import PerFlow, Port
from headrace._shipped.pickup import pieces

_MOST_CLIENTS = 64


class ListenFTP(Processor):
    """Receives files by FTP. Clients may make, enter and remove directories; no file is ever listed or read back.

    A client is told that its upload is complete only after the commit. FTP cannot tell an upload that the client
    breaks off by closing its connection from one that is whole.
    """

    requires = ["pyftpdlib==2.*"]
    is_source = True
    relationships = {"success": "Each file."}
    writes = {"filename": "The file's name.", "path": "Its directory, between slashes."}

    address = PerFlow("Address", "Where it listens, if not on every interface.", formerly=["bind-address"])
    port = Port("Port", "The port.", default="2221", expressions="environment", formerly=["listening-port"])
    user = PerFlow("Username", "Who may log in. By default that is `anonymous`.", formerly=["username"])
    password = PerFlow("Password", "The user's password.", sensitive=True, formerly=["password"])
    ssl_service = Property("SSL Context Service", "For FTPS.", unsupported=True, formerly=["ssl-context-service"])

    def check(self) -> Iterable[Problem]:
        if self.user.isSet() != self.password.isSet():
            yield Problem("environment", "it goes together with Username", "set both or neither", "Password")

    def start(self) -> None:
        from pyftpdlib.ioloop import IOLoop
        from pyftpdlib.servers import ThreadedFTPServer

        logging.getLogger("pyftpdlib").addHandler(logging.NullHandler())
        self._arrived: SimpleQueue[Output] = SimpleQueue()
        self._stopping = threading.Event()
        self._root = tempfile.TemporaryDirectory(prefix="headrace-ftp-")
        self._server = ThreadedFTPServer(
            (self.text(self.address) or "", self.number(self.port)), self._handler(), IOLoop()
        )
        # pyftpdlib has one such event for all its servers, so that closing one would end the sessions of all.
        self._server._exit = threading.Event()
        self._server.max_cons = _MOST_CLIENTS
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()
        self._root.cleanup()

    def poll(self) -> list[Output]:
        try:
            return [self._arrived.get(timeout=self.longest_wait)]
        except Empty:
            return []
        finally:
            self.has_more = not self._arrived.empty()

    def _serve(self) -> None:
        while not self._stopping.is_set():
            self._server.ioloop.loop(0.1, blocking=False)
        self._server.close_all()

    def _hand_over(self, upload: IO[bytes], path: str) -> bool:
        """Waits, on its client's thread, and says whether the upload was committed."""
        folder, _, name = path.rpartition("/")
        settled, committed = threading.Event(), threading.Event()

        def commit() -> None:
            committed.set()
            settled.set()

        def content() -> Iterable[bytes]:
            upload.seek(0)
            yield from pieces(upload.read)

        self._arrived.put(
            Output(content(), {"filename": name, "path": folder + "/"}, on_commit=commit, on_rollback=settled.set)
        )
        while not settled.wait(0.1) and not self._stopping.is_set():
            pass
        return committed.is_set()

    def _handler(self) -> Any:
        from pyftpdlib import authorizers, filesystems, handlers

        listener, users = self, authorizers.DummyAuthorizer()
        users.add_user(self.text(self.user) or "anonymous", self.text(self.password) or "", self._root.name)
        # Entering, listing, making and removing directories, and storing files.
        users.user_table[self.text(self.user) or "anonymous"]["perm"] = "elmdw"

        class Uploads(filesystems.AbstractedFS):  # type: ignore[misc]
            def open(self, filename: str, mode: str) -> Any:
                if mode != "wb" or not os.path.isdir(os.path.dirname(filename)):
                    raise FileNotFoundError(2, "No such directory, or the upload is not a whole file")
                upload: Any = tempfile.NamedTemporaryFile(prefix="headrace-upload-")  # noqa: SIM115
                upload.ftp_path = self.fs2ftp(filename)
                return upload

        class Data(handlers.DTPHandler):  # type: ignore[misc]
            def close(self) -> None:
                is_upload = not self._closed and self.receive and self.transfer_finished
                if is_upload and not listener._hand_over(self.file_obj, self.file_obj.ftp_path):
                    self._resp = "451 The file was not stored, try again later.", logging.getLogger("pyftpdlib").debug
                super().close()

        class Control(handlers.FTPHandler):  # type: ignore[misc]
            authorizer, abstracted_fs, dtp_handler, banner = users, Uploads, Data, "Headrace"

        return Control

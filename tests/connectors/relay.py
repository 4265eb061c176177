"""Outages of a server that is too slow to start again, or that forgets when it stops."""

import contextlib
import select
import socket
import threading

from connectors.systems import free_port


class Relay:
    """Passes connections on to a server. Its own port can be `down` or `frozen`, as a `System`'s can."""

    def __init__(self, port):
        self._behind, self.port = port, free_port()
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.address}"
        self._thawed = threading.Event()
        self._thawed.set()

    def __enter__(self):
        self._listener, self._clients = socket.create_server(("127.0.0.1", self.port)), []
        self._accepting = threading.Thread(target=self._accept, daemon=True)
        self._accepting.start()
        return self

    def __exit__(self, *_):
        # The listener goes first, so that no connection slips in and outlives the others.
        self._listener.shutdown(socket.SHUT_RDWR)
        self._accepting.join()
        self._listener.close()
        for client in self._clients:
            with contextlib.suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    @contextlib.contextmanager
    def down(self):
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()

    @contextlib.contextmanager
    def frozen(self):
        self._thawed.clear()
        try:
            yield
        finally:
            self._thawed.set()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                self._clients.append(client := self._listener.accept()[0])
                threading.Thread(target=self._pass, args=[client], daemon=True).start()

    def _pass(self, client):
        with contextlib.suppress(OSError), client, socket.create_connection(("127.0.0.1", self._behind)) as server:
            while True:
                source = select.select([client, server], [], [])[0][0]
                self._thawed.wait()
                if not (data := source.recv(1 << 16)):
                    return
                (server if source is client else client).sendall(data)

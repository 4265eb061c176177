"""Outages of a server that is too slow to start again."""

import contextlib
import socket
import threading

from connectors.systems import free_port


class Relay:
    """Passes connections on to a server of the tests. While it is down, it closes them."""

    def __init__(self, system):
        self.frozen, self._target, self._is_down, self._open = system.frozen, system.port, False, []
        self._listener = socket.create_server(("127.0.0.1", free_port()))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    @contextlib.contextmanager
    def down(self):
        self._is_down = True
        _cut(*self._open)
        try:
            yield
        finally:
            self._is_down = False

    def close(self):
        _cut(self._listener, *self._open)

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                if self._is_down:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self._target))
                self._open += near, far
                for ends in (near, far), (far, near):
                    threading.Thread(target=_pump, args=ends, daemon=True).start()


def _pump(source, target):
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
    _cut(source, target)


def _cut(*ends):
    for end in ends:
        with contextlib.suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
        end.close()

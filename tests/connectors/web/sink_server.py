"""A server that keeps each message as a line of a file, which a GET gives: `sink_server.py http|tcp PORT`."""

import socketserver
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def keep(message):
    with open("received", "ab") as file:
        file.write(message.rstrip(b"\n") + b"\n")


class Http(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_HEAD(self):
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def do_GET(self):
        body = Path("received").read_bytes()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        if len(body := self.rfile.read(length)) == length:
            keep(body)
            self.do_HEAD()


class Tcp(socketserver.StreamRequestHandler):
    def handle(self):
        for line in self.rfile:
            keep(line)


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), {"http": Http, "tcp": Tcp}[sys.argv[1]]).serve_forever()

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import headrace as hr


class Issuer(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b'{"access_token": "token", "token_type": "Bearer", "expires_in": 3600}')


@pytest.fixture
def by_token():
    """The properties for a login with the OAuth2 token `token`."""
    with HTTPServer(("127.0.0.1", 0), Issuer) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        client = {
            "Authorization Server URL": f"http://127.0.0.1:{server.server_port}/",
            "Grant Type": "client_credentials",
            "Client ID": "flow",
            "Client Secret": "secret",
        }
        yield {
            "authorization-mode": "oauth-based-authorization-mode",
            "oauth2-access-token-provider": hr.Service("StandardOauth2AccessTokenProvider", client),
        }
        server.shutdown()

"""aiosmtpd as a program: plain with STARTTLS on the first port, TLS on the second. It stores into a Maildir."""

import asyncio
import base64
import ssl
import sys

from aiosmtpd.handlers import Mailbox
from aiosmtpd.smtp import SMTP, AuthResult


class Handler(Mailbox):
    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("nobody@"):
            return "550 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def auth_XOAUTH2(self, server, words):
        return AuthResult(success=base64.b64decode(words[1]) == b"user=ada\1auth=Bearer token\1\1", handled=False)

    def prepare_message(self, session, envelope):
        message = super().prepare_message(session, envelope)
        message["X-Session"] = f"tls={bool(session.ssl)} login={bool(session.authenticated)}"
        return message


async def serve(plain, secure, certificate, key):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    options = {
        "hostname": "localhost",
        "auth_require_tls": False,
        "authenticator": lambda *given: AuthResult(success=tuple(given[-1]) == (b"ada", b"secret"), handled=False),
    }
    loop, handler = asyncio.get_running_loop(), Handler("mail")
    await loop.create_server(lambda: SMTP(handler, **options), "127.0.0.1", secure, ssl=context)
    await (
        await loop.create_server(lambda: SMTP(handler, tls_context=context, **options), "127.0.0.1", plain)
    ).serve_forever()


asyncio.run(serve(*sys.argv[1:]))

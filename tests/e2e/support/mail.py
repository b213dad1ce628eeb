"""An SMTP server (aiosmtpd) on loopback, and Python's own MIME parser.

Usage: mail.py serve DIR none|starttls|smtps   prints its port, and adds each message to DIR/inbox as a line of JSON
       mail.py parse                           prints that line for the message on standard input

DIR has server.crt and server.key. Its file `replies` maps an address to the reply to RCPT, or to
"DATA " and the reply to the message, or to "DATA hang up".
"""
import asyncio
import email
import email.policy
import json
import pathlib
import ssl
import sys

from aiosmtpd.smtp import SMTP, AuthResult


def as_json(raw, **more):
    message = email.message_from_bytes(raw, policy=email.policy.default)
    bodies = {part.get_content_subtype(): part.get_content() for part in message.iter_parts()}
    defects = [part.defects for part in message.walk()] + [value.defects for value in message.values()]
    parsed = {
        "headers": [[name, str(value)] for name, value in message.items()],
        "text": bodies["plain"].replace("\r\n", "\n"),
        "html": bodies["html"],
        "defects": [repr(defect) for each in defects for defect in each],
    }
    return json.dumps(parsed | more)


class Handler:
    def __init__(self, directory):
        self.inbox = directory / "inbox"
        self.replies = directory / "replies"

    def reply_to(self, address):
        return json.loads(self.replies.read_text()).get(address, "")

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.reply_to(address)[:1].isdigit():
            return self.reply_to(address)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        reply = self.reply_to(envelope.rcpt_tos[0]).removeprefix("DATA ")
        if reply[:1].isdigit():
            return reply
        is_tls = server.transport.get_extra_info("ssl_object") is not None
        more = {"sender": envelope.mail_from, "to": envelope.rcpt_tos, "tls": is_tls, "login": bool(session.authenticated)}
        with self.inbox.open("a") as inbox:
            print(as_json(envelope.content, **more), file=inbox)
        if reply == "hang up":
            server.transport.abort()
        return "250 OK"


def check_login(server, session, envelope, mechanism, given):
    return AuthResult(success=(given.login, given.password) == (b"digest", b"se:cret"), handled=False)


async def serve(directory, mode):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(directory / "server.crt", directory / "server.key")
    starttls = context if mode == "starttls" else None
    server = await asyncio.get_running_loop().create_server(
        lambda: SMTP(Handler(directory), hostname="localhost", tls_context=starttls, authenticator=check_login),
        "127.0.0.1",
        0,
        ssl=context if mode == "smtps" else None,
    )
    print("port", server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if sys.argv[1] == "parse":
    print(as_json(sys.stdin.buffer.read()))
else:
    asyncio.run(serve(pathlib.Path(sys.argv[2]), sys.argv[3]))

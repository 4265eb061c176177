"""Against a mock that is written from the documentation of Slack's Web API."""

import contextlib
import email.policy
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest
from connectors import delivery
from connectors.relay import Relay
from connectors.systems import require_module
from connectors.trials import JSON, assert_has, once, polled
from serving import PATIENCE, eventually

import headrace as hr
from headrace.testing import Runner

require_module("urllib3")


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        slack, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        slack.awake.wait()
        if slack.is_down:
            return
        method = self.path.rpartition("/")[2]
        if slack.is_limiting:
            return self.answer(429, {"ok": False, "error": "ratelimited"}, {"Retry-After": "30"})
        if method not in ("hook", "upload") and self.headers["Authorization"] != "Bearer token":
            return self.answer(200, {"ok": False, "error": "invalid_auth"})
        slack.calls.append((method, given := self.arguments(body)))
        self.answer(200, {"ok": True} | slack.serve(method, given))

    def arguments(self, body):
        match self.headers.get_content_type():
            case "application/json":
                return json.loads(body)
            case "application/x-www-form-urlencoded":
                return dict(parse_qsl(body.decode()))
            case "multipart/form-data":
                form = email.message_from_bytes(
                    f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode() + body, policy=email.policy.default
                )
                return {
                    part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
                    for part in form.iter_parts()
                }
        return body

    def answer(self, status, content, headers=()):
        with contextlib.suppress(OSError):
            self.send_response(status)
            for header in dict(headers).items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


class Slack(ThreadingHTTPServer):
    is_down = is_limiting = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.calls, self.messages, self.awake = (
            f"http://127.0.0.1:{self.server_port}/",
            [],
            [],
            threading.Event(),
        )
        self.awake.set()
        self.bot = {"Access Token": "token", "Methods Endpoint Url Prefix": self.url}

    def post(self, text, thread=None):
        ts = f"{max([time.time(), *(float(each['ts']) + 1e-5 for each in self.messages[-1:])]):.6f}"
        for parent in self.messages:
            if parent["ts"] == thread:
                parent |= {"thread_ts": thread, "latest_reply": ts}
        self.messages.append(
            {"type": "message", "user": "U1", "text": text, "ts": ts} | ({"thread_ts": thread} if thread else {})
        )
        return ts

    def serve(self, method, given):
        match method:
            case "chat.postMessage" if given["channel"] != "C1":
                return {"ok": False, "error": "channel_not_found"}
            case "chat.postMessage":
                return {"channel": "C1", "ts": self.post(given.get("text"), given.get("thread_ts"))}
            case "conversations.list" if "cursor" not in given:
                return {"channels": [], "response_metadata": {"next_cursor": "next"}}
            case "conversations.list":
                return {"channels": [{"id": "C1", "name": "general"}]}
            case "conversations.info":
                return {"channel": {"id": "C1", "name": "general"}}
            case "conversations.history":
                return self.history(given)
            case "conversations.replies":
                return {"messages": [each for each in self.messages if each.get("thread_ts") == given["ts"]]}
            case "apps.connections.open":
                return {"url": self.socket_url}
            case "users.info":
                return {"user": {"id": given["user"], "name": "ada"}}
            case "files.getUploadURLExternal":
                return {"upload_url": self.url + "upload", "file_id": "F1"}
            case "files.completeUploadExternal":
                return {"files": [{"id": "F1"}]}
            case "files.upload":
                return {"file": {"url_private": self.url + "F1"}}
        return {}

    def history(self, given):
        oldest, latest = float(given.get("oldest", 0)), float(given.get("cursor") or given.get("latest", "inf"))
        ends = (oldest, latest) if "inclusive" in given and "cursor" not in given else ()
        found = [
            each
            for each in reversed(self.messages)
            if each.get("thread_ts") in (None, each["ts"])
            and (oldest < float(each["ts"]) < latest or float(each["ts"]) in ends)
        ]
        page = found[: int(given["limit"])]
        return {
            "messages": page,
            "has_more": page != found,
            "response_metadata": {"next_cursor": page[-1]["ts"] if page != found else ""},
        }

    @contextlib.contextmanager
    def down(self):
        self.is_down = True
        yield
        self.is_down = False

    @contextlib.contextmanager
    def frozen(self):
        self.awake.clear()
        try:
            yield
        finally:
            self.awake.set()


@pytest.fixture
def slack():
    with Slack() as slack:
        threading.Thread(target=slack.serve_forever, args=[0.02]).start()
        yield slack
        slack.shutdown()


def test_publishes_the_content_to_a_channel_by_its_name(slack):
    way, file = once("PublishSlack", slack.bot | {"Channel": "#general", "Thread Timestamp": "1.5"}, "a&b=é")
    assert slack.calls[-1] == ("chat.postMessage", {"channel": "C1", "text": "a&b=é", "thread_ts": "1.5"})
    assert way == "success"
    assert_has(file, {"slack.channel.id": "C1", "slack.ts": slack.messages[0]["ts"]})


def test_publishes_the_content_as_a_file(slack):
    given = {
        "Channel": "C1",
        "Publish Strategy": "Use 'Message Text' Property",
        "Message Text": "See ${filename}",
        "Include FlowFile Content as Attachment": True,
    }
    assert once("PublishSlack", slack.bot | given, b"\0\xff", {"filename": "a.bin"})[0] == "success"
    assert [arguments for _, arguments in slack.calls] == [
        {"filename": "a.bin", "length": "2"},
        b"\0\xff",
        {"files": '[{"id": "F1", "title": "a.bin"}]', "channel_id": "C1", "initial_comment": "See a.bin"},
    ]


@pytest.mark.parametrize(
    "given", [{"Channel": "#absent"}, {"Channel": "C2"}, {"Channel": "C1", "Access Token": "wrong"}]
)
def test_a_refusal_is_a_failure(slack, given):
    assert once("PublishSlack", slack.bot | given)[0] == "failure"


def test_keeps_the_pause_that_slack_asks_for(slack):
    with Runner("PublishSlack", slack.bot | {"Channel": "C1"}) as runner:
        for slack.is_limiting in (True, False):
            runner.enqueue("hi")
            runner.run()
        assert (len(runner["rate limited"]), slack.calls) == (2, [])


def test_put_slack_posts_to_a_webhook(slack):
    given = {"webhook-url": slack.url + "hook", "webhook-text": "${a}", "channel": "#general", "one": '{"title": "T"}'}
    assert once("PutSlack", given, attributes={"a": '"hi"&'})[0] == "success"
    assert json.loads(slack.calls[0][1]["payload"]) == {
        "text": '"hi"&',
        "channel": "#general",
        "attachments": [{"title": "T"}],
    }
    assert once("PutSlack", given)[0] == "failure"


def test_post_slack_posts_and_uploads(slack):
    given = {
        "post-message-url": slack.url + "chat.postMessage",
        "file-upload-url": slack.url + "files.upload",
        "access-token": "token",
        "channel": "C1",
        "text": "hi",
    }
    assert once("PostSlack", given)[0] == "success"
    assert_has(
        once("PostSlack", given | {"upload-flowfile": True}, b"\0", {"filename": "a"})[1],
        {"slack.file.url": slack.url + "F1"},
    )
    assert [arguments for _, arguments in slack.calls] == [
        {"channel": "C1", "text": "hi"},
        {"channels": b"C1", "initial_comment": b"hi", "filename": b"a", "file": b"\0"},
    ]


def test_the_record_sink_posts_the_records(slack):
    sink = hr.Service(
        "SlackRecordSink",
        {"api-url": slack.url, "access-token": "token", "channel-id": "C1", "Record Writer": JSON["Record Writer"]},
    )
    assert (
        once("PutRecord", {"Record Reader": JSON["Record Reader"], "Record Destination Service": sink}, '{"a": 1}')[0]
        == "success"
    )
    assert slack.messages[0]["text"] == '[{"a":1}]'


def test_consumes_the_history_and_then_new_messages_and_replies_once_each(slack):
    first = slack.post("one <@U1>")
    slack.post("early reply", first)
    slack.post("two")
    with Runner(
        "ConsumeSlack", slack.bot | {"Channels": "#general", "Batch Size": 1, "Reply Monitor Frequency": "0 sec"}
    ) as runner:
        polled(runner, 2)
        slack.post("late reply", first)
        slack.post("reply to three", slack.post("three"))
        files = polled(runner, 4)
        runner.stop()
        runner.run(1)
        assert len(runner["success"]) == 4
    texts = [[each["text"] for each in file.json()] for file in files]
    assert texts == [["two"], ["one <@ada>", "early reply"], ["late reply"], ["three", "reply to three"]]
    assert files[1].json()[1].items() >= {"channel": "C1", "username": "ada", "threadTs": first, "blocks": None}.items()
    assert_has(files[1], {"slack.channel.id": "C1", "slack.channel.name": "general", "slack.message.count": "2"})


def test_listens_acknowledges_and_follows_to_a_new_socket(slack):
    events = [
        {"type": "message", "subtype": "bot_message"},
        {"type": "message", "user": "U1", "thread_ts": "1.5"},
        {"type": "message", "subtype": "message_changed"},
    ]
    acknowledged = []

    def talk(socket):
        socket.send('{"type": "hello"}')
        socket.send(
            json.dumps(
                {
                    "type": "events_api",
                    "envelope_id": str(len(acknowledged)),
                    "payload": {"event": events[len(acknowledged)]},
                }
            )
        )
        acknowledged.append(json.loads(socket.recv())["envelope_id"])
        socket.send('{"type": "disconnect", "reason": "refresh_requested"}')

    given = {
        "App Token": "token",
        "Bot Token": "token",
        "Methods Endpoint Url Prefix": slack.url,
        "Event Type to Receive": "Receive Message Events",
        "Resolve User Details": True,
    }
    with require_module("websockets.sync.server").serve(talk, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever).start()
        slack.socket_url = f"ws://127.0.0.1:{server.socket.getsockname()[1]}/"
        with Runner("ListenSlack", given) as runner:
            files = polled(runner, 2)
    assert [each.attributes["slack.event.type"] for each in files] == ["MessageEvent", "MessageChangedEvent"]
    assert files[0].json() == {
        "type": "message",
        "user": "U1",
        "threadTs": "1.5",
        "userDetails": {"id": "U1", "name": "ada"},
    }
    eventually(lambda: acknowledged == ["0", "1", "2"], "not all were acknowledged")


class TestPublishSlack(delivery.Sink):
    type = "PublishSlack"
    retried = ("failure", "rate limited")

    @pytest.fixture(autouse=True)
    def setup(self, slack):
        self.system = slack

    def properties(self):
        return self.system.bot | {"Channel": "C1", "Communication Timeout": "1 sec"}

    def received(self):
        return [each["text"] for each in self.system.messages]


class TestPutSlack(TestPublishSlack):
    type = "PutSlack"
    retried = ("failure",)

    def properties(self):
        return {
            "webhook-url": self.system.url + "hook",
            "webhook-text": "${filename}",
            "Communication Timeout": "1 sec",
        }

    def received(self):
        return [json.loads(given["payload"])["text"] for _, given in self.system.calls]


class TestConsumeSlack(delivery.Source):
    type = "ConsumeSlack"

    @pytest.fixture(autouse=True)
    def setup(self, slack):
        self.system = slack

    def properties(self):
        return self.system.bot | {"Channels": "C1", "Batch Size": "10", "Communication Timeout": "1 sec"}

    def publish(self, texts):
        for text in texts:
            self.system.post(text)

    def texts_in(self, file):
        return [each["text"] for each in file.json()]


class TestPostSlack(TestPublishSlack):
    type, retried = "PostSlack", ("failure",)

    def properties(self):
        place = {"post-message-url": self.system.url + "chat.postMessage", "access-token": "token", "channel": "C1"}
        return place | {"text": "${filename}", "Communication Timeout": "1 sec"}


class TestSlackRecordSink(delivery.RecordSink, TestPublishSlack):
    def sink(self):
        place = {"API URL": self.system.url, "Access Token": "token", "Channel ID": "C1"}
        return "SlackRecordSink", place | {"Record Writer": "writer", "Communication Timeout": "1 sec"}

    def received(self):
        return [text.strip() for text in super().received()]


class TestListenSlack(delivery.Listener):
    type = "ListenSlack"

    @pytest.fixture(autouse=True)
    def setup(self, slack):
        self.slack, self.sockets, done = slack, [], threading.Event()
        self.errors = (OSError, require_module("websockets.exceptions").ConnectionClosed)

        def hold(socket):
            self.sockets.append(socket)
            done.wait()

        with require_module("websockets.sync.server").serve(hold, "127.0.0.1", 0) as server:
            threading.Thread(target=server.serve_forever).start()
            with Relay(server.socket.getsockname()[1]) as self.system:
                slack.socket_url = f"ws://{self.system.address}/"
                yield
            done.set()

    def properties(self):
        return {"App Token": "token", "Bot Token": "token", "Methods Endpoint Url Prefix": self.slack.url}

    def deliver(self, text):
        if not self.sockets:
            raise ConnectionError("the app is not connected")
        event = {"type": "app_mention", "text": text}
        try:
            self.sockets[0].send(json.dumps({"type": "events_api", "envelope_id": text, "payload": {"event": event}}))
            assert json.loads(self.sockets[0].recv(PATIENCE)) == {"envelope_id": text}
        except self.errors:
            del self.sockets[0]
            raise

    def texts_in(self, file):
        return [file.json()["text"]]

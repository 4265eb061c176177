import base64
import gzip
import json
import sys
from urllib.parse import parse_qs, urlsplit

import pytest
from connectors import delivery
from connectors.clouds.running import has, only, problems, run
from connectors.clouds.stand_ins import Mock, unique
from connectors.relay import Relay
from connectors.systems import System, require_module
from mocks import STORES, tls

import headrace as hr
from headrace.testing import Runner

requests = require_module("requests")
require_module("google.auth")

CREDENTIALS = "GCPCredentialsControllerService"
OBJECT = {"bucket": "b", "name": "a", "size": "2", "generation": "7", "id": "b/a/7"}
OBJECT |= {"timeCreated": "2024-01-01T00:00:00Z", "updated": "2024-01-01T00:00:01.5Z"}


class Emulator(System):
    def command(self):
        require_module("gcp_storage_emulator")
        return [sys.executable, "-m", "gcp_storage_emulator", "start", "--host=127.0.0.1", f"--port={self.port}", "-M"]

    @property
    def url(self):
        return f"http://{self.address}"


@pytest.fixture(scope="module")
def emulator():
    with Emulator() as server:
        yield server


@pytest.fixture
def tokens():
    with Mock(lambda request: (200, {}, {"access_token": "granted", "expires_in": 3600})) as server:
        key = {"type": "service_account", "client_email": "flow@example.org", "token_uri": server.url}
        server.key = json.dumps(key | {"private_key": (STORES / "client.key").read_text()})
        server.properties = {
            "GCP Credentials Provider Service": hr.Service(CREDENTIALS, {"service-account-json": server.key})
        }
        yield server


class Bucket:
    def __init__(self, emulator, tokens):
        self.name, self._server = unique(), emulator.url
        self.properties = tokens.properties | {"Storage API URL": emulator.url, "gcs-bucket": self.name}
        self._ask("POST", "storage/v1/b", json={"name": self.name})

    def put(self, name, body=b"x"):
        self._ask("POST", f"upload/storage/v1/b/{self.name}/o", params={"uploadType": "media", "name": name}, data=body)

    def get(self, name):
        return self._ask("GET", f"download/storage/v1/b/{self.name}/o/{name}?alt=media").text

    def names(self):
        return [each["name"] for each in self._ask("GET", f"storage/v1/b/{self.name}/o").json().get("items", ())]

    def run(self, type, properties=None, content=b"", name="a.txt"):
        return run(type, self.properties | (properties or {}), (content, {"filename": name, "mime.type": "text/plain"}))

    def _ask(self, method, path, **options):
        response = requests.request(method, f"{self._server}/{path}", timeout=30, **options)
        response.raise_for_status()
        return response


@pytest.fixture
def bucket(emulator, tokens):
    return Bucket(emulator, tokens)


def mocked(type, answer, tokens, properties=None, *files):
    with Mock(answer) as server:
        at = tokens.properties | {"Storage API URL": server.url, "Bucket": "b"}
        return run(type, at | (properties or {}), *files), server.requests


def query(request):
    return {name: value for name, [value] in parse_qs(urlsplit(request.path).query).items()}


@pytest.mark.parametrize("content", ["0123456789", ""])
def test_an_object_goes_up_comes_back_and_is_deleted(bucket, content):
    name = "in box/a&b=ü?#.txt"
    has(only(bucket.run("PutGCSObject", {}, content, name)), {"gcs.key": name, "gcs.size": str(len(content))})
    assert bucket.names() == [name]
    fetched = only(bucket.run("FetchGCSObject", {"Range Length": "3 B"}, "old", name))
    assert fetched.text == content[:3]
    has(fetched, {"filename": name, "gcs.bucket": bucket.name, "mime.type": "text/plain"})
    for _ in range(2):
        only(bucket.run("DeleteGCSObject", name=name))
    assert only(bucket.run("FetchGCSObject", {}, "kept", name), "failure").text == "kept"


def test_a_local_file_is_uploaded_in_the_place_of_the_content(bucket, tmp_path):
    (tmp_path / "a.txt").write_text("local")
    service = hr.Service("StandardFileResourceService", {"File Path": f"{tmp_path}/${{filename}}"})
    properties = {"Resource Transfer Source": "FILE_RESOURCE_SERVICE", "File Resource Service": service}
    assert only(bucket.run("PutGCSObject", properties, "content")).text == "content"
    assert bucket.get("a.txt") == "local"
    only(bucket.run("PutGCSObject", properties, name="missing"), "failure")


def test_each_object_is_listed_once(bucket):
    for name in ("in/a", "out/b"):
        bucket.put(name)
    with Runner("ListGCSBucket", bucket.properties | {"Prefix": "in/"}) as runner:
        runner.run(2)
        bucket.put("in/c")
        runner.run(2)
    assert [file.attributes["filename"] for file in runner["success"]] == ["in/a", "in/c"]


def test_every_page_is_listed_as_records_with_one_token(tokens):
    def answer(request):
        if "pageToken" in query(request):
            return 200, {}, {"items": [OBJECT | {"name": "b", "owner": {"entity": "user-ada@example.org"}}]}
        return 200, {}, {"items": [OBJECT], "nextPageToken": "more"}

    runner, asked = mocked("ListGCSBucket", answer, tokens, {"Record Writer": hr.Service("JsonRecordSetWriter")})
    rows = [(row["name"], row["size"], row["updateTime"], row["owner"]) for row in only(runner).json()]
    assert rows == [("a", 2, 1704067201500, None), ("b", 2, 1704067201500, "ada@example.org")]
    assert ({request.headers["Authorization"] for request in asked}, len(tokens.requests)) == ({"Bearer granted"}, 1)


def test_an_upload_states_its_conditions_and_is_sent_whole_again_after_a_passing_error(tokens):
    def answer(request):
        if request.command == "POST":
            return 200, {"Location": f"{request.server.url}/session"}, b""
        return (503, {}, b"") if len(request.server.requests) == 2 else (200, {}, OBJECT)

    properties = {"Overwrite Object": "false", "Object ACL": "PUBLIC_READ", "CRC32C Checksum": "AAAAAA==", "by": "ada"}
    properties["Server Side Encryption Key"] = key = base64.b64encode(bytes(32)).decode()
    runner, (start, *puts) = mocked("PutGCSObject", answer, tokens, properties, "hi")
    only(runner)
    assert query(start) == {"uploadType": "resumable", "predefinedAcl": "publicRead", "ifGenerationMatch": "0"}
    assert json.loads(start.body).items() >= {"crc32c": "AAAAAA==", "metadata": {"by": "ada"}}.items()
    sent = [(it.body, it.headers["Content-Range"], it.headers["x-goog-encryption-key"]) for it in puts]
    assert sent == [(b"hi", "bytes 0-1/2", key)] * 2


@pytest.mark.parametrize(("status", "attempts"), [(403, 1), (503, 2)])
def test_only_what_may_pass_is_tried_again(tokens, status, attempts):
    runner, asked = mocked("DeleteGCSObject", lambda request: (status, {}, b""), tokens, {"Number of Retries": "2"}, "")
    assert (len(runner["failure"]), len(asked)) == (1, attempts)


@pytest.mark.parametrize(("missing", "relationship"), [(0, "success"), (1, "failure")])
def test_a_packed_object_comes_as_it_is_stored_and_whole(tokens, missing, relationship):
    packed = gzip.compress(b"hello")

    def answer(request):
        if query(request).get("alt") == "media":
            return 200, {"Content-Encoding": "gzip", "Content-Length": len(packed) + missing}, packed
        return 200, {}, OBJECT | {"contentEncoding": "gzip"}

    runner, _ = mocked("FetchGCSObject", answer, tokens, {}, "kept")
    assert only(runner, relationship).content == (b"kept" if missing else packed)


@pytest.mark.parametrize("name", ["", ".."])
def test_a_name_that_would_mean_the_bucket_is_never_sent(tokens, name):
    runner, asked = mocked(
        "DeleteGCSObject", lambda request: (204, {}, b""), tokens, {"Key": "${k}"}, ("", {"k": name})
    )
    assert (len(runner["failure"]), asked) == (1, [])


def test_a_key_in_a_file_acts_for_a_user(tokens, tmp_path):
    (path := tmp_path / "key.json").write_text(tokens.key, "utf-8-sig")
    acting = {
        "Service Account JSON File": str(path),
        "Delegation Strategy": "Delegated Account",
        "Delegation User": "ada",
    }
    properties = {"GCP Credentials Provider Service": hr.Service(CREDENTIALS, acting)}
    only(mocked("DeleteGCSObject", lambda request: (204, {}, b""), tokens, properties, "")[0])
    claims = parse_qs(tokens.requests[0].body.decode())["assertion"][0].split(".")[1]
    assert (
        json.loads(base64.urlsafe_b64decode(claims + "==")).items() >= {"iss": "flow@example.org", "sub": "ada"}.items()
    )


def test_what_is_no_key_is_a_problem():
    service = hr.Service(CREDENTIALS, {"Service Account JSON": "{}"})
    assert ("environment", "Service Account JSON") in problems(
        "DeleteGCSObject", {"GCP Credentials Provider Service": service}
    )


class PubSub(Mock):
    """One topic with one subscription. A message that is not acknowledged comes again after the next few pulls."""

    def __init__(self):
        super().__init__(context=tls())
        self.messages, self.acknowledged, self.hidden, self.pulls = [], set(), {}, 0

    def add(self, message):
        self.messages.append(
            message | {"messageId": str(len(self.messages)), "publishTime": "2024-01-01T00:00:00.123456789Z"}
        )
        return self.messages[-1]["messageId"]

    def publish(self, *texts, **attributes):
        for text in texts:
            self.add({"data": base64.b64encode(text.encode()).decode(), "attributes": attributes})

    def texts(self):
        return [base64.b64decode(message["data"]).decode() for message in self.messages]

    def answer(self, request):
        body = json.loads(request.body)
        match request.path.removeprefix("/v1/projects/p/"):
            case "topics/t:publish":
                return 200, {}, {"messageIds": list(map(self.add, body["messages"]))}
            case "subscriptions/s:acknowledge":
                self.acknowledged.update(body["ackIds"])
            case "subscriptions/s:modifyAckDeadline":
                self.hidden |= dict.fromkeys(body["ackIds"], 0)
            case "subscriptions/s:pull":
                self.pulls += 1
                waiting = {
                    it["messageId"]: it for it in list(self.messages) if it["messageId"] not in self.acknowledged
                }
                due = [key for key in waiting if self.hidden.get(key, 0) < self.pulls][: body["maxMessages"]]
                self.hidden |= dict.fromkeys(due, self.pulls + 5)
                return (
                    200,
                    {},
                    {"receivedMessages": [{"ackId": key, "message": waiting[key]} for key in due]} if due else {},
                )
            case _:
                return 404, {}, {"error": {"code": 404, "status": "NOT_FOUND"}}
        return 200, {}, {}


@pytest.fixture
def pubsub(tokens, trusting):
    with PubSub() as server:
        server.properties = tokens.properties | {"Project ID": "p", "API Endpoint": f"127.0.0.1:{server.server_port}"}
        yield server


def formats():
    return {"Record Reader": hr.Service("JsonTreeReader"), "Record Writer": hr.Service("JsonRecordSetWriter")}


def test_messages_are_published_in_batches_consumed_and_acknowledged(pubsub):
    properties = {"Topic Name": "t", "Batch Size Threshold": "2", "Maximum Message Size": "1 B", "by": "ada"}
    published = run("PublishGCPubSub", pubsub.properties | properties, "a", "large", "b", "c")
    assert [file.attributes["gcp.pubsub.messageId"] for file in published["success"]] == ["0", "1", "2"]
    assert (len(published["failure"]), len(pubsub.requests)) == (1, 2)
    consumed = run("ConsumeGCPubSub", pubsub.properties | {"Subscription": "s"})["success"]
    assert ([file.text for file in consumed], pubsub.acknowledged) == (["a", "b", "c"], {"0", "1", "2"})
    has(
        consumed[0],
        {"by": "ada", "gcp.pubsub.publishTime": "1704067200", "gcp.pubsub.subscription": "projects/p/subscriptions/s"},
    )


def test_records_are_published_and_consumed(pubsub):
    properties = formats() | {"Topic Name": "projects/p/topics/t", "Message Derivation Strategy": "RECORD_ORIENTED"}
    has(
        only(run("PublishGCPubSub", pubsub.properties | properties, '[{"n":1},{"n":2}]')),
        {"gcp.pubsub.count.records": "2"},
    )
    pubsub.publish("{")
    runner = run(
        "ConsumeGCPubSub", pubsub.properties | formats() | {"Subscription": "s", "Processing Strategy": "RECORD"}
    )
    assert ([it.json() for it in runner["success"]], [it.text for it in runner["parse failure"]]) == (
        [[{"n": 1}, {"n": 2}]],
        ["{"],
    )


def test_a_message_without_records_is_acknowledged(pubsub):
    pubsub.publish("[]")
    run("ConsumeGCPubSub", pubsub.properties | formats() | {"Subscription": "s", "Processing Strategy": "RECORD"})
    assert pubsub.acknowledged == {"0"}


def test_a_batch_is_joined_with_a_demarcator(pubsub):
    pubsub.publish("a", "b")
    properties = {"Subscription": "s", "Processing Strategy": "DEMARCATOR", "Message Demarcator": ";"}
    assert only(run("ConsumeGCPubSub", pubsub.properties | properties)).text == "a;b;"


class Connector:
    def properties(self):
        return {"GCP Credentials Provider Service": "key", "Communications Timeout": "1 sec"} | self.own

    def services(self):
        return {"key": (CREDENTIALS, {"Service Account JSON": self.key})}


class StorageConnector(Connector):
    @pytest.fixture(autouse=True)
    def place(self, emulator, bucket, tokens):
        with Relay(emulator.port) as self.system:
            self.bucket, self.key = bucket, tokens.key
            self.own = {"Storage API URL": self.system.url, "Bucket": bucket.name, "Number of Retries": "1"}
            yield


class TestPutGCSObject(StorageConnector, delivery.Sink):
    type = "PutGCSObject"

    def received(self):
        return list(map(self.bucket.get, self.bucket.names()))


class TestListGCSBucket(StorageConnector, delivery.Source):
    type, most_at_once = "ListGCSBucket", 40

    def publish(self, texts):
        for text in texts:
            self.bucket.put(text)

    def texts_in(self, file):
        return [file.attributes["filename"]]


class TestFetchGCSObject(StorageConnector, delivery.Fetcher):
    type = "FetchGCSObject"

    def publish(self, texts):
        for text in texts:
            self.bucket.put(text, text.encode())


class PubSubConnector(Connector):
    @pytest.fixture(autouse=True)
    def place(self, pubsub, tokens):
        with Relay(pubsub.server_port) as self.system:
            self.server, self.key = pubsub, tokens.key
            self.own = {"API Endpoint": f"127.0.0.1:{self.system.port}", "Project ID": "p", **self.names}
            yield


class TestPublishGCPubSub(PubSubConnector, delivery.Sink):
    type, names, retried = "PublishGCPubSub", {"Topic Name": "t"}, ("failure", "retry")

    def received(self):
        return self.server.texts()


class TestConsumeGCPubSub(PubSubConnector, delivery.Source):
    type, names, most_at_once = "ConsumeGCPubSub", {"Subscription": "s"}, 15

    def publish(self, texts):
        self.server.publish(*texts)

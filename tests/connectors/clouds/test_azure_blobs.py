import gzip
import hashlib
import random
import re
from datetime import datetime, timedelta, timezone

import pytest
from connectors import delivery
from connectors.clouds.running import AZURE_ACCOUNT, AZURE_KEY, azure_account, has, only, problems, run
from connectors.clouds.stand_ins import Tunnel, unique
from connectors.relay import Relay
from connectors.systems import SHELF, System, require, require_module

import headrace as hr
from headrace.testing import Runner

blobs = require_module("azure.storage.blob")

CREDENTIALS = "AzureStorageCredentialsControllerService_v12"
NAMED = {"Blob Name": "${filename}"}


class Azurite(System):
    def prepare(self):
        names = f"subjectAltName=IP:127.0.0.1,DNS:{AZURE_ACCOUNT}.blob.test"
        files = ["-keyout", "key.pem", "-out", "certificate.pem"]
        self.run("openssl", "req", "-x509", "-noenc", "-subj", "/CN=azurite", "-addext", names, *files)

    def command(self):
        return [
            *(require("azurite-blob", SHELF / "azurite/node_modules/.bin"), "--blobHost=127.0.0.1"),
            *(f"--blobPort={self.port}", "--cert=certificate.pem", "--key=key.pem"),
            *("--inMemoryPersistence", "--disableTelemetry", "--skipApiVersionCheck", "--silent"),
        ]

    def environment(self):
        return {"AZURITE_ACCOUNTS": f"{AZURE_ACCOUNT}:{AZURE_KEY}"}


@pytest.fixture(scope="module")
def azurite():
    with Azurite() as server:
        yield server


class Container:
    def __init__(self, port):
        self.name, self.url = unique(), f"https://127.0.0.1:{port}/{AZURE_ACCOUNT}"
        self.client = blobs.ContainerClient(
            self.url, self.name, {"account_name": AZURE_ACCOUNT, "account_key": AZURE_KEY}
        )
        self.client.create_container()
        self.credentials = hr.Service(CREDENTIALS, azure_account(port))
        self.properties = {"Storage Credentials": self.credentials, "Container Name": self.name}

    def get(self, name):
        return self.client.download_blob(name).readall()

    def run(self, type, properties=None, content=b"", name="a.txt", **attributes):
        return run(type, self.properties | NAMED | (properties or {}), (content, {"filename": name, **attributes}))


@pytest.fixture
def container(azurite, monkeypatch):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(azurite.folder / "certificate.pem"))
    return Container(azurite.port)


def test_a_blob_goes_up_comes_back_and_is_deleted(container):
    name, properties = "in box/a&b=ü?#%41.txt", {"Blob Tag Prefix": "tag.", "Remove Tag Prefix": "true", "by": "ada"}
    put = only(container.run("PutAzureBlobStorage_v12", properties, "0123456789", name, **{"tag.kind": "x"}))
    uri = f"{container.url}/{container.name}/in%20box/a%26b%3D%C3%BC%3F%23%2541.txt"
    has(put, {"azure.blobname": name, "azure.length": "10", "azure.primaryUri": uri, "azure.usermetadata": "by=ada"})
    assert re.fullmatch(r"[-\d]{10}T[:\d]+Z", put.attributes["azure.timestamp"])
    assert list(container.client.list_blob_names()) == [name]
    fetched = only(container.run("FetchAzureBlobStorage_v12", {"Range Start": "2 B", "Range Length": "3 B"}, name=name))
    assert fetched.text == "234"
    has(fetched, {"azure.length": "10", "azure.blobtype": "BlockBlob", "azure.etag": put.attributes["azure.etag"]})
    has(only(container.run("FetchAzureBlobStorageTags", name=name), "found"), {"azure.tag.kind": "x"})
    has(only(container.run("FetchAzureBlobStorageMetadata", name=name), "found"), {"azure.user.metadata.by": "ada"})
    for _ in range(2):
        only(container.run("DeleteAzureBlobStorage_v12", name=name))
    only(container.run("FetchAzureBlobStorageMetadata", name=name), "not found")


@pytest.mark.parametrize("size", [0, 17], ids=["empty", "in blocks"])
def test_a_blob_of_any_size_is_put_copied_and_fetched(container, size):
    content = random.Random(1).randbytes(size << 20)
    only(container.run("PutAzureBlobStorage_v12", {"Content MD5": hashlib.md5(content).hexdigest()}, content))
    copying = {f"{end} Storage Credentials": container.credentials for end in ("Source", "Destination")}
    copying |= {"Source Container Name": container.name, "Source Blob Name": "a.txt", "Create Container": "true"}
    copy = only(run("CopyAzureBlobStorage_v12", copying | {"Destination Container Name": unique()}, ""))
    fetched = only(
        run("FetchAzureBlobStorage_v12", {"Storage Credentials": container.credentials}, ("old", copy.attributes))
    )
    assert hashlib.md5(fetched.content).digest() == hashlib.md5(content).digest()


def test_a_packed_blob_comes_as_it_is_stored(container):
    packed = gzip.compress(b"hello")
    container.client.upload_blob("a.txt", packed, content_settings=blobs.ContentSettings(content_encoding="gzip"))
    assert only(container.run("FetchAzureBlobStorage_v12")).content == packed


@pytest.mark.parametrize(
    ("strategy", "relationship", "stored", "attributes"),
    [
        ("FAIL_RESOLUTION", "failure", b"old", {"azure.error.code": "BlobAlreadyExists"}),
        ("IGNORE_RESOLUTION", "success", b"old", {"azure.error.code": "BlobAlreadyExists", "azure.ignored": "true"}),
        ("REPLACE_RESOLUTION", "success", b"new", {"azure.error.code": None}),
    ],
)
def test_a_conflict_is_resolved(container, strategy, relationship, stored, attributes):
    container.client.upload_blob("a.txt", b"old")
    runner = container.run("PutAzureBlobStorage_v12", {"conflict-resolution-strategy": strategy}, "new")
    has(only(runner, relationship), attributes)
    assert container.get("a.txt") == stored


def test_a_name_cannot_lead_to_another_blob(container):
    container.client.upload_blob("a.txt", b"")
    only(container.run("DeleteAzureBlobStorage_v12", name="in/../a.txt"), "failure")
    assert list(container.client.list_blob_names()) == ["a.txt"]


def test_credentials_are_looked_up_and_a_sas_token_stays_out_of_the_attributes(container, azurite):
    expiry = datetime.now(timezone.utc) + timedelta(hours=1)
    token = blobs.generate_container_sas(AZURE_ACCOUNT, container.name, AZURE_KEY, permission="rw", expiry=expiry)
    signed = hr.Service(CREDENTIALS, azure_account(azurite.port, **{"SAS Token": f"?{token}"}))
    lookup = {"Storage Credentials": hr.Service("AzureStorageCredentialsControllerServiceLookup_v12", {"mine": signed})}
    put = only(container.run("PutAzureBlobStorage_v12", lookup, "hi", **{"azure.storage.credentials.name": "mine"}))
    assert (container.get("a.txt"), put.attributes["azure.primaryUri"]) == (
        b"hi",
        f"{container.url}/{container.name}/a.txt",
    )
    only(container.run("PutAzureBlobStorage_v12", lookup), "failure")


def test_each_blob_is_listed_once(container):
    for name, body in {"in/a b": b"12", "in/small": b"1", "out/c": b"12"}.items():
        container.client.upload_blob(name, body)
    properties = container.properties | {"Blob Name Prefix": "in/", "Minimum File Size": "2 B"}
    with Runner("ListAzureBlobStorage_v12", properties) as runner:
        runner.run(2)
    has(
        only(runner),
        {"filename": "a b", "azure.blobname": "in/a b", "azure.length": "2", "azure.blobtype": "BlockBlob"},
    )
    [row] = only(
        run("ListAzureBlobStorage_v12", properties | {"Record Writer": hr.Service("JsonRecordSetWriter")})
    ).json()
    assert (row["primaryUri"], row["length"]) == (f"{container.url}/{container.name}/in/a b", 2)


def test_encryption_on_the_client_is_refused(container):
    key = "Client-Side Encryption Key Type"
    assert ("unsupported", key) in problems("FetchAzureBlobStorage_v12", container.properties | {key: "LOCAL"})


def test_a_key_that_is_cut_short_is_named(azurite, caplog):
    credentials = hr.Service(CREDENTIALS, azure_account(azurite.port) | {"Account Key": AZURE_KEY[:-1]})
    place = {"Storage Credentials": credentials, "Container Name": "absent"}
    only(run("PutAzureBlobStorage_v12", place | NAMED, "text"), "failure")
    assert "key is not Base64" in caplog.text


def test_the_first_types_of_nifi_1_work_through_a_proxy(container, azurite):
    keys = {"storage-account-name": AZURE_ACCOUNT, "storage-account-key": AZURE_KEY, "storage-endpoint-suffix": "test"}
    service = {"storage-credentials-service": hr.Service("AzureStorageCredentialsControllerService", keys)}
    with Tunnel(azurite.port) as proxy:
        place = proxy.service() | {"container-name": container.name}
        put = only(run("PutAzureBlobStorage", place | keys | {"blob": "in/a.txt"}, "hi"))
        has(put, {"azure.primaryUri": f"https://{AZURE_ACCOUNT}.blob.test/{container.name}/in/a.txt"})
        listed = only(run("ListAzureBlobStorage", place | service | {"prefix": "in/"}))
        has(listed, {"filename": "a.txt", "azure.blobtype": "Block", "azure.etag": put.attributes["azure.etag"]})
        assert only(run("FetchAzureBlobStorage", place | service, ("", listed.attributes))).text == "hi"
        snapshots = {"delete-snapshots-option": "INCLUDE_SNAPSHOTS"}
        container.client.get_blob_client("in/a.txt").create_snapshot()
        only(run("DeleteAzureBlobStorage", place | keys | snapshots, ("", listed.attributes)))
    assert list(container.client.list_blob_names()) == []


class Connector:
    @pytest.fixture(autouse=True)
    def place(self, azurite, container):
        self.container = container
        with Relay(azurite.port) as self.system:
            yield

    def properties(self):
        return {
            "Storage Credentials": "key",
            "Container Name": self.container.name,
            "Communications Timeout": "500 ms",
        } | self.own

    def services(self):
        return {"key": (CREDENTIALS, azure_account(self.system.port))}


class TestPutAzureBlobStorage(Connector, delivery.Sink):
    type, own = "PutAzureBlobStorage_v12", NAMED | {"Conflict Resolution Strategy": "REPLACE_RESOLUTION"}

    def received(self):
        return [self.container.get(name).decode() for name in self.container.client.list_blob_names()]


class TestListAzureBlobStorage(Connector, delivery.Source):
    type, own, most_at_once = "ListAzureBlobStorage_v12", {}, 40

    def publish(self, texts):
        for text in texts:
            self.container.client.upload_blob(text, b"")

    def texts_in(self, file):
        return [file.attributes["filename"]]


class TestFetchAzureBlobStorage(Connector, delivery.Fetcher):
    type, own = "FetchAzureBlobStorage_v12", NAMED

    def publish(self, texts):
        for text in texts:
            self.container.client.upload_blob(text, text.encode())

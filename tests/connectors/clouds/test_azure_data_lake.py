import pytest
from connectors import delivery
from connectors.clouds.data_lake import DataLake, refusal
from connectors.clouds.running import azure_account, has, only, run
from connectors.clouds.stand_ins import Mock, Tunnel
from connectors.relay import Relay
from connectors.systems import require_module
from mocks import tls

import headrace as hr
from headrace.testing import Runner

require_module("azure.storage.filedatalake")

CREDENTIALS = "ADLSCredentialsControllerService"
ODD_NAME = "a b?ü%41.txt"


@pytest.fixture
def lake(trusting):
    with DataLake() as server:
        server.credentials = {"ADLS Credentials": hr.Service(CREDENTIALS, azure_account(server.server_port))}
        yield server


def call(lake, verb, properties=None, content=b"", name="a.txt"):
    place = {"filesystem-name": "fs", "directory-name": "in"}
    return run(
        f"{verb}AzureDataLakeStorage",
        lake.credentials | place | (properties or {}),
        (content, {"azure.filename": name}),
    )


@pytest.mark.parametrize("content", [b"", b"0123456789", bytes(17 << 20)], ids=["empty", "small", "in blocks"])
def test_a_file_goes_up_and_comes_back(lake, content):
    put = only(call(lake, "Put", content=content, name=ODD_NAME))
    has(put, {"azure.filesystem": "fs", "azure.directory": "in", "azure.length": str(len(content))})
    assert list(lake.files) == [f"fs/in/{ODD_NAME}"]
    assert only(call(lake, "Fetch", content="old", name=ODD_NAME)).size == len(content)


def test_a_range_is_fetched_and_what_is_no_file_fails(lake):
    lake.add("fs/in/deep/a.txt", b"0123456789")
    assert only(call(lake, "Fetch", {"Range Start": "8 B"}, name="deep/a.txt")).text == "89"
    only(call(lake, "Fetch", name="deep"), "failure")
    has(only(call(lake, "Fetch"), "failure"), {"azure.datalake.storage.statusCode": "404"})


@pytest.mark.parametrize("writing", ["WRITE_AND_RENAME", "SIMPLE_WRITE"])
@pytest.mark.parametrize(
    ("strategy", "relationship", "stored"),
    [("fail", "failure", b"old"), ("ignore", "success", b"old"), ("replace", "success", b"new")],
)
def test_a_conflict_is_resolved_and_leaves_nothing_behind(lake, writing, strategy, relationship, stored):
    lake.add("fs/a.txt", b"old")
    properties = {"Writing Strategy": writing, "Conflict Resolution Strategy": strategy, "directory-name": ""}
    only(call(lake, "Put", properties, "new"), relationship)
    assert lake.files == {"fs/a.txt": stored}


def test_an_upload_that_fails_halfway_is_removed(lake):
    lake.patch = lambda *_: refusal(403, "AuthorizationFailure")
    only(call(lake, "Put", content="new"), "failure")
    assert lake.files == {}


def test_a_file_is_moved_and_deleted_and_a_directory_too(lake):
    for name in (ODD_NAME, "other"):
        lake.add(f"fs/old/{name}", b"hi")
    moved = only(call(lake, "Move", {"Source Filesystem": "fs", "Source Directory": "old"}, name=ODD_NAME))
    has(moved, {"azure.source.directory": "old", "azure.directory": "in", "azure.length": "2"})
    only(call(lake, "Delete", {"Filesystem Object Type": "directory", "directory-name": "old"}))
    assert lake.files == {f"fs/in/{ODD_NAME}": b"hi"}
    only(call(lake, "Delete", name=ODD_NAME))
    only(call(lake, "Delete", name=ODD_NAME), "failure")


def test_files_that_pass_the_filters_are_listed_once(lake):
    for path in ("in/a.csv", "in/x/b.csv", "in/x/c.txt", "in/y/d.csv", "in/x/_nifitempdirectory/e.csv", "out/f.csv"):
        lake.add(f"fs/{path}", b"hi")
    properties = {"Filesystem Name": "fs", "Directory Name": "in", "File Filter": r".*\.csv", "Path Filter": "(x.*)?"}
    with Runner("ListAzureDataLakeStorage", lake.credentials | properties) as runner:
        runner.run(2)
    assert [file.attributes["azure.filePath"] for file in runner["success"]] == ["in/a.csv", "in/x/b.csv"]
    changed = str(int(lake.changed["fs/in/x/b.csv"]) * 1000)
    has(runner["success"][1], {"azure.directory": "in/x", "azure.filename": "b.csv", "azure.lastModified": changed})


def test_a_sas_token_of_nifi_1_also_goes_with_the_source_of_a_rename(lake):
    account = azure_account(lake.server_port, **{"storage-sas-token": "sv=2020-01-01&sig=abc"})
    only(call(lake, "Put", {"ADLS Credentials": hr.Service(CREDENTIALS, account)}))
    assert "sig=abc" in lake.requests[-1].headers["x-ms-rename-source"]


def test_a_service_principal_gets_a_token(lake, monkeypatch):
    def answer(request):
        tenant = f"https://127.0.0.1:{request.server.server_port}/tenant"
        if request.command == "POST":
            return 200, {}, {"access_token": "granted", "expires_in": 3600, "token_type": "Bearer"}
        return (
            200,
            {},
            {"token_endpoint": f"{tenant}/token", "authorization_endpoint": tenant, "issuer": f"{tenant}/v2.0"},
        )

    principal = {f"Service Principal {part}": "tenant" for part in ("Tenant ID", "Client ID", "Client Secret")}
    with Mock(answer, tls()) as entra, Tunnel(entra.server_port) as proxy:
        monkeypatch.setenv("AZURE_AUTHORITY_HOST", f"https://127.0.0.1:{entra.server_port}")
        account = azure_account(lake.server_port, **principal) | proxy.service()
        only(call(lake, "Put", {"ADLS Credentials": hr.Service(CREDENTIALS, account)}))
    assert {request.headers["Authorization"] for request in lake.requests} == {"Bearer granted"}


def test_an_attribute_cannot_choose_the_host(lake):
    account = azure_account(lake.server_port) | {"Storage Account Name": f"127.0.0.1:{lake.server_port}/${{x}}"}
    only(call(lake, "Put", {"ADLS Credentials": hr.Service(CREDENTIALS, account)}), "failure")
    assert lake.requests == []


class Connector:
    @pytest.fixture(autouse=True)
    def place(self, lake):
        self.lake = lake
        with Relay(lake.server_port) as self.system:
            yield

    def properties(self):
        place = {"Filesystem Name": "fs", "Directory Name": "in"}
        return {"ADLS Credentials": "key", "Communications Timeout": "500 ms"} | place | self.own

    def services(self):
        return {"key": (CREDENTIALS, azure_account(self.system.port))}


class TestPutAzureDataLakeStorage(Connector, delivery.Sink):
    type, own = "PutAzureDataLakeStorage", {"File Name": "${filename}", "Conflict Resolution Strategy": "replace"}

    def received(self):
        return [content.decode() for path, content in list(self.lake.files.items()) if path.startswith("fs/in/")]


class TestListAzureDataLakeStorage(Connector, delivery.Source):
    type, own, most_at_once = "ListAzureDataLakeStorage", {"Listing Strategy": "entities"}, 40

    def publish(self, texts):
        for text in texts:
            self.lake.add(f"fs/in/{text}")

    def texts_in(self, file):
        return [file.attributes["azure.filename"]]


class TestFetchAzureDataLakeStorage(Connector, delivery.Fetcher):
    type, own = "FetchAzureDataLakeStorage", {"File Name": "${filename}"}

    def publish(self, texts):
        for text in texts:
            self.lake.add(f"fs/in/{text}", text.encode())

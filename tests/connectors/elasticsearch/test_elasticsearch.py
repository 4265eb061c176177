import contextlib
import json
import threading
import urllib.request
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from connectors import delivery
from connectors.kafka_broker import java
from connectors.relay import Relay
from connectors.systems import System, free_port, require_module
from connectors.trials import JSON, assert_has, once, outputs, polled, problems

import headrace as hr
from headrace.testing import Runner

require_module("urllib3")
READER, WRITER = JSON.values()
FIVE = [{"n": n} for n in range(5)]


class OpenSearch(System):
    patience = 300

    def command(self):
        return [*java("opensearch"), Path(__file__).with_name("Launch.java"), self.port, free_port()]

    def is_ready(self):
        return self.ask("GET", "_cluster/health?wait_for_status=green")

    def ask(self, method, path, *bodies):
        body = "".join(f"{json.dumps(it)}\n" for it in bodies).encode() or None
        request = urllib.request.Request(f"http://{self.address}/{path}", body, {"Content-Type": "application/json"})
        request.method = method
        with urllib.request.urlopen(request, timeout=self.patience) as reply:
            return json.load(reply)

    def add(self, documents):
        lines = [line for it in documents for line in ({"index": {"_id": f"id/{it['n']}"}}, it)]
        self.ask("POST", "things/_bulk?refresh", *lines)

    def documents(self):
        self.ask("POST", "things/_refresh")
        return {it["_id"]: it["_source"] for it in self.ask("GET", "things/_search?size=1000")["hits"]["hits"]}


@pytest.fixture(scope="module")
def running():
    with OpenSearch() as server:
        server.ask("PUT", "things", {"mappings": {"properties": {"n": {"type": "long"}}}})
        yield server


@pytest.fixture
def server(running):
    running.ask("POST", "things/_refresh")
    running.ask("POST", "things/_delete_by_query?refresh", {"query": {"match_all": {}}})
    return running


@pytest.fixture
def at(server):
    hosts = {"el-cs-http-hosts": f"http://127.0.0.1:{free_port()}, http://{server.address}/"}
    service = hr.Service("ElasticSearchClientServiceImpl", hosts | {"Enable Compression": "true"})
    return {"Client Service": service, "Index": "things"}


@pytest.fixture
def url(server):
    return {"elasticsearch-http-url": f"http://{server.address}"}


def texts(found):
    return {way: [file.text for file in files] for way, files in found.items()}


def test_json_is_indexed_and_upserted_without_its_empty_fields(server, at):
    at |= {"Max Batch Size": "", "put-es-json-id-attr": "id", "Index Operation": "${verb}"}
    for verb, text in ("index", '\ufeff{"n": 1,\n"a": "", "b": {"c": null}}'), ("upsert", '{"x": false}'):
        found = outputs("PutElasticsearchJson", at, text, {"id": 'a"\n', "verb": verb})
        assert texts(found) == {"successful": [text], "original": [text]}
    assert server.documents() == {'a"\n': {"n": 1, "x": False}}
    assert once("PutElasticsearchJson", at, "{}", {"verb": "update"})[0] == "failure"


def test_the_refused_lines_of_ndjson_are_parted_from_the_rest(server, at):
    at |= {"Input Content Format": "NDJSON", "Field Path Mode": "Nested Field Path", "Identifier Field": "m/id"}
    at |= {"Retain Identifier Field": "false", "Output Error Responses": "true", "Max Batch Size": "1 B"}
    good, bad = '{"n": 1, "m": {"id": 7}, "z": null}', '{"n": "many"}'
    found = outputs("PutElasticsearchJson", at, f"{good}\r\n\n{bad}\n")
    assert (texts(found)["successful"], texts(found)["errors"]) == ([good], [bad])
    assert found["error_responses"][0].json()[0]["error"]["type"] == "mapper_parsing_exception"
    assert server.documents() == {"7": {"n": 1, "z": None}}


def test_the_properties_of_nifi_1_give_its_relationships(at):
    json_1 = at | {"put-es-json-error-documents": "true"}
    assert [once("PutElasticsearchJson", json_1, it)[0] for it in ('{"n": 1}', '{"n": "x"}')] == ["success", "errors"]
    way, file = once("PutElasticsearchRecord", at | {"put-es-record-reader": READER}, '[{"n": 1}]')
    assert (way, file.attributes["elasticsearch.put.success.count"]) == ("success", "1")


def test_records_lose_the_fields_that_direct_them(server, at):
    reader = hr.Service("JsonTreeReader", {"Date Format": "dd.MM.yyyy"})
    at |= {"Record Reader": reader, "Result Record Writer": WRITER, "Group Results by Bulk Error Type": "true"}
    at |= {"ID Record Path": "/m/id", "Timestamp Record Path": "/day"}
    records = [{"m": {"id": "a"}, "n": "1", "day": "31.01.2024"}, {"m": {"id": "b"}, "n": "x", "day": None}]
    found = outputs("PutElasticsearchRecord", at, json.dumps(records))
    assert server.documents() == {"a": {"n": "1", "@timestamp": "2024-01-31"}}
    assert found["successful"][0].json() == [{"m": {"id": None}, "n": "1", "day": None}]
    assert found["errors"][0].json() == records[1:]
    assert "mapper_parsing_exception" in found["errors"][0].attributes["elasticsearch.bulk.error"]


def test_get_lookup_update_and_delete(server, at):
    server.add(FIVE)
    get = at | {"Document Id": "${id}"}
    assert texts(outputs("GetElasticsearch", get, "", {"id": "id/2"})) == {"document": ['{"n":2}']}
    assert [once("GetElasticsearch", get, "", {"id": it})[0] for it in ("../_search", "..")] == ["not_found", "failure"]
    for type, coordinate, expected in (
        ("ElasticSearchLookupService", "_id", {"n": 1}),
        ("ElasticSearchStringLookupService", "es_document_id", '{"n":1}'),
    ):
        lookup = JSON | {"Lookup Service": hr.Service(type, at), "Result RecordPath": "/found", coordinate: "/k"}
        _, file = once("LookupRecord", lookup, '[{"k": "id/1"}, {"k": "none"}]')
        assert [it.get("found") for it in file.json()] == [expected, None]
    query = '{"query": {"range": {"n": {"gt": 0}}}}'
    before = server.ask("GET", "things/_doc/id%2F1")["_version"]
    assert once("UpdateByQueryElasticsearch", at | {"refresh": "true"}, query)[0] == "success"
    assert server.ask("GET", "things/_doc/id%2F1")["_version"] == before + 1
    assert once("DeleteByQueryElasticsearch", at, query)[0] == "success"
    assert server.documents() == {"id/0": {"n": 0}}


def test_a_built_query_gives_hits_and_aggregations(server, at):
    server.add(FIVE)
    at |= {"Query Definition Style": "build", "Size": "2", "Sort": '{"n": "desc"}'}
    at |= {"Aggregations": '{"all": {"sum": {"field": "n"}}}', "Search Results Format": "SOURCE_ONLY"}
    expected = {"hits": ['[{"n":4},{"n":3}]'], "aggregations": ['{"all":{"value":10.0}}'], "original": [""]}
    assert texts(outputs("JsonQueryElasticsearch", at)) == expected


@pytest.mark.parametrize("manner", ["scroll", "search_after", "pit"])
def test_all_pages_come(server, at, manner):
    server.add(FIVE)
    at |= {"Pagination Type": f"pagination-{manner}", "Search Results Split": "splitUp-query"}
    [file] = outputs("PaginatedJsonQueryElasticsearch", at, '{"size": 2, "sort": ["n"]}')["hits"]
    assert [json.loads(line)["_source"] for line in file.text.splitlines()] == FIVE
    assert_has(file, {"hit.count": "5", "page.number": "3"})
    [node] = server.ask("GET", "_nodes/stats/indices/search")["nodes"].values()
    assert node["indices"]["search"]["point_in_time_current"] == 0


@pytest.mark.parametrize("order", ["asc", "desc"])
def test_each_document_is_consumed_once(server, at, order):
    at |= {"Range Query Field": "n", "Initial Value": "0", "Size": "2", "Sort Order": order}
    with Runner("ConsumeElasticsearch", at | {"Search Results Split": "splitUp-yes"}) as runner:
        for documents in FIVE[:4], FIVE[4:]:
            server.add(documents)
            runner.run(5)
        assert sorted(it.json()["_source"]["n"] for it in runner["hits"]) == [1, 2, 3, 4]


def test_searches_that_end(server, at, url):
    server.add(FIVE)
    with Runner("SearchElasticsearch", at | {"Query": '{"size": 3}', "Restart On Finish": "false"}) as runner:
        runner.run(6)
        assert [it.attributes["hit.count"] for it in runner["hits"]] == ["3", "2"]
    scroll = {f"scroll-es-{k}": v for k, v in {"query": "n:>0", "index": "things", "size": "3", "sort": "n"}.items()}
    with Runner("ScrollElasticsearchHttp", url | scroll) as runner:
        runner.run(6)
        assert [it.json()["hits"] for it in polled(runner, 2)] == [FIVE[1:4], FIVE[4:]]


def test_the_http_forms(server, url):
    way, file = once("PutElasticsearchHttp", url | {"put-es-index": "things"}, '{"n": "x"}')
    assert (way, "failed to parse" in file.attributes["reason"]) == ("failure", True)
    put = {"record-reader": READER, "record-writer": WRITER, "index": "things", "id-path": "/n"}
    put = url | {f"put-es-record-{key}": value for key, value in put.items()}
    found = outputs("PutElasticsearchHttpRecord", put, '[{"n": 1}, {"n": "x"}, {"n": 2}, {"n": 3}]')
    assert (found["success"][0].json(), found["failure"][0].json()) == (FIVE[1:4], [{"n": "x"}])
    assert server.documents().keys() == {"1", "2", "3"}
    fetch = url | {"fetch-es-index": "things", "fetch-es-doc-id": "${id}"}
    assert texts(outputs("FetchElasticsearchHttp", fetch, "", {"id": "2"})) == {"success": ['{"n":2}']}
    assert once("FetchElasticsearchHttp", fetch, "", {"id": "9"})[0] == "not found"
    query = {"query": "*", "index": "things", "size": "1", "limit": "2", "sort": "n:desc"}
    found = outputs("QueryElasticsearchHttp", url | {f"query-es-{key}": value for key, value in query.items()})
    assert texts(found) == {"success": ['{"n":3}', '{"n":2}']}


@pytest.mark.parametrize(
    ("login", "header"),
    [
        ({"Username": "a", "Password": "b"}, "Basic YTpi"),
        ({"Authorization Scheme": "API_KEY", "API Key ID": "a", "API Key": "b"}, "ApiKey YTpi"),
    ],
)
def test_the_login_is_sent_and_an_unavailable_cluster_is_retried(login, header):
    seen = []

    class Unavailable(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append((self.path, self.headers["Authorization"], self.headers["X-Team"]))
            self.send_error(503)

    with HTTPServer(("127.0.0.1", 0), Unavailable) as mock:
        threading.Thread(target=mock.handle_request, daemon=True).start()
        where = {"HTTP Hosts": f"http://127.0.0.1:{mock.server_port}", "Path Prefix": "/es"}
        at = {"Client Service": hr.Service("ElasticSearchClientServiceImpl", where | login), "Index": "things"}
        assert once("GetElasticsearch", at | {"Document Id": "1", "HEADER:X-Team": "x", "routing": "a&b"})[0] == "retry"
    assert seen == [("/es/things/_doc/1?routing=a%26b", header, "x")]


def test_a_scroll_that_the_server_forgets_starts_again_and_skips_nothing(server, at):
    server.add(FIVE)
    with Runner("ConsumeElasticsearch", at | {"Range Query Field": "n", "Size": "2"}) as runner:
        runner.run(1)
        server.ask("DELETE", "_search/scroll/_all")
        for _ in range(4):
            with contextlib.suppress(hr.FlowFailed):
                runner.run(1)
        assert [hit["_source"]["n"] for it in runner["hits"] for hit in it.json()] == [0, 1, 1, 2, 3, 4]


def test_sniffing_is_refused():
    settings = {"HTTP Hosts": "http://127.0.0.1:1", "Sniff Cluster Nodes": "true"}
    at = {"Client Service": hr.Service("ElasticSearchClientServiceImpl", settings), "Index": "things"}
    assert "unsupported" in dict(problems("PutElasticsearchJson", at))


class Delivery:
    @pytest.fixture(autouse=True)
    def _system(self, server):
        with Relay(server.port) as self.system:
            self.server = server
            yield

    def services(self):
        settings = {"HTTP Hosts": f"http://{self.system.address}", "Read Timeout": "2000"}
        return {"client": ("ElasticSearchClientServiceImpl", settings)}

    def flowfile(self, text):
        return hr.FlowFile(json.dumps({"text": text}))

    def received(self):
        return [it["text"] for it in self.server.documents().values()]


class TestPutElasticsearchJson(Delivery, delivery.Sink):
    type, terminated, retried = "PutElasticsearchJson", ("original", "successful"), ("failure", "retry", "errors")

    def properties(self):
        return {"Client Service": "client", "Index": "things"}


class TestPutElasticsearchHttp(Delivery, delivery.Sink):
    type, retried = "PutElasticsearchHttp", ("failure", "retry")

    def properties(self):
        url = {"elasticsearch-http-url": f"http://{self.system.address}"}
        return url | {"elasticsearch-http-response-timeout": "2 secs", "put-es-index": "things"}


class TestConsumeElasticsearch(Delivery, delivery.Source):
    type, output, terminated = "ConsumeElasticsearch", "hits", ("aggregations",)

    def properties(self):
        return {"Client Service": "client", "Index": "things", "Range Query Field": "n", "Size": "5"}

    def publish(self, texts):
        self.server.add({"n": int(text.partition("-")[2]), "text": text} for text in texts)

    def texts_in(self, file):
        return [hit["_source"]["text"] for hit in file.json()]


class TestSearchElasticsearch(TestConsumeElasticsearch):
    type = "SearchElasticsearch"

    def properties(self):
        return {"Client Service": "client", "Index": "things", "Query": '{"size": 5}'}


class TestPutElasticsearchRecord(TestPutElasticsearchJson):
    type = "PutElasticsearchRecord"

    def services(self):
        return super().services() | {"reader": ("JsonTreeReader", {}), "writer": ("JsonRecordSetWriter", {})}

    def properties(self):
        return super().properties() | {"Record Reader": "reader", "Result Record Writer": "writer"}


class TestJsonQueryElasticsearch(TestConsumeElasticsearch):
    type, terminated = "JsonQueryElasticsearch", ("aggregations", "original", "failure")

    def properties(self):
        return {"Client Service": "client", "Index": "things", "Query": '{"size": 100}'}


class TestQueryElasticsearchHttp(TestConsumeElasticsearch):
    type, output, terminated, most_at_once = "QueryElasticsearchHttp", "success", ("failure", "retry"), 40

    def properties(self):
        url = {"elasticsearch-http-url": self.system.url, "elasticsearch-http-response-timeout": "2 secs"}
        return url | {"query-es-index": "things", "query-es-query": "*", "query-es-sort": "n:asc"}

    def texts_in(self, file):
        return [file.json()["text"]]

import json
from xml.etree import ElementTree

import pytest
from connectors import delivery
from connectors.relay import Relay
from connectors.solr_server import Solr
from connectors.systems import free_port
from running import run, texts

import headrace as hr
from headrace.testing import Runner

JSON_OUT = hr.Service("JsonRecordSetWriter", {})
THINGS = [
    {
        "id": "a",
        "shop": "north",
        "price": 1.5,
        "made": "2024-01-01T00:00:00Z",
        "tags": ["<new>", "2024-01-01T00:00:00Z"],
    },
    {"id": "b", "shop": "north", "price": 2e10, "made": "2024-01-02T00:00:00.120Z"},
    {"id": "c", "shop": "south", "price": 3.5, "made": "2024-01-03T00:00:00Z"},
]


@pytest.fixture(scope="module")
def server():
    with Solr() as solr:
        yield solr


@pytest.fixture
def solr(server):
    server.clear()
    return server


def test_content_is_streamed_with_the_parameters(solr):
    properties = {"Solr Location": solr.url, "split": "/items", "f.1": "id:/items/sku", "f.2": "shop:/${from}"}
    order = json.dumps({"store": "north", "items": [{"sku": "a"}, {"sku": "b"}]})
    outputs = run("PutSolrContentStream", properties, order, "{bad", attributes={"from": "store"})
    assert texts(outputs) == {"success": [order], "failure": ["{bad"]}
    assert solr.documents() == [{"id": "a", "shop": "north"}, {"id": "b", "shop": "north"}]


def test_solrcloud_is_found_through_zookeeper_and_a_name_stays_a_name(solr):
    cloud = {"Solr Type": "Cloud", "Solr Location": solr.zookeeper, "Collection": "${to}"}
    inputs = [(json.dumps({"id": to}), {"to": to}) for to in ("things", "..", "things/update/json/docs?")]
    assert [len(files) for files in run("PutSolrContentStream", cloud, *inputs).values()] == [1, 2]
    assert solr.documents() == [{"id": "things"}]


def test_a_missing_collection_is_named(solr, caplog):
    cloud = {"Solr Type": "Cloud", "Solr Location": solr.zookeeper, "Collection": "absent"}
    assert texts(run("PutSolrContentStream", cloud, "{}")) == {"failure": ["{}"]}
    assert "/solr/absent/update/json/docs: it has no such core or collection" in caplog.text


def test_no_server_is_a_connection_failure():
    outputs = run("PutSolrContentStream", {"Solr Location": f"http://127.0.0.1:{free_port()}/solr/things"}, "{}")
    assert texts(outputs) == {"connection_failure": ["{}"]}


def test_records_are_flattened(solr):
    reader = hr.Service("JsonTreeReader", {"Timestamp Format": "yyyy-MM-dd HH:mm"})
    properties = {"Solr Location": solr.url, "put-solr-record-record-reader": reader, "Batch Size": "2"}
    properties["Fields To Index"] = "id, made, items_sku, tags, title_set"
    first = {"id": "a", "made": "2024-05-06 07:08", "items": [{"sku": "x"}, {"sku": "y"}], "tags": ["t", "u"], "no": 1}
    records = json.dumps([first, {"id": "b", "title": {"set": "data"}}, {"id": "c"}])
    assert texts(run("PutSolrRecord", properties, records, "[{")) == {"success": [records], "failure": ["[{"]}
    assert solr.documents() == [
        {"id": "a", "made": "2024-05-06T07:08:00Z", "items_sku": ["x", "y"], "tags": ["t", "u"]},
        {"id": "b", "title_set": ["data"]},
        {"id": "c"},
    ]


def test_getsolr_pages_and_goes_on_where_it_was(solr):
    solr.update(THINGS)
    properties = {"Solr Location": solr.url, "Date Field": "made", "Batch Size": "2", "Return Fields": "id"}
    with Runner("GetSolr", properties) as runner:
        runner.run(2)
        solr.update([{"id": "d", "made": "2024-01-03T00:00:00Z"}])
        runner.run(1)
        assert runner.state("cluster")["stateManager_filter"] == "2024-01-03T00:00:00Z"
    document = '<doc><field name="id">{}</field></doc>'.format
    assert [file.text for file in runner["success"]] == [
        f"<docs>{''.join(map(document, names))}</docs>" for names in ("ab", "c", "d")
    ]


def test_records_have_the_types_of_solrs_schema(solr):
    solr.update(THINGS)
    properties = {"Solr Location": solr.url, "Date Field": "made", "Solr Query": "shop:north"}
    (file,) = run("GetSolr", properties | {"Return Type": "Records", "Record Writer": JSON_OUT})["success"]
    assert file.json() == [THINGS[0] | {"made": 1704067200000}, THINGS[1] | {"made": 1704153600120, "tags": None}]


def test_querysolr_gives_pages_facets_and_statistics(solr):
    solr.update(THINGS)
    properties = {
        "Solr Location": solr.url,
        "solr_param_query": "${q}",
        "solr_param_field_list": "price,tags",
        "solr_param_sort": "id asc",
        "solr_param_rows": "2",
        "amount_documents_to_return": "return_all_results",
        "facet": "true",
        "facet.field": "shop",
        "stats": "true",
        "stats.field": "price",
    }
    outputs = run("QuerySolr", properties, ("all", {"q": "*:*"}), ("bad", {"q": "price:["}))
    first, second = outputs["results"]
    assert '<field name="tags">&lt;new&gt;</field>' in first.text and '<field name="price">2.0E10</field>' in first.text
    assert second.text == '<docs><doc><field name="price">3.5</field></doc></docs>'
    assert [second.attributes[f"solr.{name}"] for name in ("start", "rows", "number.results")] == ["2", "2", "3"]
    assert first.attributes["solr.query"].startswith("q=*:*&qt=/select&fl=price,tags&sort=id+asc&start=0&rows=2&")
    ((facets,), (stats,)) = outputs["facets"], outputs["stats"]
    assert facets.json()["facet_fields"] == {"shop": [{"facet": "north", "count": 2}, {"facet": "south", "count": 1}]}
    assert stats.json()["stats_fields"]["price"].items() >= {"min": "1.5", "max": "2.0E10", "count": 3}.items()
    assert (texts(outputs)["original"], texts(outputs)["failure"]) == (["all"], ["bad"])


def test_querysolr_needs_no_input(solr):
    solr.update(THINGS)
    with hr.Flow("search") as flow:
        others = ["facets", "stats", "original", "failure"]
        flow.add("QuerySolr", {"Solr Location": solr.url}, terminate=others)["results"] >> flow.output("out")
        assert [file.text.count("<doc>") for file in flow.run(timeout=60)["out"]] == [3]


class TestPutSolrContentStream(delivery.Sink):
    type = "PutSolrContentStream"
    retried = ("failure", "connection_failure")

    @pytest.fixture(autouse=True)
    def _system(self, solr):
        self.system = solr

    def properties(self):
        return {"Solr Location": self.system.url, "Solr Socket Timeout": "2 sec"}

    def flowfile(self, text):
        return hr.FlowFile(json.dumps({"id": text}))

    def received(self):
        return [document["id"] for document in self.system.documents()]


class Relayed:
    @pytest.fixture(autouse=True)
    def _system(self, solr):
        with Relay(solr.port) as self.system:
            self.solr = solr
            yield

    def services(self):
        return {"reader": ("JsonTreeReader", {})}

    def properties(self):
        return {"Solr Location": f"{self.system.url}/solr/things", "Solr Socket Timeout": "2 sec"} | self.own


class TestPutSolrRecord(Relayed, TestPutSolrContentStream):
    type, own = "PutSolrRecord", {"put-solr-record-record-reader": "reader"}

    def received(self):
        return [document["id"] for document in self.solr.documents()]


class TestGetSolr(Relayed, delivery.Source):
    type, own = "GetSolr", {"Date Field": "made", "Batch Size": "5"}

    def publish(self, texts):
        self.solr.update([{"id": text, "made": f"2024-01-01T00:00:{text.partition('-')[2]:0>2}Z"} for text in texts])

    def texts_in(self, file):
        return [field.text for field in ElementTree.fromstring(file.text).iterfind("doc/field[@name='id']")]


class TestQuerySolr(TestGetSolr):
    type, own = "QuerySolr", {"solr_param_rows": "100"}
    output, terminated = "results", ("facets", "stats", "original", "failure")

    def texts_in(self, file):
        return super().texts_in(file) if file.content else []

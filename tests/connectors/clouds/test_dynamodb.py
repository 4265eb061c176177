import json

import pytest
from connectors import delivery
from connectors.clouds.running import AwsConnector, at, has, only, run
from connectors.clouds.stand_ins import Mock, unique
from connectors.relay import Relay

import headrace as hr

KEYED = {"Hash Key Name": "id", "Hash Key Value": "${filename}"}
DOCUMENT = KEYED | {"Json Document": "body"}


class Table:
    def __init__(self, moto, kind="S"):
        self.client, self.name = moto.client("dynamodb"), unique()
        self.client.create_table(
            TableName=self.name,
            KeySchema=[{"AttributeName": "id", "KeyType": "HASH"}],
            AttributeDefinitions=[{"AttributeName": "id", "AttributeType": kind}],
            BillingMode="PAY_PER_REQUEST",
        )
        self.properties = at(moto) | {"Table Name": self.name}

    def items(self):
        return self.client.scan(TableName=self.name)["Items"]


def keyed(*pairs):
    return [(content, {"filename": key}) for key, content in pairs]


def test_items_are_put_got_and_deleted_in_batches(moto):
    table = Table(moto, "N")
    properties = table.properties | {"Hash Key Value Type": "number", "Batch Items Per Request": "50"}
    put = run("PutDynamoDB", properties | DOCUMENT, *keyed(("1", "old"), ("1.0", "one"), ("x", "bad"), ("2", "two")))
    assert [file.text for file in put["failure"]] == ["bad"]
    only(run("DeleteDynamoDB", properties | KEYED, *keyed(("2", ""))))
    assert [item["body"] for item in table.items()] == [{"S": "one"}]
    got = run("GetDynamoDB", properties | DOCUMENT, *keyed(("2", "kept"), ("1.0", "")))
    assert [[file.text for file in got[way]] for way in ("success", "not found")] == [["one"], ["kept"]]


def test_a_missing_table_fails_with_the_reason(moto):
    runner = run("PutDynamoDB", at(moto) | DOCUMENT | {"Table Name": "none"}, "a")
    has(only(runner, "failure"), {"dynamodb.error.code": "ResourceNotFoundException"})


def test_an_item_that_was_left_unprocessed_says_so():
    with Mock(lambda request: (200, {}, {"UnprocessedItems": json.loads(request.body)["RequestItems"]})) as server:
        assert only(run("PutDynamoDB", at(server) | DOCUMENT | {"Table Name": "t"}, "a"), "unprocessed").text == "a"


def test_records_become_items_and_stored_chunks_are_skipped(moto):
    table = Table(moto)
    rows = [{"id": str(n), "n": n, "inner": {"ok": True}, "list": ["a"]} for n in range(26)]
    properties = table.properties | {"Record Reader": hr.Service("JsonTreeReader"), "Partition Key Field": "id"}
    done = only(run("PutDynamoDBRecord", properties, (json.dumps(rows), {"dynamodb.chunks.processed": "1"})))
    has(done, {"dynamodb.chunks.processed": "2"})
    inner = {"M": {"ok": {"BOOL": True}}}
    assert table.items() == [{"id": {"S": "25"}, "n": {"N": "25"}, "inner": inner, "list": {"L": [{"S": "a"}]}}]
    only(run("PutDynamoDBRecord", properties, '{"n": 1}'), "failure")


class TestPutDynamoDB(AwsConnector, delivery.Sink):
    type, retried = "PutDynamoDB", ("failure", "unprocessed")

    @pytest.fixture(autouse=True)
    def place(self, moto):
        self.table = Table(moto)
        self.own = {"Table Name": self.table.name, **self.keys}
        with Relay(moto.port) as self.system:
            yield

    keys = DOCUMENT

    def received(self):
        return [item["id"]["S"] for item in self.table.items()]


class TestPutDynamoDBRecord(TestPutDynamoDB):
    type, keys = "PutDynamoDBRecord", {"Record Reader": "json", "Partition Key Field": "id"}

    def services(self):
        return super().services() | {"json": ("JsonTreeReader", {})}

    def flowfile(self, text):
        return hr.FlowFile(json.dumps({"id": text}))

import datetime
import json
import uuid

import pytest
from connectors import delivery
from connectors.systems import System, require, require_module
from connectors.trials import JSON, STORES, assert_has, once, outputs, problems, tls

import headrace as hr

pymongo, bson = require_module("pymongo"), require_module("bson")
ID = "5f0000000000000000000001"
NOON = datetime.datetime(2024, 1, 31, 12)


class MongoDB(System):
    def prepare(self):
        (self.folder / "both.pem").write_text((STORES / "server.pem").read_text() + (STORES / "server.key").read_text())
        self.uri = f"mongodb://{self.address}/?socketTimeoutMS=2000&serverSelectionTimeoutMS=2000&connectTimeoutMS=2000"
        self.client = pymongo.MongoClient(self.address, journal=True)

    def command(self):
        options = "--bind_ip 127.0.0.1 --nounixsocket --dbpath . --wiredTigerCacheSizeGB 0.25 --tlsMode allowTLS"
        options += " --tlsCertificateKeyFile both.pem --tlsCAFile both.pem --tlsAllowConnectionsWithoutCertificates"
        options += " --setParameter diagnosticDataCollectionEnabled=false"
        return [require("mongod"), "--port", self.port, *options.split()]

    def is_ready(self):
        return super().is_ready() and self.client.admin.command("ping")


@pytest.fixture(scope="module")
def server():
    with MongoDB() as server, server.client:
        yield server


@pytest.fixture
def things(server):
    server.client.shop.things.delete_many({})
    return server.client.shop.things


@pytest.fixture
def at(server, things):
    service = hr.Service("MongoDBControllerService", {"mongo-uri": f"mongodb://{server.address}"})
    return {"Client Service": service, "Mongo Database Name": "shop", "Mongo Collection Name": "things"}


def stored(things):
    return list(things.find({}, {"_id": 0}))


def test_the_shells_notation_is_inserted_with_its_types(at, things):
    text = f"""\ufeff{{_id: ObjectId('{ID}'), at: ISODate("2024-01-31T12:00:00Z"),"""
    text += """ 'a': 'it\\'s "x: y"', n: NumberLong(5),}"""
    assert once("PutMongo", at, text)[0] == "success"
    assert things.find_one() == {"_id": bson.ObjectId(ID), "at": NOON, "a": 'it\'s "x: y"', "n": 5}
    assert things.count_documents({"n": {"$type": "long"}}) == 1


@pytest.mark.parametrize("content", ["[1]", '{"a": 1}\n{"a": 2}', b"\xff"])
def test_what_is_not_one_document_fails(at, things, content):
    assert (once("PutMongo", at, content)[0], stored(things)) == ("failure", [])


def test_a_processors_own_write_concern_counts_beside_a_service(at):
    assert once("PutMongo", at | {"Write Concern": "W2"}, "{}")[0] == "failure"


def test_updates(at, things):
    things.insert_many([{"k": 1}, {"k": 1}])
    update = at | {"Mode": "update", "Update Query Key": "k"}
    many = update | {"put-mongo-update-mode": "operators", "Update Method": "flowfile-attribute"}
    _, file = once("PutMongo", many, '{"k": 1, "$set": {"v": 2}}', {"mongodb.update.mode": "MANY"})
    assert_has(file, {"mongo.put.update.match.count": "2", "mongo.put.update.modify.count": "2"})
    _, file = once("PutMongo", update, '{"k": {"$ne": null}}')
    assert_has(file, {"mongo.put.update.match.count": "0"})
    _, file = once("PutMongo", update | {"Update Query Key": "_id", "Upsert": "true"}, json.dumps({"_id": ID, "k": 3}))
    assert_has(file, {"mongo.put.upsert.id": ID})
    assert stored(things) == [{"k": 1, "v": 2}, {"k": 1, "v": 2}, {"k": 3}]


def test_records_are_inserted_upserted_and_read(at, things):
    put = at | {"Record Reader": JSON["Record Reader"], "insert_count": "1"}
    once("PutMongoRecord", put, '[{"k": {"a": 1}, "v": [1]}, {"k": {"a": 2}, "v": [2]}]')
    put["Update Key Fields"] = "k.a"
    once("PutMongoRecord", put, '{"k": {"a": 2}, "v": [3]}')
    assert once("PutMongoRecord", put, '{"v": [4]}')[0] == "failure"
    get = at | {"Record Writer": JSON["Record Writer"], "Projection": '{"_id": 0}'}
    [file] = outputs("GetMongoRecord", get, "{}")["success"]
    assert file.json() == stored(things) == [{"k": {"a": 1}, "v": [1]}, {"k": {"a": 2}, "v": [3]}]
    [file] = outputs("GetMongoRecord", get, '{"v": 9}')["success"]
    assert (file.json(), file.attributes["record.count"]) == ([], "0")


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ({}, f'{{"_id": {{"$oid": "{ID}"}}, "at": {{"$date": "2024-01-31T12:00:00Z"}}, "v": ["é", 2]}}'),
        (
            {"json-type": "Standard", "Date Format": "yyyy-MM", "Results Per FlowFile": "2"},
            f'[{{\n  "_id" : "{ID}",\n  "at" : "2024-01",\n  "v" : [ "é", 2 ]\n}}]',
        ),
        ({"Query": '{"v": 0}', "Send Empty Result": "true"}, ""),
    ],
)
def test_a_query_gives_json(at, things, more, expected):
    things.insert_many([{"_id": bson.ObjectId(ID), "at": NOON, "v": ["é", 2]}, {"v": "other"}])
    found = outputs("GetMongo", at | more, "{v: /^É/i}")
    assert ([it.text for it in found["success"]], len(found["original"])) == ([expected], 1)
    assert_has(found["success"][0], {"mongo.collection.name": "things", "mime.type": "application/json"})


def test_bulk_aggregate_and_delete(at, things):
    operations = [{"insertOne": {"document": {"k": k}}} for k in (1, 1, 2)]
    operations.append({"updateMany": {"filter": {"k": 3}, "update": {"$set": {"v": 1}}, "upsert": True}})
    assert once("PutMongoBulkOperations", at, json.dumps(operations))[0] == "success"
    assert once("PutMongoBulkOperations", at, '[{"drop": {}}]')[0] == "failure"
    stages = '[{"$group": {"_id": "$k", "n": {"$sum": 1}}}, {"$sort": {"_id": 1}}]'
    found = outputs("RunMongoAggregation", at | {"Query": stages, "Results Per FlowFile": "2"})
    assert [it.text for it in found["results"]] == ['[{"_id":1,"n":2},{"_id":2,"n":1}]', '{"_id":3,"n":1}']
    assert [once("DeleteMongo", at | {"Delete Mode": "many"}, '{"k": 1}')[0] for _ in "12"] == ["success", "failure"]
    assert stored(things) == [{"k": 2}, {"k": 3, "v": 1}]


def test_gridfs(at):
    del at["Mongo Collection Name"]
    at["File Name"], content = "${filename}", bytes(range(256)) * 20
    name = {"filename": 'a "b"', "my.colour": "red"}
    put = at | {"Chunk Size": "1 KB", "File Properties Prefix": "my", "Enforce Uniqueness": "name"}
    assert [once("PutGridFS", put, content, name)[0] for _ in "12"] == ["success", "duplicate"]
    [file] = outputs("FetchGridFS", at, "", name)["success"]
    assert (file.content, file.attributes["gridfs.file.metadata"]) == (content, '{"colour": "red"}')
    assert [once("DeleteGridFS", at, "", name)[0] for _ in "12"] == ["success", "failure"]


def test_lookup(at, things):
    things.insert_one({"k": 1, "name": "one", "other": 0})
    schema = {"type": "record", "name": "r", "fields": [{"name": "name", "type": "string"}]}
    strategy = {"schema-access-strategy": "schema-text-property", "schema-text": json.dumps(schema)}
    lookup = {"Lookup Service": hr.Service("MongoDBLookupService", at | strategy), "Result RecordPath": "/found"}
    _, file = once("LookupRecord", JSON | lookup | {"k": "/k"}, '[{"k": 1}, {"k": 2}]')
    assert [it.get("found") for it in file.json()] == [{"name": "one"}, None]


def test_a_password_and_tls(server, at, things):
    server.client.admin.command("createUser", "ada", pwd="p@ss", roles=["root"])
    for password, way in (("wrong", "failure"), ("p@ss", "success")):
        login = {"Mongo URI": f"mongodb://localhost:{server.port}", "Database User": "ada", "Password": password}
        service = hr.Service("MongoDBControllerService", login | {"SSL Context Service": tls()})
        assert once("PutMongo", at | {"Client Service": service}, "{}")[0] == way


def test_a_login_that_is_not_implemented_is_refused(server):
    properties = {"Mongo Database Name": "a", "Mongo Collection Name": "b"}
    [(kind, _)] = problems("PutMongo", properties | {"Mongo URI": f"{server.uri}&authMechanism=GSSAPI"})
    assert kind == "unsupported"


class Delivery:
    @pytest.fixture(autouse=True)
    def _system(self, server, things):
        self.system, self.things = server, things

    def properties(self):
        return {"Mongo URI": self.system.uri, "Mongo Database Name": "shop", "Mongo Collection Name": "things"}


class TestPutMongo(Delivery, delivery.Sink):
    type = "PutMongo"

    def flowfile(self, text):
        return hr.FlowFile(json.dumps({"text": text}))

    def received(self):
        return self.things.distinct("text")


class TestGetMongo(Delivery, delivery.Source):
    type, terminated = "GetMongo", ("failure", "original")

    def properties(self):
        return super().properties() | {"Results Per FlowFile": "100"}

    def publish(self, texts):
        self.things.insert_many({"text": text} for text in texts)

    def texts_in(self, file):
        return [it["text"] for it in file.json()]


class TestPutMongoRecord(TestPutMongo):
    type = "PutMongoRecord"

    def services(self):
        return {"reader": ("JsonTreeReader", {})}

    def properties(self):
        return super().properties() | {"Record Reader": "reader"}


class TestPutGridFS(Delivery, delivery.Sink):
    type, retried = "PutGridFS", ("failure", "duplicate")

    def services(self):
        return {"client": ("MongoDBControllerService", {"Mongo URI": self.system.uri})}

    def properties(self):
        self.bucket = uuid.uuid4().hex
        where = {"Mongo Database Name": "shop", "Bucket Name": self.bucket}
        return where | {"Client Service": "client", "File Name": "${filename}"}

    def received(self):
        return self.system.client.shop[self.bucket].files.distinct("filename")


class TestGetMongoRecord(TestGetMongo):
    type = "GetMongoRecord"

    def services(self):
        return {"writer": ("JsonRecordSetWriter", {})}

    def properties(self):
        return Delivery.properties(self) | {"Record Writer": "writer"}

    def texts_in(self, file):
        return super().texts_in(file) if file.content else []

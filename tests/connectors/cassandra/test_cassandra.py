import datetime
import json
import uuid

import pytest
from connectors import delivery
from connectors.kafka_broker import java
from connectors.relay import Relay
from connectors.systems import System, free_port, require_module
from connectors.trials import JSON, STORES, assert_has, once, outputs, tls

import headrace as hr

cluster, auth, fastavro = map(require_module, ("cassandra.cluster", "cassandra.auth", "fastavro"))
ID = uuid.UUID(int=7)
OPENED = "java.io java.lang java.lang.reflect java.nio java.util java.util.concurrent java.util.concurrent.atomic"
OPENED += " jdk.internal.misc jdk.internal.ref sun.nio.ch"
TABLES = (
    "things (k int PRIMARY KEY, name text, id uuid, at timestamp, ok boolean, part float,"
    " tags set<text>, n map<text, int>)",
    "counts (k int PRIMARY KEY, n counter)",
    "cache (k blob PRIMARY KEY, v blob)",
    "messages (test uuid, text text, PRIMARY KEY (test, text))",
)


class Cassandra(System):
    patience = 300

    def prepare(self):
        storage = free_port()
        seeds = {"class_name": "org.apache.cassandra.locator.SimpleSeedProvider"}
        (self.folder / "both.pem").write_text((STORES / "server.key").read_text() + (STORES / "server.pem").read_text())
        factory = {"class_name": "org.apache.cassandra.security.PEMBasedSslContextFactory"}
        keys = {"ssl_context_factory": factory, "keystore": "both.pem", "truststore": str(STORES / "authority.pem")}
        settings = {
            "partitioner": "org.apache.cassandra.dht.Murmur3Partitioner",
            "endpoint_snitch": "SimpleSnitch",
            "authenticator": "PasswordAuthenticator",
            "commitlog_sync": "periodic",
            "commitlog_sync_period": "10s",
            # It gives up a write after two seconds, which a busy machine can take.
            **{f"{kind}request_timeout": "60s" for kind in ("", "read_", "range_", "write_", "counter_write_")},
            "listen_address": "127.0.0.1",
            "rpc_address": "127.0.0.1",
            "storage_port": storage,
            "native_transport_port": self.port,
            "seed_provider": [seeds | {"parameters": [{"seeds": f"127.0.0.1:{storage}"}]}],
            "client_encryption_options": keys | {"enabled": True, "optional": True},
        }
        (self.folder / "cassandra.yaml").write_text(json.dumps(settings))
        (self.folder / "logback.xml").write_text(
            '<configuration><appender name="out" class="ch.qos.logback.core.ConsoleAppender"><encoder>'
            "<pattern>%m%n</pattern></encoder></appender>"
            '<root level="WARN"><appender-ref ref="out"/></root></configuration>'
        )

    def command(self):
        program = java("cassandra")
        settings = {
            "cassandra.config": (self.folder / "cassandra.yaml").as_uri(),
            "cassandra.storagedir": self.folder,
            "cassandra-foreground": "yes",
            "cassandra.skip_wait_for_gossip_to_settle": 0,
            "cassandra.superuser_setup_delay_ms": 0,
            "cassandra.auth_bcrypt_gensalt_log2_rounds": 4,
            "cassandra.test.flush_local_schema_changes": "false",
            "cassandra.unsafesystem": "true",
            "logback.configurationFile": "logback.xml",
        }
        return [
            *program,
            f"-javaagent:{program[-1].removesuffix('*')}jamm-0.4.0.jar",
            *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED.split()),
            *(f"-D{name}={value}" for name, value in settings.items()),
            "org.apache.cassandra.service.CassandraDaemon",
        ]

    def is_ready(self):
        super().is_ready()
        login = auth.PlainTextAuthProvider("cassandra", "cassandra")
        self.session = cluster.Cluster(["127.0.0.1"], self.port, auth_provider=login, protocol_version=4).connect()
        return True

    def cql(self, text, *values):
        return [tuple(row) for row in self.session.execute(text, values, timeout=self.patience)]


def login(address):
    return {"Cassandra Contact Points": address, "Keyspace": "shop", "Username": "cassandra", "Password": "cassandra"}


@pytest.fixture(scope="module")
def server():
    with Cassandra() as server, server.session.cluster:
        server.cql("CREATE KEYSPACE shop WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 1}")
        server.session.set_keyspace("shop")
        for table in TABLES:
            server.cql(f"CREATE TABLE {table}")
        yield server


@pytest.fixture
def at(server):
    provider = hr.Service("CassandraSessionProvider", login(server.address) | {"SSL Context Service": tls()})
    return {"cassandra-connection-provider": provider}


def test_attributes_are_bound_and_rows_come_as_json(server, at):
    arguments = {
        "k": ("int", "1"),
        "name": ("text", "'); --"),
        "id": ("uuid", str(ID)),
        "at": ("timestamp", "2024-01-31 13:00:00+0100"),
        "ok": ("boolean", "true"),
        "part": ("float", "0.1"),
        "tags": ("set<text>", "{'a, b', 'it''s'}"),
        "n": ("map<text,int>", "{'x': 1}"),
    }
    attributes = {
        f"cql.args.{number}.{part}": text
        for number, pair in enumerate(arguments.values(), 1)
        for part, text in zip(("type", "value"), pair, strict=True)
    }
    insert, select = f"INSERT INTO things ({', '.join(arguments)}) VALUES (?,?,?,?,?,?,?,?)", ", ".join(arguments)
    assert once("PutCassandraQL", login(server.address), insert, attributes)[0] == "success"
    assert server.cql("SELECT id, at FROM things WHERE k = 1") == [(ID, datetime.datetime(2024, 1, 31, 12))]
    query = {"CQL select query": f"SELECT {select} FROM things WHERE k = 1", "Output Format": "JSON"}
    row = {"k": 1, "name": "'); --", "id": str(ID), "at": "2024-01-31 12:00:00+0000", "ok": "true", "part": 0.1}
    row |= {"tags": ["a, b", "it's"], "n": {"x": 1}}
    assert once("QueryCassandra", at | query)[1].json() == {"results": [row]}
    assert once("PutCassandraQL", at, insert, attributes | {"cql.args.1.value": "one"})[0] == "failure"
    assert once("PutCassandraQL", at, "nonsense")[0] == "failure"


def test_records_are_written_and_rows_come_as_avro(server, at):
    put = at | {"put-cassandra-record-reader": JSON["Record Reader"], "put-cassandra-record-table": "shop.Things"}
    rows = [{"k": k, "id": str(ID), "tags": ["a"]} for k in (2, 3, 4)]
    assert once("PutCassandraRecord", put | {"put-cassandra-record-batch-size": "2"}, json.dumps(rows))[0] == "success"
    query = {"CQL select query": "SELECT k, id, tags FROM things WHERE k IN (2, 3, 4)", "Fetch size": "1"}
    files = outputs("QueryCassandra", at | query | {"Max Rows Per Flow File": "2"})["success"]
    assert [list(fastavro.reader(file.open())) for file in files] == [rows[:2], rows[2:]]
    assert_has(files[1], {"executecql.row.count": "1", "fragment.index": "1", "fragment.count": "2"})
    count = {"table": "counts", "statement-type": "UPDATE", "update-keys": "k", "update-method": "INCREMENT"}
    put |= {f"put-cassandra-record-{k}": v for k, v in (count | {"batch-statement-type": "COUNTER"}).items()}
    once("PutCassandraRecord", put, '[{"k": 1, "n": 2}, {"k": 1, "n": 3}]')
    assert server.cql("SELECT k, n FROM counts") == [(1, 5)]


def test_a_map_cache(server, at):
    parts = {"session-provider": at["cassandra-connection-provider"], "table-name": "cache", "ttl": "1 hour"}
    parts |= {"key-field-name": "k", "value-field-name": "v"}
    cache = hr.Service("CassandraDistributedMapCache", {f"cassandra-dmc-{k}": v for k, v in parts.items()})
    properties = {"Distributed Cache Service": cache, "Cache Entry Identifier": "key"}
    assert [once("PutDistributedMapCache", properties, text)[0] for text in ("old", "new")] == ["success"] * 2
    assert server.cql("SELECT k, v FROM cache") == [(b"key", b"new")]


class Delivery:
    @pytest.fixture(autouse=True)
    def _system(self, server):
        with Relay(server.port) as self.system:
            self.server, self.id = server, uuid.uuid4()
            yield

    def services(self):
        return {"provider": ("CassandraSessionProvider", login(self.system.address) | {"read-timeout-ms": "2000"})}

    def properties(self):
        return {"cassandra-connection-provider": "provider"}

    def insert(self, text):
        return f"INSERT INTO messages (test, text) VALUES ({self.id}, '{text}')"

    def select(self):
        return f"SELECT text FROM messages WHERE test = {self.id}"


class TestPutCassandraQL(Delivery, delivery.Sink):
    type, retried = "PutCassandraQL", ("failure", "retry")

    def flowfile(self, text):
        return hr.FlowFile(self.insert(text))

    def received(self):
        return [text for [text] in self.server.cql(self.select())]


class TestQueryCassandra(Delivery, delivery.Source):
    type, terminated = "QueryCassandra", ("failure", "retry")

    def properties(self):
        return super().properties() | {"CQL select query": self.select(), "Output Format": "JSON"}

    def publish(self, texts):
        for text in texts:
            self.server.cql(self.insert(text))

    def texts_in(self, file):
        return [row["text"] for row in file.json()["results"]]


class TestPutCassandraRecord(TestPutCassandraQL):
    type, retried = "PutCassandraRecord", ("failure",)

    def services(self):
        return super().services() | {"reader": ("JsonTreeReader", {})}

    def properties(self):
        return super().properties() | {
            "put-cassandra-record-reader": "reader",
            "put-cassandra-record-table": "messages",
        }

    def flowfile(self, text):
        return hr.FlowFile(json.dumps({"test": str(self.id), "text": text}))

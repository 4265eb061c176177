import json

import pytest
from connectors import delivery
from connectors.systems import System, free_port, require, require_module
from connectors.trials import JSON, STORES, once, problems, tls
from serving import eventually

import headrace as hr

redis = require_module("redis")


class Redis(System):
    def __init__(self, *options):
        super().__init__()
        self.options, self.client = options, redis.Redis("127.0.0.1", self.port, password="secret", protocol=2)

    def command(self):
        (self.folder / "redis.conf").touch()
        return [
            require("redis-server"),
            "redis.conf",
            "--bind",
            "127.0.0.1",
            "--port",
            self.port,
            "--requirepass",
            "secret",
            *self.options,
        ]

    def is_ready(self):
        return super().is_ready() and self.client.ping()

    def settings(self, more=()):
        return {"Connection String": self.address, "Password": "secret", "Pool - Max Total": "8"} | dict(more)

    def pool(self, more=()):
        return hr.Service("RedisConnectionPoolService", self.settings(more))


@pytest.fixture(scope="module")
def running():
    port = free_port()
    with Redis(
        "--appendonly",
        "yes",
        "--tls-port",
        port,
        "--tls-auth-clients",
        "no",
        "--tls-cert-file",
        STORES / "server.pem",
        "--tls-key-file",
        STORES / "server.key",
    ) as server:
        server.tls_port = port
        yield server


@pytest.fixture
def server(running):
    running.client.flushall()
    return running


def cache(pool, type="RedisDistributedMapCacheClientService", ttl="0 secs"):
    return {"Distributed Cache Service": hr.Service(type, {"redis-connection-pool": pool, "redis-cache-ttl": ttl})}


def hashing(pool, more=()):
    return {
        "Record Reader": JSON["Record Reader"],
        "Redis Connection Pool": pool,
        "Hash Value Record Path": "/id",
    } | dict(more)


@pytest.mark.parametrize(
    "type", ["RedisDistributedMapCacheClientService", "SimpleRedisDistributedMapCacheClientService"]
)
def test_the_cache_is_plain_keys_and_values(server, type):
    given = cache(server.pool(), type, "1 hour") | {"Cache Entry Identifier": "${key}"}
    assert once("PutDistributedMapCache", given, b"\0\xff", {"key": "é *"})[0] == "success"
    assert server.client.get("é *") == b"\0\xff" and 3000 < server.client.ttl("é *") <= 3600
    server.client.set("theirs", "value")
    assert once("FetchDistributedMapCache", given, "x", {"key": "theirs"})[1].content == b"value"
    assert once("FetchDistributedMapCache", given, "x", {"key": "absent"})[0] == "not-found"


def test_detects_duplicates(server):
    given = cache(server.pool()) | {"Cache Entry Identifier": "key"}
    assert [once("DetectDuplicate", given)[0] for _ in range(2)] == ["non-duplicate", "duplicate"]
    assert server.client.ttl("key") == -1


def test_a_signal_passes_from_notify_to_wait(server):
    given = cache(server.pool()) | {"Release Signal Identifier": "signal"}
    once("Notify", given)
    assert json.loads(server.client.get("signal"))["counts"] == {"default": 1}
    assert (once("Wait", given)[0], server.client.keys()) == ("success", [])


def test_writes_hashes_and_counts_them_up_to_a_fault(server):
    way, file = once(
        "PutRedisHashRecord", hashing(server.pool()), '[{"id": 1, "a": true, "b": null, "c": 1.5}, {"a": false}]'
    )
    assert (way, file.attributes["redis.success.record.count"]) == ("failure", "1")
    assert server.client.hgetall("1") == {b"id": b"1", b"a": b"true", b"c": b"1.5"}


def test_writes_inner_records_by_tls_in_another_database(server):
    pool = server.pool(
        {"Connection String": f"127.0.0.1:{server.tls_port}", "SSL Context Service": tls(), "Database Index": 2}
    )
    assert (
        once(
            "PutRedisHashRecord",
            hashing(pool, {"Data Record Path": "/in", "charset": "ISO-8859-1"}),
            '{"id": "k", "in": {"a": "é"}}',
        )[0]
        == "success"
    )
    with redis.Redis("127.0.0.1", server.port, 2, "secret") as client:
        assert client.hgetall("k") == {b"a": b"\xe9"}


def test_finds_the_master_through_a_sentinel(server):
    with Redis("--sentinel") as sentinel:
        sentinel.client.execute_command("SENTINEL", "MONITOR", "main", "127.0.0.1", server.port, 1)
        sentinel.client.execute_command("SENTINEL", "SET", "main", "auth-pass", "secret")
        pool = sentinel.pool({"Redis Mode": "Sentinel", "Sentinel Master": "main", "Sentinel Password": "secret"})
        once("PutRedisHashRecord", hashing(pool), '{"id": "k"}')
    assert server.client.keys() == [b"k"]


def test_writes_to_a_cluster():
    with Redis("--cluster-enabled", "yes", "--cluster-port", free_port(), "--cluster-announce-ip", "127.0.0.1") as node:
        node.client.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        eventually(lambda: "cluster_state:ok" in str(node.client.execute_command("CLUSTER", "INFO")), "no cluster")
        pool = node.pool({"Redis Mode": "Cluster"})
        once("PutRedisHashRecord", hashing(pool), '[{"id": "a"}, {"id": "b"}]')
        once(
            "PutDistributedMapCache",
            cache(pool, "SimpleRedisDistributedMapCacheClientService") | {"Cache Entry Identifier": "c"},
        )
        assert sorted(node.client.keys()) == [b"a", b"b", b"c"]


def test_names_a_bad_address():
    pool = hr.Service("RedisConnectionPoolService", {"Connection String": "redis://127.0.0.1:1"})
    assert any("not an address" in message for _, message in problems("PutRedisHashRecord", hashing(pool)))


class TestPutRedisHashRecord(delivery.Sink):
    type = "PutRedisHashRecord"

    @pytest.fixture(autouse=True)
    def setup(self, server):
        self.system = server

    def services(self):
        pool = "RedisConnectionPoolService", self.system.settings({"Communication Timeout": "1 sec"})
        return {
            "pool": pool,
            "reader": ("JsonTreeReader", {}),
            "cache": ("RedisDistributedMapCacheClientService", {"Redis Connection Pool": "pool"}),
        }

    def properties(self):
        return hashing("pool", {"Record Reader": "reader"})

    def flowfile(self, text):
        return hr.FlowFile(json.dumps({"id": text}), {"filename": text})

    def received(self):
        return [key.decode() for key in self.system.client.keys("*")]


class TestCache(TestPutRedisHashRecord):
    type = "PutDistributedMapCache"

    def properties(self):
        return {"Distributed Cache Service": "cache", "Cache Entry Identifier": "${filename}"}

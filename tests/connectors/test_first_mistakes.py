"""A server that is not at the given port is named in one line, with no traceback."""

import pytest
from connectors.systems import free_port, require_module
from connectors.trials import JSON, once

import headrace as hr

PORT = free_port()
ADDRESS = f"127.0.0.1:{PORT}"
SMTP = {"SMTP Hostname": "127.0.0.1", "SMTP Port": PORT, "From": "a@example.org", "To": "b@example.org"}


def caching(type, properties):
    cache = hr.Service(type, properties)
    return "PutDistributedMapCache", {"Distributed Cache Service": cache, "Cache Entry Identifier": "key"}


def redis_cache():
    pool = hr.Service("RedisConnectionPoolService", {"Connection String": ADDRESS})
    return caching("RedisDistributedMapCacheClientService", {"Redis Connection Pool": pool})


def cassandra_cache():
    provider = hr.Service("CassandraSessionProvider", {"Cassandra Contact Points": ADDRESS})
    parts = {"session-provider": provider, "table-name": "t", "key-field-name": "k", "value-field-name": "v"}
    return caching("CassandraDistributedMapCache", {f"cassandra-dmc-{key}": it for key, it in parts.items()})


def mongo_lookup():
    client = hr.Service("MongoDBControllerService", {"Mongo URI": f"mongodb://{ADDRESS}/?serverSelectionTimeoutMS=50"})
    place = {"Client Service": client, "Mongo Database Name": "shop", "Mongo Collection Name": "things"}
    return "LookupRecord", JSON | {"Lookup Service": hr.Service("MongoDBLookupService", place), "k": "/k"}


def mail():
    return "PutEmail", SMTP


def mail_sink():
    sink = hr.Service("EmailRecordSink", SMTP | {"Record Writer": JSON["Record Writer"]})
    return "PutRecord", {"Record Reader": JSON["Record Reader"], "Record Destination Service": sink}


def zookeeper():
    cloud = {"Solr Type": "Cloud", "Solr Location": ADDRESS, "Collection": "things"}
    return "PutSolrContentStream", cloud | {"ZooKeeper Connection Timeout": "100 ms"}


@pytest.mark.parametrize(
    ("client", "user"),
    [
        ("redis", redis_cache),
        ("cassandra", cassandra_cache),
        ("pymongo", mongo_lookup),
        ("smtplib", mail),
        ("smtplib", mail_sink),
        ("kazoo", zookeeper),
    ],
)
def test_a_wrong_port_is_named(client, user, caplog):
    require_module(client)
    way, _ = once(*user(), '{"k": 1}')
    assert way in ("failure", "retry", "connection_failure")
    assert str(PORT) in caplog.text and "Traceback" not in caplog.text

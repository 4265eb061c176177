"""The databases that are reached through a worker, other than MariaDB."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from connectors.databases import ClickHouse, Database, DuckDB
from connectors.systems import free_port, require_module

import headrace as hr
from headrace._shipped.database._others import Oracle, SqlServer

TYPED = {"Record Writer": hr.Service("JsonRecordSetWriter"), "Use Avro Logical Types": True}


def put(database, records, **more):
    properties = {"Record Reader": hr.Service("JsonTreeReader"), "Table Name": "t", "Statement Type": "INSERT"}
    return database.trigger("PutDatabaseRecord", properties | more, json.dumps(records))


def test_duckdb(tmp_path):
    duckdb = DuckDB(tmp_path / "shop.duckdb")
    duckdb.sql("CREATE TABLE t (id INTEGER PRIMARY KEY, price DECIMAL(6, 2), day DATE, ok BOOLEAN)")
    records = [{"id": 1, "price": price, "day": "2020-02-29", "ok": True} for price in (1, 2.5)]
    assert put(duckdb, records, **{"Statement Type": "UPSERT", "Database Type": "PostgreSQL"})["success"]
    [result] = duckdb.trigger("ExecuteSQLRecord", TYPED, "SELECT * FROM t")["success"]
    assert result.text == '[{"id":1,"price":2.50,"day":1582934400000,"ok":true}]'


def test_duckdbs_own_types(tmp_path):
    duckdb = DuckDB(tmp_path / "shop.duckdb")
    query = "SELECT 4000000000::UINTEGER n, '0101'::BIT bits, '2020-02-29 00:00:00.5'::TIMESTAMP_NS \"at\""
    [result] = duckdb.trigger("ExecuteSQLRecord", TYPED, query)["success"]
    assert result.json() == [{"n": 4000000000, "bits": "0101", "at": 1582934400500}]


def test_clickhouse():
    records = [{"id": -n, "name": name, "at": 1582934400000} for n, name in enumerate(["a'\\\t\n?", "\\N", None])]
    with ClickHouse() as server:
        server.sql("CREATE TABLE t (id Int64, name Nullable(String), at DateTime) ENGINE = Memory")
        assert put(server, records)["success"]
        assert server.sql("SELECT name, at FROM t LIMIT 1") == [("a'\\\t\n?", "2020-02-29 09:00:00")]
        runner = server.trigger("ExecuteSQLRecord", TYPED, "SELECT * FROM t", "SELECT * FROM absent")
        assert [file.json() for file in runner["success"]] == [records]
        assert "absent" in runner["failure"][0].attributes["executesql.error.message"]
        [listed] = server.trigger("ListDatabaseTables", {"Include Count": True})["success"]
        assert (listed.attributes["db.table.fullname"], listed.attributes["db.table.count"]) == ("shop.t", "3")

        server.sql("CREATE TABLE zoned (at DateTime('America/Lima')) ENGINE = Memory")
        assert put(server, [{"at": 1582934400000}, {"at": 1582934401999}], **{"Table Name": "zoned"})["success"]
        assert server.sql("SELECT toUnixTimestamp(at) FROM zoned") == [(1582934400,), (1582934401,)]
        other = server.pool() | {"Database User": "other", "Password": "€"}
        pool = {"Database Connection Pooling Service": hr.Service("DBCPConnectionPool", other)}
        assert server.trigger("ExecuteSQL", pool, "SELECT 1 AS n")["success"]


class Coordinator(BaseHTTPRequestHandler):
    """Trino's client API: a statement is posted, and its rows are at `nextUri`."""

    def do_POST(self):
        statement = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.asked.append((self.headers["X-Trino-User"], self.headers["X-Trino-Schema"], statement))
        self.answer(nextUri=f"http://127.0.0.1:{self.server.server_port}/next")

    def do_GET(self):
        kinds = {"id": "bigint", "day": "date"}
        columns = [{"name": n, "type": t, "typeSignature": {"rawType": t, "arguments": []}} for n, t in kinds.items()]
        self.answer(columns=columns, data=[[1, "2020-02-29"]])

    def answer(self, **fields):
        body = json.dumps({"id": "q", "infoUri": "", "stats": {}, **fields}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class At(Database):
    def __init__(self, url):
        self.url, self.driver = url, "any"


def test_trino():
    require_module("trino")
    with ThreadingHTTPServer(("127.0.0.1", 0), Coordinator) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        trino = At(f"jdbc:trino://127.0.0.1:{server.server_port}/hive/shop?password=")
        query = "SELECT * FROM t WHERE id = ?", {"sql.args.1.type": "4", "sql.args.1.value": "1"}
        runner = trino.trigger("ExecuteSQLRecord", TYPED, query)
        server.shutdown()
    assert [file.json() for file in runner["success"]] == [[{"id": 1, "day": 1582934400000}]]
    assert server.asked == [("flow", "shop", "EXECUTE IMMEDIATE 'SELECT * FROM t WHERE id = ?' USING 1")]


@pytest.mark.parametrize(
    ("driver", "url", "cause"),
    [
        ("oracledb", "jdbc:oracle:thin:@127.0.0.1:{}/shop", "DPY-6005"),
        ("oracledb", "jdbc:oracle:thin:me/secret@127.0.0.1:{}:shop", "DPY-6005"),
        (
            "mssql_python",
            "jdbc:sqlserver://127.0.0.1:{};database=shop;loginTimeout=1",
            "unable to establish connection",
        ),
    ],
)
def test_a_driver_takes_its_settings_and_reports_that_no_server_is_there(driver, url, cause):
    require_module(driver)
    [retried] = put(At(url.format(free_port())), [{"id": 1}])["retry"]
    assert cause in retried.attributes["putdatabaserecord.error"]


@pytest.mark.parametrize(("code", "is_transient"), [("DPY-4024", True), ("ORA-00060", True), ("ORA-00942", False)])
def test_oracles_time_out_leads_to_retry_although_the_connection_lives(monkeypatch, code, is_transient):
    oracledb, errors = require_module("oracledb"), require_module("oracledb.errors")
    monkeypatch.setattr(Oracle, "connect", lambda *_: SimpleNamespace(cursor=object, is_healthy=lambda: True))
    error = oracledb.DatabaseError(errors._Error(f"{code}: refused"))
    assert Oracle([], "", {}, 1).explain(error)["transient"] == is_transient


def test_sql_servers_int_is_no_long(monkeypatch):
    cursor = SimpleNamespace(description=[("n", int, None, digits, digits, 0, True) for digits in (3, 5, 10, 19)])
    monkeypatch.setattr(SqlServer, "connect", lambda *_: SimpleNamespace(cursor=lambda: cursor))
    assert [column[1] for column in SqlServer([], "", {}, 1).describe()] == ["INTEGER"] * 3 + ["BIGINT"]

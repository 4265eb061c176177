"""URLs, signing in, time-outs, delivery, and connections for Python processors."""

import io
import json
from decimal import Decimal
from pathlib import Path

import pytest
from connectors import delivery
from connectors.databases import PASSWORD, PostgreSQL
from connectors.systems import free_port, require_module
from serving import eventually

import headrace as hr
from headrace.testing import Runner
from nifiapi.flowfiletransform import FlowFileTransform, FlowFileTransformResult
from nifiapi.properties import PropertyDescriptor

POOL, URL = "Database Connection Pooling Service", "Database Connection URL"
STORES = Path(__file__).parents[2] / "stores"


def ask(pool, *queries, type="DBCPConnectionPool", attributes=None, **more):
    """For each query: its one value, or the error."""
    properties = {POOL: hr.Service(type, pool), "Record Writer": hr.Service("JsonRecordSetWriter"), **more}
    answers = []
    with Runner("ExecuteSQLRecord", properties) as runner:
        for query in queries:
            runner.enqueue(query, {"query": query, **(attributes or {})})
            runner.run()
            if runner["failure"]:
                answers.append(runner["failure"].pop().attributes["executesql.error.message"])
            else:
                answers.extend(runner["success"].pop().json()[0].values())
    return answers


@pytest.mark.parametrize(
    ("pool", "kind", "cause"),
    [
        ({URL: "jdbc:db2://localhost/x"}, "unsupported", "no driver for jdbc:db2"),
        ({URL: "jdbc:postgresql://localhost/x?targetServerType=primary"}, "unsupported", "targetServerType"),
        ({URL: "jdbc:mysql://localhost/x", "useCompression": "true"}, "unsupported", "useCompression"),
        ({URL: "jdbc:sqlserver://localhost;authentication=ActiveDirectoryMSI"}, "unsupported", "ActiveDirectoryMSI"),
        ({URL: "jdbc:sqlite:x", "Password Source": "PASSWORD_PROVIDER"}, "unsupported", "password"),
        ({URL: "postgres://me:hunter2@localhost/x"}, "invalid", "no JDBC URL"),
        ({URL: "jdbc:postgresql://localhost/x?socketTimeout=soon"}, "invalid", "soon"),
    ],
)
def test_what_cannot_be_honoured_is_a_problem(pool, kind, cause):
    [problem] = Runner("ExecuteSQL", {POOL: hr.Service("DBCPConnectionPool", pool)}).validate()
    assert (problem.kind, cause in problem.message, "hunter2" in problem.message) == (kind, True, False)


def test_a_missing_password_hides_no_missing_driver_and_no_jar_is_missed():
    pool = {URL: "jdbc:impala://localhost", "Password": "#{secret}", "Database Driver Locations": "#{jar}"}
    problems = Runner("ExecuteSQL", {POOL: hr.Service("DBCPConnectionPool", pool)}).validate()
    assert [problem.property for problem in problems] == [URL, "Password"]
    assert problems[0].kind == "unsupported"


def test_options_reach_postgresql_and_a_connection_is_used_again(postgres):
    url = f"jdbc:postgresql://127.0.0.1:{free_port()},{postgres.address}/shop?ApplicationName=a%20b&user=flow"
    pool = {"hikaricp-connection-url": url, "SENSITIVE.password": PASSWORD, "currentSchema": "pg_catalog"}
    queries = ["SHOW application_name", "SELECT current_schema()", *["SELECT pg_backend_pid()"] * 2]
    name, schema, first, second = ask(pool, *queries, type="HikariCPConnectionPool")
    assert (name, schema, first) == ("a b", "pg_catalog", second)


def test_options_reach_mysql(mariadb):
    options = "createDatabaseIfNotExist=true&sessionVariables=wait_timeout=77&serverTimezone=Asia/Tokyo"
    pool = mariadb.pool() | {URL: f"jdbc:mariadb://{mariadb.address}/fresh?{options}"}
    queries = ["SELECT DATABASE()", "SELECT CONCAT(@@wait_timeout)", "SELECT TIMESTAMP '1970-01-01 09:00:01'"]
    assert ask(pool, *queries, **{"Use Avro Logical Types": True}) == ["fresh", "77", 1000]


def test_a_sensitive_option_is_not_saved(tmp_path):
    flow, pool = hr.Flow("secret"), {URL: "jdbc:postgresql://localhost/shop", "SENSITIVE.sslpassword": "hunter2"}
    flow.add("ExecuteSQL", {POOL: hr.Service("DBCPConnectionPool", pool)})
    flow.save(tmp_path / "flow.json")
    assert "hunter2" not in (tmp_path / "flow.json").read_text()


def test_a_wrong_password_is_named(postgres, mariadb):
    assert "password authentication failed" in ask(postgres.pool() | {"Password": "wrong one"}, "SELECT 1")[0]
    assert "Access denied" in ask(mariadb.pool() | {"Password": "wrong one"}, "SELECT 1")[0]


def test_tls_is_not_given_up_where_it_is_required(postgres, mariadb):
    assert "no TLS" in ask(postgres.pool("?sslmode=require"), "SELECT 1")[0]
    assert "SSL" in ask(mariadb.pool("?sslMode=REQUIRED"), "SELECT 1")[0]


class Secured(PostgreSQL):
    def prepare(self):
        super().prepare()
        for name in ("server.pem", "server.key", "authority.pem"):
            (self.folder / name).write_bytes((STORES / name).read_bytes())
            self.run("install", "-m", "600", name, "data")
        rules = [
            "hostssl all edge all cert",
            "host all old all md5",
            "host all plain all password",
            "host all all all md5",
        ]
        (self.folder / "data/pg_hba.conf").write_text("\n".join(rules))

    def settings(self):
        files = {"ssl_cert_file": "server.pem", "ssl_key_file": "server.key", "ssl_ca_file": "authority.pem"}
        return super().settings() | files | {"ssl": "on", "password_encryption": "md5"}


def test_each_way_of_signing_in_to_postgresql():
    with Secured() as server:
        for user in ("edge", "old", "plain"):
            server.sql(f"CREATE USER \"{user}\" PASSWORD '{PASSWORD}'")

        def secure(options, user="flow"):
            query = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
            return ask(server.pool(options) | {"Database User": user}, query)[0]

        trust = f"&sslrootcert={STORES}/authority.pem"
        assert [secure(""), secure("?sslmode=disable", "old"), secure("?sslmode=require", "plain")] == [
            True,
            False,
            True,
        ]
        assert secure(f"?sslmode=verify-full{trust}") is True
        assert (
            secure(f"?sslmode=verify-ca{trust}&sslcert={STORES}/client.pem&sslkey={STORES}/client.key", "edge") is True
        )
        assert "postgresql.pk8" in secure(f"?sslmode=require&sslcert={STORES}/client.pem", "edge")
        for mode in ("verify-ca", "verify-full"):
            assert "certificate" in secure(f"?sslmode={mode}&sslrootcert={STORES}/stranger.pem")


def test_a_slow_statement_times_out_and_the_pool_goes_on(database):
    slow = {"PostgreSQL": "SELECT pg_sleep(600)", "MariaDB": "SELECT SLEEP(5)"}.get(type(database).__name__)
    slow = slow or "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
    # The quick one may have to wait for a busy machine.
    limit = "${query:equals('SELECT 7'):ifElse('1 min', '1 sec')}"
    late, answer = ask(database.pool(), slow, "SELECT 7", **{"Max Wait Time": limit})
    assert ("within 1s" in late or "time" in late, answer) == (True, 7)
    if isinstance(database, PostgreSQL):
        asleep = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
        eventually(lambda: not database.sql(asleep), "the statement was not cancelled")


@pytest.mark.parametrize(("ended", "taken"), [("success", "retry"), ("retry", "failure")])
def test_a_lost_server_leads_to_retry_unless_that_is_a_dead_end(ended, taken):
    pool = hr.Service("DBCPConnectionPool", {URL: f"jdbc:postgresql://127.0.0.1:{free_port()}/shop"})
    properties = {
        POOL: pool,
        "Record Reader": hr.Service("JsonTreeReader"),
        "Table Name": "t",
        "Statement Type": "INSERT",
    }
    flow = hr.Flow("load")
    put = flow.input("in") >> flow.add("PutDatabaseRecord", properties, terminate=[ended], penalty="0 sec")
    for name in {"success", "retry", "failure"} - {ended}:
        put[name] >> flow.output(name)
    assert len(flow.run(["{}"])[taken]) == 1


def test_an_attribute_chooses_the_pool(postgres, sqlite):
    pools = {"big": postgres.service(), "small": sqlite.service()}

    def version(name):
        return ask(pools, "SELECT version()", type="DBCPConnectionPoolLookup", attributes={"database.name": name})[0]

    assert version("big").startswith("PostgreSQL")
    assert "no such function" in version("small")
    assert "no pool has that name" in version("other")


class Ask(FlowFileTransform):
    class Java:
        implements = ["org.apache.nifi.python.processor.FlowFileTransform"]

    def getPropertyDescriptors(self):
        return [PropertyDescriptor("Pool", "", controller_service_definition="org.apache.nifi.dbcp.DBCPService")]

    def transform(self, context, file):
        table, pool = file.getAttribute("table"), context.getProperty("Pool").asControllerService()
        connection = pool.getConnection()
        connection.setAutoCommit(False)
        insert = connection.prepareStatement(f"INSERT INTO {table} VALUES (?, ?, ?)")
        for id, end in enumerate([connection.commit, connection.rollback]):
            insert.setInt(1, id)
            insert.setString(2, "a'b")
            insert.setBigDecimal(3, Decimal("1.50"))
            assert insert.executeUpdate() == 1
            end()
        results = connection.prepareStatement(f"SELECT * FROM {table}").executeQuery()
        columns, rows = results.getMetaData(), []
        while results.next():
            rows.append(
                {columns.getColumnLabel(n): repr(results.getObject(n)) for n in range(1, columns.getColumnCount() + 1)}
            )
            rows.append(results.getString("NAME"))
        if not file.getAttribute("leaks"):
            connection.close()
        return FlowFileTransformResult("success", contents=json.dumps(rows))


def test_a_python_processor_borrows_connections(postgres, table):
    postgres.sql(f"CREATE TABLE {table} (id int, name text, price numeric)")
    with Runner(
        Ask, {"Pool": hr.Service("DBCPConnectionPool", postgres.pool() | {"Max Total Connections": 1})}
    ) as runner:
        for leaks in ("", "yes", ""):
            runner.enqueue("", {"table": table, "leaks": leaks})
        runner.run()
        assert runner["success"][0].json() == [{"id": "0", "name": '"a\'b"', "price": "Decimal('1.50')"}, "a'b"]
        assert (len(runner["success"]), len(runner["failure"])) == (2, 1)


class Delivered:
    @pytest.fixture(autouse=True)
    def prepare(self, request, table):
        self.system, self.table = request.getfixturevalue(self.server), table
        self.system.sql(f"CREATE TABLE {table} (id SERIAL, body TEXT)")

    server = "postgres"

    def services(self):
        limits = "?socketTimeout=2" if self.server == "postgres" else "?socketTimeout=2000&connectTimeout=2000"
        json_services = {"reader": ("JsonTreeReader", {}), "writer": ("JsonRecordSetWriter", {})}
        return {"pool": ("DBCPConnectionPool", self.system.pool(limits))} | json_services

    def received(self):
        return [body for (body,) in self.system.sql(f"SELECT body FROM {self.table}")]


class TestPutDatabaseRecord(Delivered, delivery.Sink):
    type, retried, terminated = "PutDatabaseRecord", ("retry",), ("success", "failure")

    def properties(self):
        return {POOL: "pool", "Record Reader": "reader", "Table Name": self.table, "Statement Type": "INSERT"}

    def flowfile(self, text):
        return json.dumps({"body": text})


class TestPutDatabaseRecordThroughAWorker(TestPutDatabaseRecord):
    server = "mariadb"


class TestPutSQL(Delivered, delivery.Sink):
    type, retried, terminated = "PutSQL", ("retry",), ("success", "failure")

    def properties(self):
        return {"JDBC Connection Pool": "pool", "SQL Statement": f"INSERT INTO {self.table} (body) VALUES (?)"}

    def flowfile(self, text):
        return hr.FlowFile("", {"sql.args.1.type": "12", "sql.args.1.value": text})


class TestQueryDatabaseTableRecord(Delivered, delivery.Source):
    type = "QueryDatabaseTableRecord"

    def properties(self):
        limits = {"Max Rows Per FlowFile": "1", "Maximum Number of Fragments": str(self.most_at_once)}
        return {
            POOL: "pool",
            "Record Writer": "writer",
            "Table Name": self.table,
            "Maximum-value Columns": "id",
        } | limits

    def publish(self, texts):
        self.system.sql(f"INSERT INTO {self.table} (body) SELECT unnest(%s::text[])", texts)

    def texts_in(self, file):
        return [row["body"] for row in file.json()]


class TestQueryDatabaseTable(TestQueryDatabaseTableRecord):
    type = "QueryDatabaseTable"

    def properties(self):
        return {key: value for key, value in super().properties().items() if key != "Record Writer"}

    def texts_in(self, file):
        return [row["body"] for row in require_module("fastavro").reader(io.BytesIO(file.content))]


class TestExecuteSQL(TestQueryDatabaseTable):
    type, terminated = "ExecuteSQL", ("failure",)

    def properties(self):
        return {POOL: "pool", "SQL Query": f"SELECT body FROM {self.table}"}


class TestExecuteSQLRecord(Delivered, delivery.Fetcher):
    type = "ExecuteSQLRecord"
    publish, texts_in = TestQueryDatabaseTableRecord.publish, TestQueryDatabaseTableRecord.texts_in
    flowfile = TestPutSQL.flowfile

    def properties(self):
        return {POOL: "pool", "Record Writer": "writer", "SQL Query": f"SELECT body FROM {self.table} WHERE body = ?"}


class TestGenerateTableFetch(TestQueryDatabaseTableRecord):
    type, terminated = "GenerateTableFetch", ("failure",)

    def properties(self):
        table = {"Table Name": self.table, "Columns to Return": "body", "Maximum-value Columns": "id"}
        return {POOL: "pool", "Database Type": "PostgreSQL", "Partition Size": "10"} | table

    def texts_in(self, file):
        return [body for (body,) in self.system.sql(file.text)]


class TestListDatabaseTables(Delivered, delivery.Source):
    type, most_at_once = "ListDatabaseTables", 40

    @pytest.fixture(autouse=True)
    def schema(self, postgres):
        postgres.sql("CREATE SCHEMA listed")
        yield
        postgres.sql("DROP SCHEMA listed CASCADE")

    def properties(self):
        return {POOL: "pool", "Schema Pattern": "listed"}

    def publish(self, texts):
        self.system.sql(";".join(f'CREATE TABLE listed."{text}" (id INT)' for text in texts))

    def texts_in(self, file):
        return [file.attributes["db.table.name"]]


class TestDatabaseRecordSink(delivery.RecordSink, Delivered):
    received = Delivered.received

    def services(self):
        return Delivered.services(self) | super().services()

    def sink(self):
        return "DatabaseRecordSink", {POOL: "pool", "Table Name": self.table}

"""Databases. Each server has the user `flow`, who owns the database `shop`."""

import contextlib
import json
import signal
import sqlite3
import urllib.parse
import urllib.request
from pathlib import Path

from connectors.systems import System, require, require_module

import headrace as hr
from headrace.testing import Runner

USER, PASSWORD, DATABASE = "flow", "open sesame", "shop"


class Database:
    url = driver = None
    dialect = "PostgreSQL"

    def pool(self, options=""):
        """The properties of a DBCPConnectionPool. `options` are appended to the URL."""
        return {
            "Database Connection URL": self.url + options,
            "Database Driver Class Name": self.driver,
            "Database User": USER,
            "Password": PASSWORD,
        }

    def service(self, options=""):
        return hr.Service("DBCPConnectionPool", self.pool(options))

    def runner(self, type, properties, options=""):
        key = (
            "JDBC Connection Pool" if type in ("PutSQL", "ConvertJSONToSQL") else "Database Connection Pooling Service"
        )
        return Runner(type, {key: self.service(options), **properties})

    def trigger(self, type, properties, *inputs, options=""):
        """The runner, after it has worked through the inputs. Each is content, or content and attributes."""
        with self.runner(type, properties, options) as runner:
            for each in inputs:
                runner.enqueue(*each if isinstance(each, tuple) else [each])
            runner.run()
        return runner

    def connect(self):
        raise NotImplementedError

    def sql(self, statement, *parameters):
        """Runs and commits one statement with the real client, and gives its rows."""
        with contextlib.closing(self.connect()) as connection:
            cursor = connection.cursor()
            cursor.execute(statement, parameters) if parameters else cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else []


class SQLite(Database):
    driver = "org.sqlite.JDBC"

    def __init__(self, path):
        self.path, self.url = path, f"jdbc:sqlite:{path}"

    def connect(self):
        return sqlite3.connect(self.path, isolation_level=None)


class DuckDB(Database):
    driver = "org.duckdb.DuckDBDriver"

    def __init__(self, path):
        self.path, self.url, self.client = path, f"jdbc:duckdb:{path}", require_module("duckdb")

    def connect(self):
        return self.client.connect(self.path)


class Server(Database, System):
    scheme = None

    @property
    def url(self):
        return f"jdbc:{self.scheme}://{self.address}/{DATABASE}"

    def is_ready(self):
        return self.sql("SELECT 1") == [(1,)]


class PostgreSQL(Server):
    scheme, driver, user = "postgresql", "org.postgresql.Driver", "postgres"
    stop_signal = signal.SIGINT

    @staticmethod
    def program(name):
        return require(name, *sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True))

    def prepare(self):
        self.client = require_module("psycopg")
        (self.folder / "password").write_text(PASSWORD)
        options = [f"--username={USER}", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale"]
        self.run(self.program("initdb"), "--no-sync", *options, "data")
        create = self.folder / "create.sql"
        create.write_text(f"CREATE DATABASE {DATABASE}\n")
        self.run("sh", "-c", f"{self.program('postgres')} --single -F -D data postgres < {create}")

    def settings(self):
        """A commit survives the death of the server's processes, which is all that tests do to it."""
        return {"listen_addresses": "127.0.0.1", "port": self.port, "unix_socket_directories": "", "fsync": "off"}

    def command(self):
        settings = (f"--{name}={value}" for name, value in self.settings().items())
        return [self.program("postgres"), "-D", "data", *settings]

    def connect(self):
        place = {"host": "127.0.0.1", "port": self.port, "dbname": DATABASE, "connect_timeout": 30}
        return self.client.connect(**place, user=USER, password=PASSWORD, autocommit=True)


class MariaDB(Server):
    dialect = "MySQL"
    scheme, driver, user = "mysql", "com.mysql.cj.jdbc.Driver", "mysql"

    def prepare(self):
        self.client = require_module("pymysql")
        self.run(require("mariadb-install-db"), *self._storage(), "--skip-test-db", "--skip-name-resolve")
        (self.folder / "start.sql").write_text(
            f"CREATE DATABASE IF NOT EXISTS {DATABASE} CHARACTER SET utf8mb4;\n"
            f"GRANT ALL ON *.* TO {USER}@'127.0.0.1' IDENTIFIED BY '{PASSWORD}';\n"
        )

    def _storage(self):
        small = ["--innodb-log-file-size=4M", "--innodb-buffer-pool-size=16M", "--innodb-flush-method=nosync"]
        return ["--no-defaults", f"--datadir={self.folder}/data", *small]

    def command(self):
        place = ["--bind-address=127.0.0.1", f"--port={self.port}", f"--socket={self.folder}/socket"]
        return [
            require("mariadbd"),
            *self._storage(),
            *place,
            "--skip-name-resolve",
            f"--init-file={self.folder}/start.sql",
        ]

    def connect(self):
        place = {"host": "127.0.0.1", "port": self.port, "database": DATABASE, "connect_timeout": 30}
        return self.client.connect(**place, user=USER, password=PASSWORD, autocommit=True)


class ClickHouse(Server):
    scheme, driver, dialect = "clickhouse", "com.clickhouse.jdbc.ClickHouseDriver", "Generic"

    def prepare(self):
        rights = "<networks><ip>127.0.0.1</ip></networks><profile>default</profile><quota>default</quota>"
        passwords = {USER: PASSWORD, "other": "€"}
        users = "".join(f"<{name}><password>{it}</password>{rights}</{name}>" for name, it in passwords.items())
        (self.folder / "config.xml").write_text(
            f"""<yandex>
                <logger><level>warning</level></logger>
                <listen_host>127.0.0.1</listen_host><http_port>{self.port}</http_port><path>{self.folder}/</path>
                <timezone>Asia/Tokyo</timezone><default_database>{DATABASE}</default_database>
                <mark_cache_size>1000000</mark_cache_size><users_config>config.xml</users_config>
                <profiles><default/></profiles><quotas><default/></quotas>
                <users>{users}</users>
            </yandex>"""
        )
        (self.folder / "metadata" / DATABASE).mkdir(parents=True)

    def command(self):
        return [require("clickhouse-server"), "--config-file=config.xml"]

    def sql(self, statement):
        settings = urllib.parse.urlencode({"user": USER, "password": PASSWORD, "default_format": "JSONCompact"})
        with urllib.request.urlopen(f"http://{self.address}/?{settings}", statement.encode(), timeout=30) as response:
            return [tuple(row) for row in json.loads(response.read() or '{"data": []}')["data"]]

"""PostgreSQL and MariaDB. Each has the user `flow`, who owns the database `shop`."""

import contextlib
import signal
from pathlib import Path

from connectors.systems import System, require, require_module

USER, PASSWORD, DATABASE = "flow", "open sesame", "shop"


class Database(System):
    scheme = driver = None

    @property
    def url(self):
        return f"jdbc:{self.scheme}://{self.address}/{DATABASE}"

    def pool(self, options=""):
        """The properties of a DBCPConnectionPool. `options` are appended to the URL."""
        return {
            "Database Connection URL": self.url + options,
            "Database Driver Class Name": self.driver,
            "Database User": USER,
            "Password": PASSWORD,
        }

    def connect(self):
        raise NotImplementedError

    def sql(self, statement, *parameters):
        """Runs and commits one statement with the real client, and gives its rows."""
        with contextlib.closing(self.connect()) as connection, connection.cursor() as cursor:
            cursor.execute(statement, parameters or None)
            return list(cursor.fetchall()) if cursor.description else []

    def is_ready(self):
        return self.sql("SELECT 1") == [(1,)]


class PostgreSQL(Database):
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


class MariaDB(Database):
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

"""Compares PutDatabaseRecord with psql's `\\copy`, and ExecuteSQLRecord with `\\copy` the other way.

It starts a PostgreSQL of its own, as the tests do: scripts/install-servers postgresql && python benches/database.py
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import headrace as hr

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from connectors.databases import DATABASE, PASSWORD, USER, PostgreSQL

COLUMNS = "id bigint, customer text, city text, amount double precision, quantity integer, paid boolean"
FIELDS = {
    "id": "long",
    "customer": "string",
    "city": "string",
    "amount": "double",
    "quantity": "int",
    "paid": "boolean",
}
POOL = "Database Connection Pooling Service"
CITIES = ["Oslo", "Lima", "Pune", "Accra", "Quito"]


def write_orders(path: Path, rows: int) -> None:
    with path.open("w") as file:
        file.write(",".join(FIELDS) + "\n")
        for n in range(rows):
            paid = "true" if n % 3 else "false"
            file.write(f"{n},customer-{n * 7919 % 100_000},{CITIES[n % 5]},{n * 37 % 100_000 / 100},{n % 9},{paid}\n")


def loading(server: PostgreSQL, reader: hr.Service) -> hr.Flow:
    flow = hr.Flow("load")
    properties = {POOL: server.service(), "Record Reader": reader, "Statement Type": "INSERT", "Table Name": "orders"}
    put = flow.add("PutDatabaseRecord", properties, terminate=["success"])
    flow.input("in") >> put
    put["failure", "retry"] >> flow.output("failed", failure=True)
    return flow


def dumping(server: PostgreSQL) -> hr.Flow:
    flow = hr.Flow("dump")
    query = flow.add("ExecuteSQLRecord", {POOL: server.service(), "Record Writer": hr.Service("CSVRecordSetWriter")})
    flow.input("in") >> query >> flow.output("out")
    query["failure"] >> flow.output("failed", failure=True)
    return flow


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--passes", type=int, default=5)
    options = parser.parse_args()
    with PostgreSQL() as server:
        orders = server.folder / "orders.csv"
        write_orders(orders, options.rows)
        server.sql(f"CREATE TABLE orders ({COLUMNS})")

        def psql(command: str) -> None:
            place = ["-h", "127.0.0.1", "-p", str(server.port), "-U", USER, DATABASE]
            environment = os.environ | {"PGPASSWORD": PASSWORD}
            subprocess.run([server.program("psql"), "-Xq", "-c", command, *place], env=environment, check=True)

        def compare(contestants: dict[str, Callable[[], object]], *, loads: bool) -> None:
            """The first is the peer. They take turns, and each load must leave the same rows."""
            seconds: dict[str, list[float]] = {name: [] for name in contestants}
            digests = set()
            for _ in range(options.passes):
                for name, work in contestants.items():
                    if loads:
                        server.sql("TRUNCATE orders")
                        server.sql("CHECKPOINT")
                    began = time.perf_counter()
                    work()
                    seconds[name].append(time.perf_counter() - began)
                    digests.update(server.sql("SELECT count(*), sum(hashtext(orders::text)) FROM orders"))
            assert [count for count, _ in digests] == [options.rows], digests
            rates = {name: options.rows / statistics.median(each) for name, each in seconds.items()}
            for name, rate in rates.items():
                print(f"{name:40}{rate:12,.0f} rows/s{rate / next(iter(rates.values())):8.2f}")

        fields = ", ".join(f'{{"name": "{name}", "type": "{kind}"}}' for name, kind in FIELDS.items())
        schema = f'{{"type": "record", "name": "order", "fields": [{fields}]}}'
        given = {
            "Schema Access Strategy": "schema-text-property",
            "Schema Text": schema,
            "Treat First Line as Header": "true",
        }
        with_schema, inferring = (loading(server, hr.Service("CSVReader", each)) for each in (given, {}))
        loaders: dict[str, Callable[[], object]] = {
            "psql \\copy from": lambda: psql(f"\\copy orders from '{orders}' csv header"),
            "PutDatabaseRecord": lambda: with_schema.run([orders]),
            "PutDatabaseRecord, inferring the schema": lambda: inferring.run([orders]),
        }
        compare(loaders, loads=True)
        dump = dumping(server)
        dumpers: dict[str, Callable[[], object]] = {
            "psql \\copy to": lambda: psql(f"\\copy orders to '{server.folder}/dump.csv' csv header"),
            "ExecuteSQLRecord": lambda: dump.run(["SELECT * FROM orders"]),
        }
        compare(dumpers, loads=False)


if __name__ == "__main__":
    main()

"""Compares the engines that QueryRecord could run on, through their Python packages. docs/sql.md has the figures.

pip install duckdb datafusion && python benches/sql_engines.py
"""

import datetime
import decimal
import json
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import datafusion
import duckdb
import pyarrow
import pyarrow.csv
from peers.run_peer import input_path

CASES = Path(__file__).parents[1] / "tests/cases/sql"
FILTER = "SELECT * FROM FLOWFILE WHERE amount > 500 AND status = 'paid'"
GROUP = "SELECT city, COUNT(*), SUM(amount) FROM FLOWFILE GROUP BY city"

Rows = list[tuple[Any, ...]]
Ask = Callable[[str], Rows]


def on_sqlite(table: pyarrow.Table) -> tuple[Ask, Callable[[str], object]]:
    """Each engine gives two ways to run a query: for its rows, and for its timing, with no rows made in Python."""
    connection = sqlite3.connect(":memory:")
    connection.execute(f"CREATE TABLE FLOWFILE ({', '.join(table.column_names)})")
    connection.executemany(f"INSERT INTO FLOWFILE VALUES ({', '.join('?' * table.num_columns)})", rows_of(table))
    return (
        lambda query: connection.execute(query).fetchall(),
        lambda query: connection.executescript(f"BEGIN; CREATE TABLE result AS {query}; ROLLBACK"),
    )


def on_duckdb(table: pyarrow.Table) -> tuple[Ask, Callable[[str], object]]:
    connection = duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})
    connection.register("FLOWFILE", table)
    return (
        lambda query: rows_of(connection.sql(query).to_arrow_table()),
        lambda query: connection.sql(query).to_arrow_table(),
    )


def on_datafusion(table: pyarrow.Table) -> tuple[Ask, Callable[[str], object]]:
    context = datafusion.SessionContext(datafusion.SessionConfig().with_target_partitions(1))
    context.register_record_batches("flowfile", [table.to_batches()])
    return lambda query: rows_of(context.sql(query).to_arrow_table()), lambda query: context.sql(query).collect()


def rows_of(table: pyarrow.Table) -> Rows:
    return list(zip(*(column.to_pylist() for column in table.columns), strict=True))


def loosely(value: Any) -> str:
    """A value without its type: a number to nine digits, a boolean as a number, and a date as epoch milliseconds."""
    if isinstance(value, datetime.date):
        value = datetime.datetime.fromisoformat(value.isoformat()).replace(tzinfo=datetime.timezone.utc).timestamp()
        value *= 1000
    return f"{float(value) + 0:.9g}" if isinstance(value, int | float | decimal.Decimal) else repr(value)


def agrees(ask: Ask, case: dict[str, Any]) -> bool:
    """Whether the values are NiFi's. Columns' names do not count, nor does the rows' order with no ORDER BY."""
    try:
        answers = [ask(case["query"]), [tuple(row.values()) for row in json.loads(case["result"])]]
    except Exception:
        return False
    ours, theirs = ([[loosely(value) for value in row] for row in rows] for rows in answers)
    return ours == theirs if "ORDER BY" in case["query"] else sorted(ours) == sorted(theirs)


def milliseconds(run: Callable[[str], object], query: str, times: int) -> float:
    """The least processor time of some runs."""

    def once() -> float:
        start = time.process_time()
        run(query)
        return time.process_time() - start

    return round(min(once() for _ in range(times)) * 1000, 3)


def main() -> None:
    people = pyarrow.Table.from_pylist(
        json.loads(json.loads((CASES / "tables.json").read_bytes())["people"]["content"])
    )
    cases = [json.loads(line) for line in (CASES / "queries.jsonl").read_bytes().splitlines()]
    cases = [case for case in cases if case["table"] == "people" and "result" in case and "differs" not in case]
    sales = pyarrow.csv.read_csv(input_path("query"))
    for engine, version in [
        (on_sqlite, sqlite3.sqlite_version),
        (on_duckdb, duckdb.__version__),
        (on_datafusion, datafusion.__version__),
    ]:
        (ask, _), (_, large), (_, small) = engine(people), engine(sales), engine(sales[:10])
        figures = {
            "agrees": f"{sum(agrees(ask, case) for case in cases)} of {len(cases)}",
            "filter_ms": milliseconds(large, FILTER, 5),
            "group_ms": milliseconds(large, GROUP, 5),
            "ten_rows_ms": milliseconds(small, FILTER, 200),
        }
        print(engine.__name__.removeprefix("on_"), version, json.dumps(figures))


if __name__ == "__main__":
    main()

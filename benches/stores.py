"""Compares embedded stores on the durable engine's load: a queue of rows, with every commit synced.

It needs `pip install lmdb rocksdict`. Each store is driven from Python, so each time includes its binding's.
"""

import argparse
import itertools
import multiprocessing
import os
import random
import sqlite3
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import lmdb
import rocksdict
from on_engine import sync_seconds
from peers.run_peer import CACHE

ROW = 1200
BATCH = 1000
# How many commits a row stays for: with batches, a connection's default limit of 10,000.
DEPTH = 10

Rows = Iterable[tuple[int, bytes]]


class SQLite:
    """With the settings of src/engine/durable/store/directory.rs."""

    def __init__(self, folder: Path) -> None:
        self.database = sqlite3.connect(folder / "store.db")
        self.database.executescript("""
            PRAGMA page_size = 16384; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;
            PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 2048; PRAGMA journal_size_limit = 67108864;
            PRAGMA cache_size = -65536;
            CREATE TABLE IF NOT EXISTS queued (key INTEGER PRIMARY KEY, row BLOB NOT NULL);
        """)

    def commit(self, arrived: Rows, left: range) -> None:
        with self.database:
            self.database.executemany("DELETE FROM queued WHERE key = ?", zip(left))
            self.database.executemany("INSERT INTO queued VALUES (?, ?)", arrived)

    def head(self) -> list[bytes]:
        return [row for (row,) in self.database.execute("SELECT row FROM queued ORDER BY key LIMIT ?", [BATCH])]

    def tidy(self) -> None:
        self.database.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")


class LMDB:
    def __init__(self, folder: Path) -> None:
        self.environment = lmdb.open(str(folder), map_size=1 << 36)

    def commit(self, arrived: Rows, left: range) -> None:
        with self.environment.begin(write=True) as transaction:
            for key in left:
                transaction.delete(key.to_bytes(8, "big"))
            transaction.cursor().putmulti(((key.to_bytes(8, "big"), row) for key, row in arrived), append=True)

    def head(self) -> list[bytes]:
        with self.environment.begin() as transaction:
            return list(itertools.islice(transaction.cursor().iternext(keys=False), BATCH))

    def tidy(self) -> None:
        """It reuses free pages, and gives them back only by being copied."""


class RocksDB:
    def __init__(self, folder: Path) -> None:
        self.database = rocksdict.Rdict(str(folder), rocksdict.Options(raw_mode=True))
        self.synced = rocksdict.WriteOptions()
        self.synced.sync = True

    def commit(self, arrived: Rows, left: range) -> None:
        batch = rocksdict.WriteBatch(raw_mode=True)
        for key in left:
            batch.delete(key.to_bytes(8, "big"))
        for key, row in arrived:
            batch.put(key.to_bytes(8, "big"), row)
        self.database.write(batch, self.synced)

    def head(self) -> list[bytes]:
        return list(itertools.islice(self.database.values(), BATCH))

    def tidy(self) -> None:
        self.database.compact_range(None, None)


Store = SQLite | LMDB | RocksDB
# Half of a row is noise, so that it compresses about as well as attributes and JSON.
ROWS = [random.Random(number).randbytes(ROW // 2).ljust(ROW) for number in range(BATCH)]


def rows(start: int, count: int) -> Rows:
    return zip(range(start, start + count), itertools.cycle(ROWS))


def flowing(store: Store, batch: int, commits: int) -> tuple[float, float]:
    """Rows a second, and CPU microseconds a row, when each commit adds a batch and deletes an earlier one."""
    start, cpu = time.perf_counter(), time.process_time()
    for number in range(commits):
        gone = number - DEPTH
        store.commit(rows(number * batch, batch), range(max(gone * batch, 0), (gone + 1) * batch))
    return batch * commits / (time.perf_counter() - start), (time.process_time() - cpu) / (batch * commits) * 1e6


def fill_and_crash(kind: type[Store], folder: Path, count: int) -> None:
    store = kind(folder)
    for start in range(0, count, BATCH):
        store.commit(rows(start, BATCH), range(0))
    os._exit(0)


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_blocks for path in folder.iterdir()) * 512 / 1e6


def measure(kind: type[Store], work: Path, count: int) -> str:
    batched, single, backlog = folders = [work / name for name in ["batched", "single", "backlog"]]
    for folder in folders:
        folder.mkdir()
    rate, cpu = flowing(kind(batched), BATCH, count // BATCH)
    lone, _ = flowing(kind(single), 1, 2000)

    filling = multiprocessing.get_context("spawn").Process(target=fill_and_crash, args=(kind, backlog, count))
    filling.start()
    filling.join()
    start = time.perf_counter()
    store = kind(backlog)
    if store.head() != ROWS:
        raise SystemExit(f"{kind.__name__} lost rows")
    restart, full = time.perf_counter() - start, megabytes(backlog)
    for first in range(0, count, BATCH):
        store.commit([], range(first, first + BATCH))
    store.tidy()
    figures = f"{rate:,.0f} | {cpu:.1f} | {lone:,.0f} | {restart * 1000:,.0f} | {full:,.0f} | {megabytes(backlog):,.0f}"
    return f"| {kind.__name__} | {figures} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--thousands", type=int, default=500, help="how many thousand rows (default 500)")
    count = parser.parse_args().thousands * BATCH
    CACHE.mkdir(parents=True, exist_ok=True)
    print("| Store | Rows/s | CPU µs a row | Lone commits/s | Restart, ms | Full, MB | Drained, MB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for kind in [SQLite, LMDB, RocksDB]:
        with tempfile.TemporaryDirectory(prefix="run-", dir=CACHE) as work:
            print(measure(kind, Path(work), count), flush=True)
    with tempfile.TemporaryDirectory(prefix="run-", dir=CACHE) as work:
        print(f"\nOne fsync of 4 KB takes {sync_seconds(Path(work)) * 1000:.2f} ms on this disk.")


if __name__ == "__main__":
    main()

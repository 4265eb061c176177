"""The base of the List processors: which entries are new, the state that says so, and their FlowFiles."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from headrace._shipped.api import Output, Processor, Property, validators

STRATEGIES = ("timestamps", "entities", "none")

_ENTITY = "entity."
_TRACKING = "entities.tracked"
"""Marks that entities are being tracked, even while there is none."""
_ORIGIN = "listing.origin"
_LAG = {"millis": 100, "seconds": 1000, "minutes": 60_000}
"""For how many milliseconds a system of each precision may still give a new entry a time that has passed."""


@dataclass(frozen=True)
class Entry:
    """One thing that a listing found.

    Attributes:
        identifier: What tells it from the others in the state, such as its full path.
        timestamp: When it last changed, in milliseconds since 1970.
        found: Whatever `attributes` and `record` need.
    """

    identifier: str
    timestamp: int
    size: int
    found: Any


def strategy_property(choices: Sequence[str] = STRATEGIES) -> Property:
    """For a subclass to declare as `strategy`, if it also takes `time-window`."""
    return Property(
        "Listing Strategy",
        "How new entries are told from those already listed. `timestamps` remembers the latest time, and misses an "
        "entry that arrives with an older one. `entities` remembers the time and size of each recent entry. `none` "
        "lists everything every time."
        + " `time-window` lists what changed since the last listing, by this machine's clock."
        * ("time-window" in choices),
        default="timestamps",
        choices=choices,
        formerly=["listing-strategy"],
    )


class Listing(Processor):
    """A subclass writes `entries`, `attributes` and `record`, and gives `schema`."""

    is_source = True
    relationships: ClassVar[Mapping[str, str]] = {"success": "The listing."}
    ignores: ClassVar[Sequence[str]] = ["Distributed Cache Service"]
    keeps: ClassVar[str | None] = "The latest time listed and the entries that had it, or else each recent entry."

    schema: ClassVar[str]
    """The Avro schema of a `record`."""
    time_keys: ClassVar[Sequence[str]] = ("listing.timestamp", "processed.timestamp")
    """NiFi's state keys for the latest time that was seen, and the latest that was put out."""
    id_prefix: ClassVar[str] = "id."
    """How NiFi's state keys for the entries of that time start."""
    oldest_first: ClassVar[bool] = True
    """Otherwise entries keep the order in which they were found."""

    strategy = strategy_property()
    record_writer = Property(
        "Record Writer",
        "If set, a listing is one FlowFile, with a record for each entry.",
        service="RecordSetWriterFactory",
        formerly=["record-writer"],
    )
    window = Property(
        "Entity Tracking Time Window",
        "When tracking entities: older entries are neither remembered nor listed.",
        default="3 hours",
        expressions="environment",
        validator=validators.TIME_PERIOD_VALIDATOR,
        formerly=["et-time-window"],
    )
    initial = Property(
        "Entity Tracking Initial Listing Target",
        "When tracking entities: whether the first listing covers all, or the window alone.",
        default="all",
        choices=["window", "all"],
        formerly=["et-initial-listing-target"],
    )
    cache = Property(
        "Entity Tracking State Cache",
        "Has no effect: entities are tracked in the processor's own state, which commits with the FlowFiles.",
        formerly=["et-state-cache"],
    )
    node = Property("Entity Tracking Node Identifier", "Has no effect.", formerly=["et-node-identifier"])
    precision = Property(
        "Target System Timestamp Precision",
        "How exact the system's times are. It sets how far a time window stays behind the clock, and nothing else.",
        default="auto-detect",
        choices=["auto-detect", *_LAG],
        formerly=["target-system-timestamp-precision"],
    )

    def entries(self, since: int) -> Iterable[Entry]:
        """All that passes the filters, in any order. Entries from before `since` may be left out."""
        raise NotImplementedError

    def attributes(self, entry: Entry) -> Mapping[str, str]:
        """Called for new entries only, so it may ask the server for more."""
        raise NotImplementedError

    def record(self, entry: Entry) -> Mapping[str, Any]:
        raise NotImplementedError

    def origin(self) -> Sequence[str | None]:
        """What says where and what to list, without secrets. When it changes, the state is dropped."""
        return ()

    def records_per_file(self) -> int | None:
        return None

    def records_attributes(self) -> Mapping[str, str]:
        """For a FlowFile of records."""
        return {}

    def poll(self) -> Iterable[Output]:
        origin = json.dumps(self.origin())
        if self.state.pop(_ORIGIN, origin) != origin:
            self.state = {}
        choose = {"timestamps": self._later, "entities": self._changed, "time-window": self._in_window}
        if (strategy := self.text(self.strategy)) in choose:
            entries = choose[strategy]()
        else:
            entries, self.state = list(self.entries(0)), {}
        if self.state and self.origin():
            self.state[_ORIGIN] = origin
        if self.oldest_first:
            entries.sort(key=lambda entry: (entry.timestamp, entry.identifier))
        return list(self._outputs(entries))

    def _outputs(self, entries: Sequence[Entry]) -> Iterator[Output]:
        if not (writer := self.writer(self.record_writer)):
            yield from (Output(b"", self.attributes(entry)) for entry in entries)
            return
        step = self.records_per_file() or len(entries) or 1
        for start in range(0, len(entries), step):
            if written := writer.write_dicts(map(self.record, entries[start : start + step]), schema=self.schema):
                yield Output(written, {**written.attributes, **self.records_attributes()})

    def _later(self) -> list[Entry]:
        # NiFi may have seen a later time than it put out. It is the one put out that counts.
        done = int(self.state.get(self.time_keys[-1]) or 0)
        known = {value for key, value in self.state.items() if key.startswith(self.id_prefix)}
        entries = [
            entry
            for entry in self.entries(done)
            if entry.timestamp > done or (entry.timestamp == done and entry.identifier not in known)
        ]
        if entries:
            latest = max(entry.timestamp for entry in entries)
            newest = {entry.identifier for entry in entries if entry.timestamp == latest}
            identifiers = sorted(newest | known if latest == done else newest)
            self.state = dict.fromkeys(self.time_keys, str(latest))
            self.state |= {f"{self.id_prefix}{number}": each for number, each in enumerate(identifiers)}
        return entries

    def _changed(self) -> list[Entry]:
        horizon = _now() - int(1000 * (self.seconds(self.window) or 0))
        since = 0 if self.text(self.initial) == "all" and _TRACKING not in self.state else horizon
        known = {key: [*map(int, value.split())] for key, value in self.state.items() if key.startswith(_ENTITY)}
        entries = []
        for entry in self.entries(since):
            old = known.get(_ENTITY + entry.identifier)
            if entry.timestamp >= since and (not old or entry.timestamp > old[0] or entry.size != old[1]):
                known[_ENTITY + entry.identifier] = [entry.timestamp, entry.size]
                entries.append(entry)
        self.state = {key: f"{at} {size}" for key, (at, size) in known.items() if at >= horizon} | {_TRACKING: "true"}
        return entries

    def _in_window(self) -> list[Entry]:
        start, now = int(self.state.get(self.time_keys[0]) or 0), _now()
        found = list(self.entries(start))
        end = now - (_LAG.get(self.text(self.precision) or "") or _detected_lag(found))
        entries = [entry for entry in found if start <= entry.timestamp < end]
        if entries:
            self.state = dict.fromkeys(self.time_keys, str(end))
        return entries


def _detected_lag(entries: Sequence[Entry]) -> int:
    if any(entry.timestamp % 1000 for entry in entries):
        return _LAG["millis"]
    return _LAG["seconds" if any(entry.timestamp % 60_000 for entry in entries) else "minutes"]


def _now() -> int:
    return time.time_ns() // 1_000_000

"""Reads the shards of a Kinesis stream, parents before their children, from the positions in a processor's state."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Any

from headrace._shipped.aws._aggregates import unpack
from headrace._shipped.aws._base import refusal

END = "SHARD_END"
START = "start"
"""The state's key for the time from which a shard without a position is read. Without it, that is from the oldest."""

STREAM = "stream"
"""Its key for the stream that the positions are in. Shards have the same names in every stream."""
_PAUSE = 0.2
"""Kinesis lets a shard be read five times a second."""
_SHARDS_LAST = 10
"""For how many seconds the list of shards is trusted."""


@dataclass(frozen=True)
class Message:
    shard: str
    sequence: str
    subsequence: int
    key: str
    arrival: datetime
    data: bytes
    behind: int | None
    """By how many milliseconds the shard had more when this was read."""


class Shards:
    def __init__(self, client: Any, stream: str, checkpoint: Callable[[str], str | None]) -> None:
        self._client, self._stream, self._checkpoint = client, stream, checkpoint
        self._shards: list[Mapping[str, Any]] = []
        self._listed = self._read = 0.0
        self._iterators: dict[str, tuple[str, str]] = {}
        """Each with the position that it continues. After a rollback that is not the state's, and it is useless."""
        self.is_behind = False

    def read(self, state: dict[str, str], most: int) -> list[Message]:
        """Reads shard after shard until it has so many records, and advances the state. The rest go first next time."""
        time.sleep(max(self._read + _PAUSE - time.monotonic(), 0))
        self._read, self.is_behind = time.monotonic(), False
        messages: list[Message] = []
        for shard in list(self._readable(state)):
            messages += self._next(shard["ShardId"], state, most)
            if len(messages) >= most:
                after = self._shards.index(shard) + 1
                self._shards = self._shards[after:] + self._shards[:after]
                break
        return messages

    def _readable(self, state: dict[str, str]) -> Iterator[Mapping[str, Any]]:
        if not self._listed or time.monotonic() > self._listed + _SHARDS_LAST:
            order = {shard["ShardId"]: at for at, shard in enumerate(self._shards)}
            self._shards = sorted(self._list(), key=lambda shard: order.get(shard["ShardId"], -1))
            self._listed = time.monotonic()
        names = {shard["ShardId"] for shard in self._shards}
        for name in state.keys() - names - {START, STREAM}:
            del state[name]
        for name in names - state.keys():
            state[name] = self._checkpoint(name) or ""
        unfinished = {name for name in names if state[name] != END}
        for shard in self._shards:
            parents = {shard.get("ParentShardId"), shard.get("AdjacentParentShardId")}
            if shard["ShardId"] in unfinished and not parents & unfinished:
                yield shard

    def _list(self) -> Iterator[Mapping[str, Any]]:
        # A later page must not name the stream.
        page = self._client.list_shards(StreamName=self._stream)
        yield from page["Shards"]
        while token := page.get("NextToken"):
            page = self._client.list_shards(NextToken=token)
            yield from page["Shards"]

    def _next(self, shard: str, state: dict[str, str], most: int) -> list[Message]:
        position, iterator = self._iterators.pop(shard, (None, ""))
        try:
            iterator = iterator if position == state[shard] else self._seek(shard, state)
            reply = self._client.get_records(ShardIterator=iterator, Limit=most)
        except Exception as error:
            if (said := refusal(error)) and said.code in (
                "ExpiredIteratorException",
                "ProvisionedThroughputExceededException",
            ):
                self.is_behind = True
                return []
            raise
        if records := reply["Records"]:
            state[shard] = records[-1]["SequenceNumber"]
        if following := reply.get("NextShardIterator"):
            self._iterators[shard] = state[shard], following
        else:
            state[shard], self._listed = END, 0
        behind = reply.get("MillisBehindLatest")
        self.is_behind |= bool(records or behind or not following)
        return [
            Message(shard, record["SequenceNumber"], at, key, record["ApproximateArrivalTimestamp"], data, behind)
            for record in records
            for at, (key, data) in enumerate(unpack(record["PartitionKey"], record["Data"]))
        ]

    def _seek(self, shard: str, state: Mapping[str, str]) -> str:
        where: dict[str, object] = {"ShardIteratorType": "TRIM_HORIZON"}
        if state[shard]:
            where = {"ShardIteratorType": "AFTER_SEQUENCE_NUMBER", "StartingSequenceNumber": state[shard]}
        elif START in state:
            where = {
                "ShardIteratorType": "AT_TIMESTAMP",
                "Timestamp": datetime.fromtimestamp(int(state[START]) / 1000, timezone.utc),
            }
        return str(self._client.get_shard_iterator(StreamName=self._stream, ShardId=shard, **where)["ShardIterator"])

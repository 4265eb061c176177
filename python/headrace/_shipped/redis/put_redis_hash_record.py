from collections.abc import Iterable

from headrace._core import RecordError
from headrace._shipped.api import Failure, FlowFile, Output, Problem, Processor, Property
from headrace._shipped.kinds import Charset
from headrace._shipped.records import Record, RecordPath
from headrace._shipped.redis._user import RedisUser

_COUNT = "redis.success.record.count"
_BATCH = 500


class PutRedisHashRecord(RedisUser, Processor):
    """Writes the fields of each record, as text, into a Redis hash. Nulls are left out."""

    package = "org.apache.nifi.redis.processor"
    relationships = {"success": "All its records are written.", "failure": "Some may be."}
    writes = {_COUNT: "How many are known to be written."}

    record_reader = Property(
        "Record Reader", "Reads the records.", required=True, service="RecordReaderFactory", formerly=["record-reader"]
    )
    key_path = Property(
        "Hash Value Record Path", "Selects the hash's key.", required=True, formerly=["hash-value-record-path"]
    )
    data_path = Property(
        "Data Record Path", "Selects the records whose fields are written.", default="/", formerly=["data-record-path"]
    )
    charset = Charset(
        "Character Set", "Of keys, names and values in Redis.", expressions="attributes", formerly=["charset"]
    )

    def check(self) -> Iterable[Problem]:
        for key, value in (("Hash Value Record Path", self.key_path), ("Data Record Path", self.data_path)):
            try:
                RecordPath(self.text(value) or "")
            except RecordError as error:
                yield Problem("invalid", str(error), "correct the path", key)

    def start(self) -> None:
        self._key, self._data = (RecordPath(self.text(each) or "") for each in (self.key_path, self.data_path))

    def process(self, file: FlowFile) -> Output:
        reader, charset = self.reader(self.record_reader), self.text(self.charset, file) or "UTF-8"
        assert reader
        written = prepared = 0
        faults: tuple[type[Exception], ...] = Failure, RecordError, *self.faults()
        try:
            pipeline = self.redis.pipeline(transaction=False)
            try:
                for record in reader.read(file):
                    key = self._key_of(record).encode(charset, "replace")
                    for data in self._data_in(record):
                        texts = [(name, text) for name in data.to_dict() if (text := data.text(name)) is not None]
                        if fields := {
                            name.encode(charset, "replace"): text.encode(charset, "replace") for name, text in texts
                        }:
                            pipeline.hset(key, mapping=fields)
                        prepared += 1
                    if prepared - written >= _BATCH:
                        pipeline.execute()
                        written = prepared
            except (Failure, RecordError):
                pipeline.execute()
                written = prepared
                raise
            pipeline.execute()
        except faults as error:
            raise Failure(error, {_COUNT: str(written)}) from None
        return Output(None, {_COUNT: str(prepared)}, sent_to=f"redis://{self.pool.text(self.pool.addresses)}")

    def _key_of(self, record: Record) -> str:
        found = self._key.select(record)
        if len(found) != 1 or found[0] is None:
            raise Failure("Hash Value Record Path must select one value that is not null")
        return Record({"key": found[0]}).text("key") or ""

    def _data_in(self, record: Record) -> list[Record]:
        if self.text(self.data_path) == "/":
            return [record]
        found = self._data.select(record)
        if not found or not all(isinstance(each, dict) for each in found):
            raise Failure("Data Record Path must select records")
        return [Record(each) for each in found]

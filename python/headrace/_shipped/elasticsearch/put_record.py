import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from headrace._shipped.api import Failure, FlowFile, Output, Property
from headrace._shipped.documents import READER, WRITER
from headrace._shipped.elasticsearch._bulk import Action, Formats, as_plain, as_text, first, long_if_possible
from headrace._shipped.elasticsearch._cluster import as_object
from headrace._shipped.elasticsearch._put import Error, Put
from headrace._shipped.kinds import Count, Flag, PerFile, PerFlow, Switch
from headrace._shipped.plain import batches, compact
from headrace._shipped.records import Record

_Retain = partial(Flag, description="Leaves that field in the document.", default="false", expressions="attributes")
_OLD = "put-es-record-"


class PutElasticsearchRecord(Put):
    """Sends each record to Elasticsearch or OpenSearch as a document.

    With no Result Record Writer, or with NiFi 1's property `put-es-record-not_found-is-error`, it has the
    relationships of NiFi 1. Otherwise the two counts are on `successful` and `errors`, and not on `original`.
    A field that a path selects is cleared only if the path is plain, such as `/a/b`. A decimal is sent as a double.
    """

    writes = {
        "elasticsearch.put.error": "Why it failed.",
        "elasticsearch.put.error.count": "How many of the input's records were refused.",
        "elasticsearch.put.success.count": "How many were taken.",
        "elasticsearch.bulk.error": "The first refusal of a group, as JSON.",
    }

    source = Property("Record Reader", "Reads them.", required=True, service=READER, formerly=[f"{_OLD}reader"])
    batch_size = Count(
        "Batch Size",
        "The most in one request.",
        default="100",
        expressions="attributes",
        formerly=[f"{_OLD}batch-size"],
    )
    moment = PerFile("Timestamp Value", "For `@timestamp`, if no path gives it.", formerly=[f"{_OLD}at-timestamp"])
    id_path = PerFile("ID Record Path", "Selects the identifier.", formerly=[f"{_OLD}id-path"])
    keeps_id = _Retain("Retain Record Path ID Field", formerly=[f"{_OLD}retain-id-field", "Retain ID (Record Path)"])
    verb_path = PerFile("Index Operation Record Path", "Selects the operation.", formerly=[f"{_OLD}index-op-path"])
    index_path = PerFile("Index Record Path", "Selects the index.", formerly=[f"{_OLD}index-record-path"])
    type_path = PerFile("Type Record Path", "Selects the type.", formerly=[f"{_OLD}type-record-path"])
    moment_path = PerFile("Timestamp Record Path", "Selects `@timestamp`.", formerly=[f"{_OLD}at-timestamp-path"])
    keeps_moment = _Retain("Retain Record Timestamp", formerly=[f"{_OLD}retain-at-timestamp-field"])
    script_path = PerFile("Script Record Path", "Selects an update's script.", formerly=[f"{_OLD}script-path"])
    upsert_path = PerFile(
        "Scripted Upsert Record Path", "Selects `scripted_upsert`.", formerly=[f"{_OLD}scripted-upsert-path"]
    )
    templates_path = PerFile(
        "Dynamic Templates Record Path", "Selects `dynamic_templates`.", formerly=[f"{_OLD}dynamic-templates-path"]
    )
    date_format = PerFlow("Date Format", "If not `yyyy-MM-dd`.", formerly=[f"{_OLD}at-timestamp-date-format"])
    time_format = PerFlow("Time Format", "If not `HH:mm:ss`.", formerly=[f"{_OLD}at-timestamp-time-format"])
    timestamp_format = PerFlow(
        "Timestamp Format", "If not `yyyy-MM-dd HH:mm:ss`.", formerly=[f"{_OLD}at-timestamp-timestamp-format"]
    )
    results = Property("Result Record Writer", "Writes the results.", service=WRITER, formerly=[f"{_OLD}error-writer"])
    groups = Switch(
        "Group Results by Bulk Error Type",
        "Makes a FlowFile for each type of error.",
        default="false",
        formerly=[f"{_OLD}bulk-error-groups"],
    )
    old_allows_missing = Switch(f"{_OLD}not_found-is-error", "NiFi 1's Treat Not Found as Success.")

    def old_ways(self) -> Sequence[str]:
        is_old = self.old_allows_missing.value or not self.results.value
        return ("success", "successful_records", "errors", "failure", "retry") if is_old else ()

    def is_missing_fine(self) -> bool:
        return self.old_allows_missing.value != "false" and super().is_missing_fine()

    def process(self, file: FlowFile) -> list[Output]:
        reader, outputs, sent, refused = self.reader(self.source), list[Output](), 0, 0
        assert reader
        with self.failing():
            plan = _Plan(self, file)
            for records in batches(reader.read(file), self.number(self.batch_size, file)):
                drafts = [_Draft(record) for record in records]
                errors = self.send([plan.lines(draft) for draft in drafts], self.options(file))
                outputs += [*self._results(file, drafts, errors), *self.report([it for it in errors if it])]
                sent, refused = sent + len(errors), refused + sum(map(bool, errors))
        counts = {"elasticsearch.put.error.count": str(refused), "elasticsearch.put.success.count": str(sent - refused)}
        if refused and not self.results.value:
            self.logger.warn(f"Elasticsearch refused {refused} records, and there is no writer for them")
        if self.old_ways():
            return [*outputs, Output(None, counts, "success", sent_to=self.uri(file))]
        return [replace(it, attributes={**counts, **(it.attributes or {})}) for it in outputs]

    def _results(self, file: FlowFile, drafts: "list[_Draft]", errors: list[Error | None]) -> Iterator[Output]:
        if not (writer := self.writer(self.results)):
            return
        groups, examples = defaultdict[str, list[Record]](list), dict[str, dict[str, str]]()
        for draft, error in zip(drafts, errors, strict=True):
            group = "error" if error else ""
            if error and self.flag(self.groups):
                group = error.get("error", {}).get("type", "not_found")
                examples.setdefault(group, {"elasticsearch.bulk.error": compact(error)})
            groups[group].append(draft.original if error else draft.record)
        for group, records in groups.items():
            way = "errors" if group else "successful_records" if self.old_ways() else "successful"
            attributes = {"record.count": str(len(records)), **examples.get(group, {})}
            yield Output(writer.write(records, file.attributes), attributes, way, sent_to=self.uri(file))


class _Draft:
    """A record, which loses the fields that say what to do with it."""

    def __init__(self, record: Record) -> None:
        self.original = self.record = record

    def take(self, path: str | None, keeps: bool = False) -> Any:
        value = first(path, self.record)
        if path and value is not None and not keeps and re.fullmatch(r"(/('[^'/]+'|[\w@-]+))+", path):
            self.record = _cleared(self.record, [step.strip("'") for step in path.split("/")[1:]])
        return value

    def take_object(self, path: str | None) -> Any:
        value = self.take(path)
        return as_object(value) if isinstance(value, str) else as_plain(value)

    def take_string(self, path: str | None, keeps: bool = False) -> str | None:
        if (value := self.take(path, keeps)) is None or isinstance(value, str):
            return value
        raise Failure(f"the field at {path} is not a string")


def _cleared(record: Record, steps: list[str]) -> Record:
    inner = record.record(steps[0]) if steps[1:] else None
    return record if steps[1:] and not inner else record.with_fields({steps[0]: inner and _cleared(inner, steps[1:])})


class _Plan:
    """The properties, as they are for one FlowFile."""

    def __init__(self, put: PutElasticsearchRecord, file: FlowFile) -> None:
        def text(value: Any) -> str | None:
            return put.text(value, file)

        self._written, self._header = put.written, put.named(file, "BULK:")
        self._formats = Formats(text(put.date_format), text(put.time_format), text(put.timestamp_format))
        self._verb, self._index, self._type = text(put.verb), text(put.index), text(put.kind)
        self._paths = [text(it) for it in (put.verb_path, put.index_path, put.type_path, put.id_path)]
        self._script_paths = [text(it) for it in (put.script_path, put.upsert_path, put.templates_path)]
        self._moment, self._moment_path = text(put.moment), text(put.moment_path)
        self._keeps_id, self._keeps_moment = put.flag(put.keeps_id, file), put.flag(put.keeps_moment, file)

    def lines(self, draft: _Draft) -> str:
        (verb, index, kind, identifier), (script, upsert, templates) = self._paths, self._script_paths
        action = Action(
            draft.take_string(verb) or self._verb,
            draft.take_string(index) or self._index,
            draft.take_string(kind) or self._type,
            draft.take_string(identifier, self._keeps_id),
            draft.take_object(script),
            str(draft.take(upsert)).lower() == "true",
            {name: as_text(draft.take(path)) for name, path in self._header.items()}
            | {"dynamic_templates": draft.take_object(templates)},
        )
        moment = draft.take(self._moment_path, self._keeps_moment)
        moment = self._moment if moment is None else self._formats.apply(moment)
        document = {name: as_plain(self._formats.apply(value)) for name, value in draft.record.to_dict().items()}
        if moment is not None and document.get("@timestamp") is None:
            document["@timestamp"] = long_if_possible(moment)
        return action.lines(self._written(document))

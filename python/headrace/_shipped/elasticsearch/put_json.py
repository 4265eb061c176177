import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from headrace._core import PropertyValue
from headrace._shipped.api import Failure, FlowFile, Output, Property, validators
from headrace._shipped.elasticsearch._bulk import Action, as_text, without
from headrace._shipped.elasticsearch._cluster import Options, Refusal, as_json, as_object
from headrace._shipped.elasticsearch._put import Error, Put
from headrace._shipped.kinds import Charset, Count, Flag, PerFile, PerFlow, Switch
from headrace._shipped.plain import compact

_FORM = "Input Content Format"
_SINGLE, _MANY = {_FORM: ["Single JSON"]}, {_FORM: ["NDJSON", "JSON Array"]}
_SIZE = validators.DATA_SIZE_VALIDATOR
_SIZE_OR_BLANK = _SIZE._replace(parses=lambda value: not value.value or _SIZE.parses(value))
_Retain = partial(Switch, description="Leaves that field in the document.", default="true")


@dataclass
class _Job:
    file: FlowFile
    documents: list[str] = field(default_factory=list)
    errors: list[Error | None] = field(default_factory=list)
    requests: list[Output] = field(default_factory=list)
    failure: Failure | None = None


class PutElasticsearchJson(Put):
    """Sends JSON documents to Elasticsearch or OpenSearch, those of many FlowFiles in one request.

    With NiFi 1's property `put-es-json-error-documents` it has the relationships of NiFi 1. A line of NDJSON that is
    not JSON fails its whole FlowFile. `elasticsearch.bulk.error` is not set on `original`, and `error_responses` gets
    a FlowFile for each input.
    """

    writes = {"elasticsearch.put.error": "Why it failed.", "elasticsearch.bulk.error": "The refusal, as JSON."}

    form = Property(
        _FORM, "What the content is.", default="Single JSON", choices=("NDJSON", "JSON Array", "Single JSON")
    )
    script = PerFile("Script", "For an update or upsert, as JSON.", formerly=["put-es-json-script"])
    is_scripted_upsert = Flag(
        "Scripted Upsert",
        "The script also runs for a new document.",
        default="false",
        expressions="attributes",
        formerly=["put-es-json-scripted-upsert"],
    )
    templates = PerFile("Dynamic Templates", "As JSON.", formerly=["put-es-json-dynamic_templates"])
    most_files = Count(
        "Max FlowFiles Per Batch",
        "The most in one request.",
        default="100",
        expressions="environment",
        depends_on=_SINGLE,
        formerly=["Batch Size", "put-es-record-batch-size"],
    )
    most_bytes = PerFlow("Max Batch Size", "A request ends once it is this large, or 10 MB.", validator=_SIZE_OR_BLANK)
    nulls = Property(
        "Suppress Nulls",
        "Whether null and empty fields are left out.",
        default="never-suppress",
        choices=("never-suppress", "always-suppress"),
        depends_on=_MANY,
    )
    id_attribute = Property(
        "Identifier Attribute", "Has the identifier.", depends_on=_SINGLE, formerly=["put-es-json-id-attr"]
    )
    path_mode = Property(
        "Field Path Mode",
        "Whether `a/b` is a name or a path.",
        default="Literal Field Name",
        choices=("Literal Field Name", "Nested Field Path"),
    )
    id_field = PerFlow("Identifier Field", "Has the identifier.", depends_on=_MANY)
    keeps_id = _Retain("Retain Identifier Field")
    index_field = PerFlow("Index Field", "Names the index.")
    keeps_index = _Retain("Retain Index Field")
    time_field = PerFlow("Timestamp Field", "Is copied to `@timestamp`.")
    keeps_time = _Retain("Retain Timestamp Field")
    charset = Charset(
        "Character Set", "That of the content.", expressions="attributes", formerly=["put-es-json-charset"]
    )
    gives_requests = Switch("Output Bulk Request", "Sends each request's body to `bulk_request`.", default="false")
    old_gives_errors = Switch("put-es-json-error-documents", "NiFi 1: whether refused documents go to `errors`.")

    def ways(self) -> Iterable[str]:
        return [*super().ways(), *["bulk_request"] * self.flag(self.gives_requests)]

    def old_ways(self) -> Sequence[str]:
        return ("success", "errors", "failure", "retry") if self.old_gives_errors.value else ()

    def process_all(self, files: Sequence[FlowFile]) -> list[list[Output] | Failure]:
        jobs = [_Job(file) for file in files]
        for options, request in self._requests(jobs):
            lines = [line for _, line in request]
            try:
                errors = self.send(lines, options)
            except Refusal as error:
                for job, _ in request:
                    job.failure = self.failure(error)
                continue
            for (job, _), refused in zip(request, errors, strict=True):
                job.errors.append(refused)
            if self.flag(self.gives_requests):
                count = {"elasticsearch.bulk.operation.count": str(len(lines))}
                request[0][0].requests.append(Output("".join(lines), count, "bulk_request"))
        return [job.failure or [*self._outputs(job), *job.requests] for job in jobs]

    def _requests(self, jobs: list[_Job]) -> Iterator[tuple[Options, list[tuple[_Job, str]]]]:
        most_bytes = self.size(self.most_bytes) if self.most_bytes.value else 10 << 20
        most = self.number(self.most_files) if self.form.value == "Single JSON" else None
        request: list[tuple[_Job, str]] = []
        size, shared = 0, Options()
        for job in jobs:
            try:
                lines, options = self._lines(job), self.options(job.file)
            except (Failure, UnicodeError) as error:
                job.failure = self.failure(error)
                continue
            for line in lines:
                if request and (len(request) == most or size >= (most_bytes or 0) or options != shared):
                    yield shared, request
                    request, size = [], 0
                if job.failure:
                    break
                request.append((job, line))
                size, shared = size + len(line), options
        if request:
            yield shared, request

    def _lines(self, job: _Job) -> list[str]:
        file = job.file
        text = file.content.decode(str(self.text(self.charset, file))).removeprefix("\ufeff")
        if self.form.value == "NDJSON":
            job.documents = [line.strip() for line in re.split("[\r\n]", text) if line.strip()]
        elif self.form.value == "Single JSON":
            job.documents = [text]
        elif isinstance(items := as_json(text), list):
            job.documents = [compact(item) for item in items]
        else:
            raise Failure("it is not a JSON array")
        given = {"script": self.text(self.script, file), "templates": self.text(self.templates, file)}
        parsed = {name: as_object(text) for name, text in given.items() if text}
        action = Action(
            self.text(self.verb, file),
            self.text(self.index, file),
            self.text(self.kind, file),
            file.attributes.get(self.id_attribute.value or ""),
            parsed.get("script"),
            self.flag(self.is_scripted_upsert, file),
            {**self.named(file, "BULK:"), "dynamic_templates": parsed.get("templates")},
        )
        return [self._line(action, as_object(document)) for document in job.documents]

    def _line(self, action: Action, document: dict[str, Any]) -> str:
        action = replace(
            action,
            id=as_text(self._take(document, self.id_field, self.keeps_id)) or action.id,
            index=as_text(self._take(document, self.index_field, self.keeps_index)) or action.index,
        )
        if (moment := self._take(document, self.time_field, self.keeps_time)) is not None:
            document["@timestamp"] = moment
        if self.form.value == "Single JSON" or str(action.verb).lower() not in ("index", "create"):
            return action.lines(self.written(document))
        return action.lines(compact(without(document) if self.nulls.value == "always-suppress" else document))

    def _take(self, document: dict[str, Any], name: PropertyValue, keeps: PropertyValue) -> Any:
        if not (text := self.text(name)):
            return None
        if self.path_mode.value == "Literal Field Name":
            return _taken(document, [text], self.flag(keeps))
        steps = re.findall(r"(?:\\[/\\]|[^/])+", text)
        return _taken(document, [re.sub(r"\\([/\\])", r"\1", step) for step in steps], self.flag(keeps))

    def _outputs(self, job: _Job) -> Iterator[Output]:
        errors, uri = [error for error in job.errors if error], self.uri(job.file)
        taken = "success" if self.old_ways() else "successful"
        why = {"elasticsearch.bulk.error": compact(errors[0] if len(errors) == 1 else errors)}
        if not errors:
            yield Output(None, None, taken, sent_to=uri)
        elif self.old_gives_errors.value == "false":
            self.logger.warn(f"Elasticsearch refused a document, which goes to success: {compact(errors)}")
            yield Output(None, None, taken, sent_to=uri)
        elif self.form.value == "Single JSON":
            yield Output(None, why, "errors", sent_to=uri)
        else:
            pairs = list(zip(job.documents, job.errors, strict=True))
            yield Output("\n".join(text for text, error in pairs if error), why, "errors", sent_to=uri)
            if rest := [text for text, error in pairs if not error]:
                yield Output("\n".join(rest), None, taken, sent_to=uri)
        yield from self.report(errors)


def _taken(value: Any, steps: list[str], keeps: bool) -> Any:
    """Removing a field also removes the objects that it leaves empty."""
    if not isinstance(value, dict) or not steps or steps[0] not in value:
        return None
    inner = value[steps[0]]
    found = _taken(inner, steps[1:], keeps) if steps[1:] else inner
    if not keeps and (not steps[1:] or inner == {}):
        del value[steps[0]]
    return found

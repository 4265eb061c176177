"""What PutElasticsearchJson and PutElasticsearchRecord share."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from headrace._shipped.api import Output, Problem
from headrace._shipped.elasticsearch._bulk import check_verb, results, without
from headrace._shipped.elasticsearch._cluster import Options
from headrace._shipped.elasticsearch._rest import TROUBLE, Rest
from headrace._shipped.kinds import PerFile, Switch
from headrace._shipped.plain import compact, pretty

Error = dict[str, Any]


class Put(Rest):
    relationships = {
        "original": "The input, once it is sent.",
        "successful": "What the cluster took.",
        "errors": "What it refused.",
        **TROUBLE,
    }
    error_attribute = "elasticsearch.put.error"

    verb = PerFile(
        "Index Operation",
        "`index`, `create`, `update`, `upsert` or `delete`.",
        default="index",
        formerly=["put-es-record-index-op"],
    )
    logs_errors = Switch(
        "Log Error Responses", "Logs each refusal.", default="false", formerly=["put-es-record-log-error-responses"]
    )
    gives_errors = Switch(
        "Output Error Responses",
        "Sends the refusals to `error_responses`.",
        default="false",
        formerly=["put-es-output-error-responses"],
    )
    allows_missing = Switch(
        "Treat Not Found as Success",
        "Whether deleting what is not there succeeds.",
        default="true",
        formerly=["put-es-not_found-is-error", "put-es-json-not_found-is-error"],
    )

    def check(self) -> Iterator[Problem]:
        return check_verb(self.verb)

    def ways(self) -> Iterable[str]:
        return [*(self.old_ways() or self.relationships), *["error_responses"] * self.flag(self.gives_errors)]

    def old_ways(self) -> Sequence[str]:
        """The relationships of NiFi 1, if the properties are from there."""
        raise NotImplementedError

    def is_missing_fine(self) -> bool:
        return self.flag(self.allows_missing)

    def written(self, document: Any) -> str:
        return compact(without(document) if self.client.nulls.value == "always-suppress" else document)

    def send(self, lines: Iterable[str], options: Options) -> list[Error | None]:
        """For each operation, its error."""
        is_fine = self.is_missing_fine()
        return [
            it if "error" in it or (it.get("result") == "not_found" and not is_fine) else None
            for it in results(self.client.call("POST", ["_bulk"], options, "".join(lines)))
        ]

    def report(self, errors: list[Error]) -> Iterator[Output]:
        if errors and self.flag(self.logs_errors):
            self.logger.error(f"Elasticsearch refused: {compact(errors)}")
        if errors and self.flag(self.gives_errors):
            yield Output(pretty(errors), {"elasticsearch.put.error.count": str(len(errors))}, "error_responses")

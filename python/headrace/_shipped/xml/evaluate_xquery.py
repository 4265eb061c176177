from collections.abc import Iterable
from typing import Any

from headrace._shipped.api import Dynamic, FlowFile, Output, Problem, Property, validators
from headrace._shipped.xml import _saxon


class EvaluateXQuery(_saxon.Evaluator):
    """Runs XQuery 3.1 queries on XML, into attributes or the content. The document is held in memory.

    Several results become the attributes `name.1`, `name.2` and so on, or a FlowFile each. An element or a document is
    printed as the Output properties say, and anything else as its text.
    """

    method = Property("Output: Method", "How an element is printed.", choices=["xml", "html", "text"], default="xml")
    omit_declaration = Property(
        "Output: Omit XML Declaration",
        "Whether to leave out `<?xml ...?>`.",
        default="false",
        validator=validators.BOOLEAN_VALIDATOR,
    )
    indent = Property("Output: Indent", "Whether to indent.", default="false", validator=validators.BOOLEAN_VALIDATOR)
    queries = Dynamic("An XQuery. The key names the attribute for its results.")

    def check(self) -> Iterable[Problem]:
        texts = {name: value.value or "" for name, value in self.queries.items()}
        return self.check_each(texts, lambda saxon, text: _query(saxon, text).run_query_to_value())

    def start(self) -> None:
        flags = {"indent": self.indent, "omit_xml_declaration": self.omit_declaration}
        # A flag that is off leaves the method's own default, which for HTML is to indent.
        output = {name: "yes" for name, flag in flags.items() if flag.asBoolean()}
        with _saxon.working("Saxon cannot start"):
            self._serialize = _saxon.serializer(method=self.method.value or "", **output)
            self._queries = {name: _query(_saxon.engine(), text.value or "") for name, text in self.queries.items()}

    def process(self, file: FlowFile) -> Output | list[Output]:
        document, attributes = self.document(file), {}
        for name, query in self._queries.items():
            with _saxon.working(f"property {name!r}"):
                query.set_context(xdm_item=document)
                found = query.run_query_to_value()
                results = [self._print(found.item_at(at)) for at in range(0 if found is None else found.size)]
            if self.to_content and results:
                return [Output(result, relationship="matched") for result in results]
            for number, result in enumerate(results, 1):
                attributes[f"{name}.{number}" if len(results) > 1 else name] = result
        return Output(None, attributes, "matched" if attributes else "unmatched")

    def _print(self, item: Any) -> str:
        if item.is_node and item.get_node_value().node_kind_str in ("document", "element"):
            return self._serialize(item)
        return str(item.get_string_value(encoding="utf-8"))


def _query(saxon: Any, text: str) -> Any:
    query = saxon.new_xquery_processor()
    query.set_query_content(text)
    return query

from collections.abc import Iterable
from typing import Any

from headrace._shipped.api import Dynamic, Failure, FlowFile, Output, Problem, Property
from headrace._shipped.xml import _saxon


class EvaluateXPath(_saxon.Evaluator):
    """Evaluates XPath 3.1 expressions on XML, into attributes or the content. The document is held in memory.

    A name with no prefix is in no namespace. For any other, write `*:name` or `Q{uri}name`.
    """

    return_type = Property(
        "Return Type",
        "A `string` is the text of the first result, and a `nodeset` is the only result as XML. `auto-detect` takes "
        "the first for attributes and the second for the content.",
        choices=["auto-detect", "nodeset", "string"],
        default="auto-detect",
    )
    paths = Dynamic("An XPath. The key names the attribute for its result.")

    def check(self) -> Iterable[Problem]:
        return self.check_each(self._texts(), lambda saxon, text: _evaluator(saxon).evaluate(text, encoding="utf-8"))

    def start(self) -> None:
        kind = self.return_type.value
        self._wants_nodes = kind == "nodeset" or (kind == "auto-detect" and self.to_content)
        self._paths = self._texts()
        with _saxon.working("Saxon cannot start"):
            self._xpath, self._serialize = _evaluator(_saxon.engine()), _saxon.serializer(indent="yes")

    def process(self, file: FlowFile) -> Output:
        document, results = self.document(file), {}
        for name, path in self._paths.items():
            with _saxon.working(f"property {name!r}"):
                self._xpath.set_context(xdm_item=document)
                result = self._node(path) if self._wants_nodes else self._string(path)
            if result is None:
                return Output(relationship="unmatched")
            if self.to_content:
                return Output(result, relationship="matched")
            results[name] = result
        return Output(None, results, "matched" if results else "unmatched")

    def _texts(self) -> dict[str, str]:
        return {name: value.value or "" for name, value in self.paths.items()}

    def _string(self, path: str) -> str:
        first = self._xpath.evaluate_single(path, encoding="utf-8")
        return "" if first is None else str(first.get_string_value(encoding="utf-8"))

    def _node(self, path: str) -> str | None:
        found = self._xpath.evaluate(path, encoding="utf-8")
        if found is None or found.size == 0:
            return None
        if found.size > 1 or not found.head.is_node:
            what = f"{found.size} results" if found.size > 1 else "a value"
            raise Failure(f"{path} gives {what}, where one node is needed; narrow it, or set Return Type to string")
        return self._serialize(found.head)


def _evaluator(saxon: Any) -> Any:
    xpath = saxon.new_xpath_processor()
    xpath.declare_namespace("xsi", "http://www.w3.org/2001/XMLSchema-instance")
    xpath.declare_namespace("saxon", "http://saxon.sf.net/")
    xpath.set_caching(True)
    return xpath

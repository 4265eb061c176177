import os
import threading
from collections.abc import Iterator
from typing import Any

from headrace._shipped.api import Failure, FlowFile, Output, Problem, Processor, Property, validators
from headrace._shipped.xml._document import text_of

ERROR = "validatexml.invalid.error"

_WEB = ("http://", "https://")


class ValidateXml(Processor):
    """Checks that XML is well-formed and, given an XML Schema 1.0, that it is valid. The document is held in memory.

    A DOCTYPE is skipped. The messages are libxml2's, where NiFi has those of Xerces.
    """

    requires = ["lxml==6.*"]
    relationships = {"valid": "It passed.", "invalid": "It did not."}
    writes = {ERROR: "Why it is invalid."}

    schema = Property("Schema File", "The path or URL of an XSD.", expressions="environment")
    attribute = Property(
        "XML Source Attribute",
        "The attribute that holds the XML, if the content does not.",
        expressions="environment",
        validator=validators.ATTRIBUTE_KEY_VALIDATOR,
    )

    def check(self) -> Iterator[Problem]:
        place = self._place()
        if place is not None and not place.startswith(_WEB) and not os.path.isfile(place):
            yield Problem("environment", f"there is no file {place!r}", "correct the path", "Schema File")

    def start(self) -> None:
        place = self._place()
        self._schema = None if place is None else _load(place)
        self._turn = threading.Lock()

    def process(self, file: FlowFile) -> Output:
        from lxml import etree

        name = self.text(self.attribute)
        if name is not None and name not in file.attributes:
            return Output(None, {ERROR: f"there is no attribute {name!r}"}, "invalid")
        try:
            text = text_of(file.content if name is None else file.attributes[name].encode("utf-8-sig"), "skip")
            document = etree.fromstring(text.encode(), etree.XMLParser(resolve_entities=False, huge_tree=True))
            if self._schema is not None:
                with self._turn:
                    self._schema.assertValid(document)
        except (Failure, etree.LxmlError) as error:
            return Output(None, {ERROR: f"Validation failed: {error}"}, "invalid")
        return Output(relationship="valid")

    def _place(self) -> str | None:
        place = self.text(self.schema)
        return place and place.strip().removeprefix("file:").removeprefix("//")


def _load(place: str) -> Any:
    from urllib.request import urlopen

    from lxml import etree

    def download(resolver: Any, url: str, public_id: str | None, context: object) -> Any:
        """Fetches the schema, and those that it imports. libxml2 opens files itself."""
        if not url.startswith(_WEB):
            return None
        with urlopen(url, timeout=60) as reply:
            return resolver.resolve_string(text_of(reply.read(), "skip").encode(), context, base_url=url)

    parser = etree.XMLParser(resolve_entities="internal")
    parser.resolvers.add(type("Downloader", (etree.Resolver,), {"resolve": download})())
    try:
        return etree.XMLSchema(etree.parse(place, parser))
    except (OSError, etree.LxmlError) as error:
        raise Problem("invalid", f"Schema File cannot be used: {error}", "correct the schema") from None

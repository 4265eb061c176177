"""What the processors on Saxon share."""

import contextlib
import functools
import os
import re
import threading
from collections.abc import Callable, Iterator
from typing import Any

from headrace._shipped.api import BOOLEAN, Failure, FlowFile, Problem, Processor, Property
from headrace._shipped.xml._document import text_of

# NiFi 2.11 has this release too.
REQUIRES = ["saxonche==12.10.*"]

CONTENT = "flowfile-content"

_FEATURE = "http://saxon.sf.net/feature/"
_OUTSIDE_ENTITIES = (
    "http://xml.org/sax/features/external-general-entities",
    "http://xml.org/sax/features/external-parameter-entities",
    "http://apache.org/xml/features/nonvalidating/load-external-dtd",
)
_STATIC_ERROR = re.compile(r"Static error|XPST\d{4}|XQST\d{4}|XPTY0004|No value has been supplied for variable")
_IDENTITY = """<stylesheet version="3.0" xmlns="http://www.w3.org/1999/XSL/Transform">
    <template match="."><copy-of select="."/></template>
</stylesheet>"""
_SORT_ATTRIBUTES = """<stylesheet version="3.0" xmlns="http://www.w3.org/1999/XSL/Transform">
    <mode on-no-match="shallow-copy"/>
    <template match="*">
        <copy>
            <perform-sort select="@*"><sort select="name()"/></perform-sort>
            <apply-templates/>
        </copy>
    </template>
</stylesheet>"""
_SECOND_ATTRIBUTE = re.compile(r"""["']\s+(?!xmlns)[^\s=<>"']+\s*=""")

_turn = threading.Lock()


@functools.cache
def engine(*, secure: bool = False, offline: bool = False) -> Any:
    from saxonche import PySaxonProcessor

    saxon = PySaxonProcessor(license=False)
    # These cover the documents that a query or a stylesheet opens itself.
    for feature in _OUTSIDE_ENTITIES:
        saxon.set_configuration_property(f"{_FEATURE}parserFeature?uri={feature}", "false")
    if secure:
        saxon.set_configuration_property(f"{_FEATURE}allow-external-functions", "false")
    if offline:
        saxon.set_configuration_property(f"{_FEATURE}allowedProtocols", "file")
    return saxon


@contextlib.contextmanager
def working(subject: str) -> Iterator[None]:
    """Saxon's objects serve one thread at a time. Its errors are the FlowFile's."""
    from saxonche import PySaxonApiError

    with _turn:
        nowhere, standard_error = _outlets()
        # Saxon prints each error that it raises, past the log and so with no secret hidden.
        os.dup2(nowhere, 2)
        try:
            yield
        except PySaxonApiError as error:
            raise Failure(f"{subject}: {' '.join(str(error).split())}") from None
        finally:
            os.dup2(standard_error, 2)


@functools.cache
def _outlets() -> tuple[int, int]:
    return os.open(os.devnull, os.O_WRONLY), os.dup(2)


@functools.cache
def _sorter() -> Any:
    return engine().new_xslt30_processor().compile_stylesheet(stylesheet_text=_SORT_ATTRIBUTES)


def parse(saxon: Any, text: str) -> Any:
    with working("not well-formed XML"):
        return saxon.parse_xml(xml_text=text or " ", encoding="utf-8")


def serializer(**output: str) -> Callable[[Any], str]:
    """Prints a node with these parameters of `xsl:output`."""
    identity = engine().new_xslt30_processor().compile_stylesheet(stylesheet_text=_IDENTITY)
    for name, value in output.items():
        identity.set_property("!" + name.replace("_", "-"), value)
    return lambda node: identity.apply_templates_returning_string(xdm_value=node, encoding="utf-8") or ""


class Evaluator(Processor):
    """Puts the results of expressions into the content or into attributes."""

    requires = REQUIRES
    relationships = {
        "matched": "There was a result.",
        "unmatched": "There was none.",
        "failure": "The content is not XML, or an expression cannot be evaluated on it.",
    }

    destination = Property(
        "Destination",
        "Where results go. The content takes exactly one expression.",
        choices=[CONTENT, "flowfile-attribute"],
        default=CONTENT,
    )
    allow_dtd = Property(
        "Allow DTD",
        "Whether the XML may have a DOCTYPE. One that names an external entity is refused either way.",
        choices=BOOLEAN,
        default="false",
        formerly=["Validate DTD"],
    )

    @property
    def to_content(self) -> bool:
        return self.destination.value == CONTENT

    def document(self, file: FlowFile) -> Any:
        """The content, with attributes in the order of their names, as the DOM has them in NiFi."""
        text = text_of(file.content, "read" if self.allow_dtd.asBoolean() else "refuse")
        document = parse(engine(), text)
        if not _SECOND_ATTRIBUTE.search(text):
            return document
        with working("the XML cannot be read"):
            return _sorter().apply_templates_returning_value(xdm_value=document).head

    def check_each(self, texts: dict[str, str], run: Callable[[Any, str], object]) -> Iterator[Problem]:
        """Saxon's Python API compiles only by running, so each is run on no document and away from the network."""
        if self.to_content and len(texts) != 1:
            problem = f"the content takes one expression, and there are {len(texts)}"
            yield Problem("invalid", problem, "give exactly one, or set Destination to flowfile-attribute")
        for name, text in texts.items():
            try:
                with working("it does not compile"):
                    run(engine(offline=True), text or " ")
            except Failure as failure:
                if _STATIC_ERROR.search(str(failure)) and "XQST0059" not in str(failure):
                    yield Problem("invalid", str(failure), "correct the expression", name)

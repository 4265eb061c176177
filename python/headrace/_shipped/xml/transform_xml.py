import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from headrace._shipped.api import BOOLEAN, Dynamic, Failure, FlowFile, Output, Problem, Processor, Property, validators
from headrace._shipped.xml import _saxon
from headrace._shipped.xml._document import text_of
from nifiapi.properties import TimeUnit


class TransformXml(Processor):
    """Applies an XSLT 1.0, 2.0 or 3.0 stylesheet to XML. The document is held in memory.

    Unlike NiFi, it reads no external entity even with Secure Processing off.
    """

    requires = _saxon.REQUIRES
    relationships = {
        "success": "The transformed FlowFile.",
        "failure": "The content is not XML, or the stylesheet cannot be read, compiled or applied.",
    }

    stylesheet = Property(
        "XSLT Document",
        "The stylesheet, or the path of its file. Set this or XSLT Lookup.",
        expressions="attributes",
        formerly=["XSLT file name", "XSLT File Name"],
    )
    lookup = Property(
        "XSLT Lookup", "Has stylesheets by key.", service="StringLookupService", formerly=["xslt-controller"]
    )
    lookup_key = Property(
        "XSLT Lookup Key",
        "The key to ask XSLT Lookup for.",
        expressions="attributes",
        validator=validators.NON_EMPTY_VALIDATOR,
        formerly=["xslt-controller-key", "XSLT Lookup key"],
    )
    indent = Property(
        "Indent",
        "Whether to indent, whatever the stylesheet says.",
        choices=BOOLEAN,
        default="true",
        formerly=["indent-output"],
    )
    secure = Property(
        "Secure Processing",
        "Whether to keep the stylesheet from writing files or seeing the environment.",
        choices=BOOLEAN,
        default="true",
        formerly=["secure-processing"],
    )
    cache_size = Property(
        "Cache Size",
        "How many compiled stylesheets are kept.",
        default="10",
        validator=validators.NON_NEGATIVE_INTEGER_VALIDATOR,
        formerly=["cache-size"],
    )
    cache_duration = Property(
        "Cache Duration",
        "How long an unused one is kept. With 0, there is no limit.",
        default="60 secs",
        validator=validators.TIME_PERIOD_VALIDATOR,
        formerly=["cache-ttl-after-last-access"],
    )
    parameters = Dynamic("The value of the stylesheet's parameter of that name.", expressions="attributes")

    def check(self) -> Iterator[Problem]:
        if self.stylesheet.isSet() == self.lookup.isSet():
            yield Problem("invalid", "it takes one source of stylesheets", "set either XSLT Document or XSLT Lookup")
        elif self.lookup.isSet() and not self.lookup_key.isSet():
            yield Problem("invalid", "XSLT Lookup needs a key", "set the property", "XSLT Lookup Key")
        elif self.stylesheet.isSet() and not self.stylesheet.isExpressionLanguagePresent():
            path = _path_in(self.text(self.stylesheet) or "")
            if path and not os.path.isfile(path):
                yield Problem("environment", f"there is no file {path}", "correct the path", "XSLT Document")

    def start(self) -> None:
        self._saxon = _saxon.engine(secure=bool(self.secure.asBoolean()))
        self._cache: dict[str, tuple[Any, float]] = {}
        self._folder = tempfile.TemporaryDirectory(prefix="headrace-xslt-")

    def stop(self) -> None:
        self._folder.cleanup()

    def process(self, file: FlowFile) -> Output:
        text = text_of(file.content, "read unless outside" if self.secure.asBoolean() else "read")
        document = _saxon.parse(self._saxon, text)
        # Only a file gets the bytes in the encoding that the stylesheet asks for.
        result = Path(self._folder.name, "result")
        with _saxon.working("the stylesheet failed"):
            executable = self._cached(self._source(file))
            executable.clear_parameters()
            for name, value in self.parameters.items():
                # Untyped, so that the stylesheet can take it for a number.
                untyped = self._saxon.make_atomic_value("untypedAtomic", self.text(value, file) or "", encoding="utf-8")
                executable.set_parameter(name, untyped)
            executable.set_property("!indent", "yes" if self.indent.asBoolean() else "no")
            executable.set_global_context_item(xdm_item=document)
            result.write_bytes(b"")
            executable.set_save_xsl_message(True)
            try:
                executable.transform_to_file(xdm_node=document, output_file=str(result))
            finally:
                for message in executable.get_xsl_messages() or ():
                    self.logger.warn(f"xsl:message: {message.get_string_value(encoding='utf-8')}")
                executable.clear_xsl_messages()
            return Output(result.read_bytes())

    def _source(self, file: FlowFile) -> str:
        if self.stylesheet.isSet():
            return self.text(self.stylesheet, file) or ""
        service, key = self.lookup.asControllerService(), self.text(self.lookup_key, file)
        found = service.lookup(dict.fromkeys(service.getRequiredKeys(), key)).orElse("")
        if not found.lstrip("\ufeff \t\r\n").startswith("<"):
            raise Failure(f"XSLT Lookup has no stylesheet for the key {key!r}")
        return str(found)

    def _cached(self, source: str) -> Any:
        now, duration = time.monotonic(), self.cache_duration.asTimePeriod(TimeUnit.SECONDS)
        executable, used = self._cache.pop(source, (None, now))
        if executable is None or (duration and now - used > duration):
            executable = self._compile(source)
        self._cache[source] = executable, now
        if len(self._cache) > (self.cache_size.asInteger() or 0):
            del self._cache[next(iter(self._cache))]
        return executable

    def _compile(self, source: str) -> Any:
        compiler, path = self._saxon.new_xslt30_processor(), _path_in(source)
        if path is None:
            # The text is decoded already, and the mark overrules any encoding that it declares.
            text = text_of(source.lstrip("\ufeff \t\r\n").encode("utf-8-sig"), "read")
            return compiler.compile_stylesheet(stylesheet_text=text, encoding="utf-8")
        try:
            text_of(Path(path).read_bytes(), "read")
        except (OSError, Failure) as error:
            raise Failure(f"the stylesheet cannot be read: {error}") from None
        return compiler.compile_stylesheet(stylesheet_file=path)


def _path_in(source: str) -> str | None:
    place = source.lstrip("\ufeff").strip()
    return None if place.startswith("<") else os.path.abspath(place.removeprefix("file:").removeprefix("//"))

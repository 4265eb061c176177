"""One processor of a flow, through its life: instantiated, scheduled, triggered, stopped and removed."""

import inspect
from collections.abc import Callable, Collection, Mapping
from typing import Any

from headrace._core import Batch, Link
from headrace._host import description, java
from headrace._host.context import JavaContext
from headrace._host.description import ask
from headrace._host.drivers import Driver, SourceDriver, TransformDriver
from headrace._host.logger import Logger
from headrace._host.problems import USER_ERRORS, Problem, explain
from headrace._host.records import RecordDriver
from nifiapi.properties import ProcessContext, PropertyDescriptor

Request = Mapping[str, Any]

_DRIVERS: dict[str, Callable[[Any], Driver]] = {
    "FlowFileTransform": TransformDriver,
    "FlowFileSource": SourceDriver,
    "RecordTransform": RecordDriver,
}

_MISSING_MODULE = (
    "declare its dependencies, as a literal list; a run installs them, a validation does not. "
    "To import a file of your own, put both in a folder with an __init__.py"
)


class Instance:
    """Each public method answers the engine's request of the same name."""

    def __init__(self, kind: str, load: Callable[[], Any], identifier: str, link: Link) -> None:
        self._kind, self._load, self._identifier, self._link = kind, load, identifier, link
        self.logger = Logger(link)
        self._definition: Any = None
        self._driver: Driver
        self._context: ProcessContext | None = None
        self._has_warned = False

    def describe(self, request: Request) -> dict[str, Any]:
        self._refresh()
        driver = self._driver
        descriptors = self._descriptors(request["keys"])
        return {
            "properties": [description.property_spec(descriptor) for descriptor in descriptors.values()],
            "relationships": description.relationship_specs(driver.processor, driver.is_source),
            "manner": {
                "source": driver.is_source,
                "batch_size": driver.batch_size,
                "stateful": driver.is_stateful,
                "records": driver.records,
            },
        }

    def validate(self, request: Request) -> dict[str, Any]:
        processor, context = self._processor(), self._configure(request["settings"])
        problems = list(description.check_values(context))
        if not problems and request["complete"]:
            problems = description.check_together(processor, context)
        return {
            "problems": [problem.fields() for problem in problems],
            "relationships": description.relationship_specs(processor, self._driver.is_source),
        }

    def schedule(self, request: Request) -> None:
        self._refresh()
        processor, context = self._processor(), self._configure(request["settings"])
        ask(processor, "onScheduled", ProcessContext(context))
        ask(processor, "setContext", context)
        self._context = getattr(processor, "process_context", None) or ProcessContext(context)

    def trigger(self, request: Request, batch: Batch) -> dict[str, Any]:
        if self._context is None:
            raise Problem("invalid", "the processor is stopped", "start it")
        return self._driver.trigger(self._context, batch, request)

    def settle(self, request: Request) -> None:
        self._driver.settle(request["receipt"], request["committed"])

    def stop(self, request: Request) -> None:
        context, self._context = self._context, None
        if context:
            ask(self._driver.processor, "onStopped", context)

    def _processor(self) -> Any:
        if self._definition is None:
            self._refresh()
        return self._driver.processor

    def _configure(self, settings: Request) -> JavaContext:
        return JavaContext(settings, self._descriptors(settings["values"]), self._link)

    def _descriptors(self, keys: Collection[str]) -> dict[str, PropertyDescriptor]:
        processor = self._processor()
        try:
            return description.descriptors(processor, keys, self._driver.descriptors)
        except Exception as error:
            # NiFi goes on without properties, and a processor that needs none works there in spite of its fault.
            given = {descriptor.name: descriptor for descriptor in self._driver.descriptors}
            if set(keys) - given.keys():
                raise
            if not self._has_warned:
                self.logger.warn(f"it is taken to have no properties, since listing them raised {explain(error)}")
            self._has_warned = True
            return given

    def _refresh(self) -> None:
        """Makes the processor, and makes it anew if its source has changed while it was stopped."""
        if self._context:
            return
        try:
            definition = self._load()
        except USER_ERRORS as error:
            fix = _MISSING_MODULE if isinstance(error, ImportError) else "correct the code"
            raise Problem("environment", f"it cannot be imported: {explain(error)}", fix) from error
        if definition is not self._definition:
            self._driver = self._instantiate(definition)
            self._definition = definition

    def _instantiate(self, definition: Any) -> Driver:
        if self._kind == "function":
            from headrace._host.functions import FunctionDriver

            if definition._signature.takes_arrow:
                from headrace._host.arrow import ArrowDriver

                return ArrowDriver(definition)
            return FunctionDriver(definition)
        processor = definition(jvm=java.JVM) if _takes_jvm(definition) else definition()
        processor.logger, processor.identifier = self.logger, self._identifier
        return _DRIVERS[self._kind](processor)


def _takes_jvm(definition: type) -> bool:
    parameters = inspect.signature(definition).parameters
    return "jvm" in parameters or any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())

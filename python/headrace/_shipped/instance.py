"""Answers the engine's requests for a shipped processor, in its worker."""

import contextlib
from collections.abc import Collection
from functools import cached_property
from typing import Any

from headrace._core import Batch, FlowFile
from headrace._host import description
from headrace._host.context import JavaContext
from headrace._host.functions import Callback, Receipts, _Made, _outputs
from headrace._host.host import Host
from headrace._host.instance import Instance, Request
from headrace._host.problems import Problem, explain, printable
from headrace._shipped import find
from headrace._shipped.api import Dynamic, Failure, Processor, Property
from nifiapi.properties import ExpressionLanguageScope, PropertyDependency, PropertyDescriptor

_SCOPES = {
    "none": ExpressionLanguageScope.NONE,
    "environment": ExpressionLanguageScope.ENVIRONMENT,
    "attributes": ExpressionLanguageScope.FLOWFILE_ATTRIBUTES,
}


class ShippedInstance(Instance):
    _running: Processor | None = None

    @cached_property
    def _type(self) -> type[Processor]:
        found: type[Processor] = self._load()
        return found

    @cached_property
    def _receipts(self) -> Receipts:
        return Receipts()

    def describe(self, request: Request) -> dict[str, Any]:
        return {
            "properties": [description.property_spec(each) for each in self._descriptors(request["keys"]).values()],
            "relationships": self._type.spec()["relationships"],
            "manner": {"source": self._type.is_source, "batch_size": None, "stateful": bool(self._type.keeps)},
        }

    def validate(self, request: Request) -> dict[str, Any]:
        context = self._configure(request["settings"])
        problems = list(description.check_values(context))
        if not problems and request["complete"]:
            # A validation installs nothing. A run does, and then checks the rest.
            with contextlib.suppress(ModuleNotFoundError):
                problems.extend(self._make(context).check())
        return {"problems": [each.fields() for each in problems], "relationships": self._type.spec()["relationships"]}

    def schedule(self, request: Request) -> None:
        processor = self._make(self._configure(request["settings"]))
        processor.start()
        self._running = processor

    def trigger(self, request: Request, batch: Batch) -> dict[str, Any]:
        processor, state = self._running, request["state"]
        if processor is None:
            raise Problem("invalid", "the processor is stopped", "start it")
        callbacks: list[Callback] = []
        for file in [None] if processor.is_source else (each._as_flowfile() for each in batch):
            processor.state = dict(state or {})
            try:
                outputs = _call(processor, file)
            except Exception as error:
                message = printable(str(error)) if isinstance(error, Failure) else explain(error)
                if file is None or "failure" not in processor.relationships:
                    raise Problem("environment", message, "correct the cause, and run again") from error
                batch.fail(message, error)
                continue
            state = None if state is None else processor.state
            batch.put_all([made.parts for made in outputs])
            callbacks += [made.on_commit for made in outputs if made.on_commit]
        return {"state": None if state == request["state"] else state, "receipt": self._receipts.issue(callbacks)}

    def settle(self, request: Request) -> None:
        self._receipts.settle(request["receipt"], request["committed"])

    def stop(self, request: Request) -> None:
        processor, self._running = self._running, None
        if processor:
            processor.stop()

    def _make(self, context: JavaContext) -> Processor:
        return self._type(context.active_values(), self.logger)

    def _descriptors(self, keys: Collection[str]) -> dict[str, PropertyDescriptor]:
        fixed = {each.key: each for each in self._type.declared(Property)}
        taken = {*fixed, *self._type.ignores, *(key for each in fixed.values() for key in each.formerly)}
        named = {key: each for each in self._type.declared(Dynamic) for key in keys if key not in taken}
        return {key: _descriptor(key, each) for key, each in {**fixed, **named}.items()}


def host_for(name: str) -> Host:
    found = find(name)
    if found and found.is_script:
        from headrace._shipped.script._instance import ScriptInstance

        return Host("shipped", lambda: found, ScriptInstance)
    return Host("shipped", lambda: found, ShippedInstance)


def _call(processor: Processor, file: FlowFile | None) -> list[_Made]:
    return _outputs(processor.poll() if file is None else processor.process(file), file)


def _descriptor(key: str, declared: Property | Dynamic) -> PropertyDescriptor:
    others = declared.depends_on.items()
    return PropertyDescriptor(
        key,
        declared.description,
        required=declared.required,
        sensitive=declared.sensitive,
        default_value=declared.default,
        allowable_values=declared.choices,
        dependencies=[PropertyDependency(PropertyDescriptor(other, ""), *values) for other, values in others],
        expression_language_scope=_SCOPES[declared.expressions],
        validators=[declared.validator],
        controller_service_definition=declared.service,
    )

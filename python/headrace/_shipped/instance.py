"""Answers the engine's requests for a shipped processor or service."""

import contextlib
import copy
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import zip_longest
from typing import Any

from headrace._core import Batch, FlowFile, Messages, RecordError, crossed_records
from headrace._host import description
from headrace._host.context import JavaContext
from headrace._host.functions import Receipts, read_content
from headrace._host.host import Host
from headrace._host.instance import Instance, Request
from headrace._host.problems import Problem, explain, printable
from headrace._shipped import find
from headrace._shipped.api import Failure, Output, Processor, Property, Result
from headrace._shipped.component import Component
from headrace._shipped.copies import Copies, declarations, descriptors
from nifiapi.properties import PropertyDescriptor

_AGAIN = "correct the cause, and run again"
_BRIEFLY = 0.005


class ComponentInstance(Instance):
    _running: tuple[Any, Copies] | None = None

    @cached_property
    def _type(self) -> Any:
        return self._load()

    def describe(self, request: Request) -> dict[str, Any]:
        return {
            "properties": [description.property_spec(each) for each in self._descriptors(request["keys"]).values()],
            "relationships": self._type.spec()["relationships"],
            "manner": {"source": False, "stateful": False},
        }

    def validate(self, request: Request) -> dict[str, Any]:
        context = self._configure(request["settings"])
        problems = list(self._refusals(context)) or list(description.check_values(context))
        with contextlib.closing(Copies({}, self._link, self.logger)) as copies:
            component = copies.make(self._type, request["settings"])
            if not problems and request["complete"]:
                problems.extend(_socks_refusals(component))
                # A validation installs nothing. A run does, and then checks the rest.
                with contextlib.suppress(ModuleNotFoundError):
                    problems.extend(component.check())
            return {"problems": [each.fields() for each in problems], "relationships": self._ways(component)}

    def schedule(self, request: Request) -> None:
        copies = Copies({}, self._link, self.logger, running=True)
        try:
            self._running = copies.make(self._type, request["settings"]), copies
        except BaseException:
            copies.close()
            raise

    def stop(self, request: Request) -> None:
        running, self._running = self._running, None
        if running:
            running[1].close()

    def _component(self) -> Any:
        if self._running is None:
            raise Problem("invalid", "it is stopped", "start it")
        return self._running[0]

    def _refusals(self, context: JavaContext) -> Iterator[Problem]:
        for key, declared in declarations(self._type, context.descriptors).items():
            if declared.refuses(value := context.getProperty(key).getValue()):
                what = "this property" if declared.unsupported is True else f"the value {value!r}"
                yield Problem("unsupported", f"Headrace does not implement {what}", "do without it", key)

    def _ways(self, component: Component) -> list[dict[str, Any]]:
        return [component.way(name) for name in component.ways()] if isinstance(component, Processor) else []

    def _descriptors(self, keys: Collection[str]) -> dict[str, PropertyDescriptor]:
        return descriptors(self._type, keys)


class ServiceInstance(ComponentInstance):
    def trigger(self, request: Request, batch: Batch) -> dict[str, Any]:
        service, files = self._component(), [it._as_flowfile() for it in batch]
        try:
            returned = self._invoke(service, request["method"], request["arguments"], files)
        except (Failure, RecordError) as error:
            raise Problem("data", str(error), _AGAIN) from error
        except Exception as error:
            is_foreseen = isinstance(error, (OSError, *service.faults()))
            message = printable(f"{type(error).__name__}: {error}") if is_foreseen else explain(error)
            raise Problem("environment", message, _AGAIN) from error
        if isinstance(returned, bytes):
            returned = None, returned
        if isinstance(returned, tuple):
            returned, content = returned
            batch.put_all([("", None, content)])
        return {"returned": returned}

    @staticmethod
    def _invoke(service: Any, method: str, arguments: list[Any], files: list[FlowFile]) -> Any:
        if method == "cache.replace":
            key, *present = arguments
            return service.replace(key, *(it.content if has else None for it, has in zip(files, present, strict=True)))
        if method == "sink.send":
            return service.send(crossed_records(files[0], arguments[0]), *arguments[1:])
        return getattr(service, method)(*arguments, *files)


class ShippedInstance(ComponentInstance):
    @cached_property
    def _receipts(self) -> Receipts:
        return Receipts()

    def describe(self, request: Request) -> dict[str, Any]:
        kind = self._type
        manner = {"source": kind.is_source, "may_be_source": kind.input_is_optional, "stateful": bool(kind.keeps)}
        return super().describe(request) | {"manner": manner | {"batch_size": 256 if kind.process_all else None}}

    def trigger(self, request: Request, batch: Batch) -> dict[str, Any]:
        processor: Processor = self._component()
        processor.state, processor.has_more = dict(request["state"] or {}), False
        processor.longest_wait = Processor.longest_wait if self._receipts.are_settled else _BRIEFLY
        files, made = [each._as_flowfile() for each in batch], list[Output]()
        try:
            for file, outcome in zip_longest(files, _outcomes(processor, files)):
                if isinstance(outcome, Exception):
                    self._fail(processor, file, outcome, batch)
                else:
                    made += outcome
                    batch.put_shipped(outcome, False)
        except BaseException:
            _roll_back(made)
            raise
        # Many outputs may share one callback.
        on_commit = dict.fromkeys(each.on_commit for each in made if each.on_commit)
        on_rollback = dict.fromkeys(each.on_rollback for each in made if each.on_rollback)
        return {
            "state": None if request["state"] in (None, processor.state) else processor.state,
            "receipt": self._receipts.issue(list(on_commit), list(on_rollback)),
            "has_more": processor.has_more,
        }

    def settle(self, request: Request) -> None:
        self._receipts.settle(request["receipt"], request["committed"])

    def _fail(self, processor: Processor, file: FlowFile | None, error: Exception, batch: Batch) -> None:
        message = printable(str(error)) if isinstance(error, Failure | RecordError) else explain(error)
        failure = error if isinstance(error, Failure) else Failure(message)
        if file is None or failure.relationship not in processor.ways():
            raise Problem("environment", message, _AGAIN) from error
        if failure.relationship == "failure" and not failure.attributes and not failure.penalize:
            return batch.fail(message, error)
        self.logger.error(f'FlowFile "{file.attributes.get("filename")}": {message}')
        batch.put_shipped([Output(None, failure.attributes, failure.relationship, penalize=failure.penalize)], True)


def host_for(name: str) -> Host:
    found = find(name)
    if found is None or not issubclass(found, Processor):
        return Host("shipped", lambda: found, ServiceInstance)
    if found.is_script:
        from headrace._shipped.script._instance import ScriptInstance

        return Host("shipped", lambda: found, ScriptInstance)
    return Host("shipped", lambda: found, ShippedInstance)


def _socks_refusals(component: Component) -> Iterator[Problem]:
    for declared in component.declared(Property):
        if declared.service == "ProxyConfigurationService":
            settings = component.settings_of(declared.__get__(component, type(component)))
            if settings.get("Proxy Type") == "SOCKS":
                yield Problem("unsupported", "this type cannot use a SOCKS proxy", "use an HTTP proxy", declared.key)


def _outcomes(processor: Processor, files: Sequence[FlowFile]) -> Iterator[list[Output] | Exception]:
    """What comes of each FlowFile, or of one poll. An exception undoes its call's change to the state."""
    for group in [files] if processor.process_all or not files else ([file] for file in files):
        state = copy.copy(processor.state)
        outcomes: list[list[Output] | Exception]
        try:
            if not group:
                outcomes = [_read(processor.poll(), None)]
            else:
                results = processor.process_all(group) if processor.process_all else [processor.process(group[0])]
                pairs = zip(results, group, strict=True)
                outcomes = [it if isinstance(it, Failure) else _read(it, file) for it, file in pairs]
        except Exception as error:
            processor.state, outcomes = state, [error] * max(len(group), 1)
        yield from outcomes


def _read(result: Result, file: FlowFile | None) -> list[Output]:
    """The outputs, with their streams read to the end."""
    outputs: list[Output] = []
    try:
        for output in [result] if isinstance(result, Output) else result or ():
            outputs.append(output)
            is_whole = type(output.content) is bytes or (file is None and type(output.content) is Messages)
            if not is_whole and output.content is not None:
                outputs[-1] = replace(output, content=read_content(output.content, file))
    except BaseException:
        _roll_back(outputs)
        raise
    return outputs


def _roll_back(outputs: Sequence[Output]) -> None:
    for callback in dict.fromkeys(each.on_rollback for each in outputs if each.on_rollback):
        callback()

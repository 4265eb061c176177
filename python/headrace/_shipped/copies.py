"""A shipped component's own copies of the services that it names, made from the engine's blueprints."""

import json
import threading
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, TypeVar

from headrace._core import Link, NativeService
from headrace._host.context import JavaContext
from headrace._host.logger import Logger
from headrace._shipped import find
from headrace._shipped.component import Component
from headrace._shipped.properties import Dynamic, Property
from nifiapi.properties import ExpressionLanguageScope, PropertyDependency, PropertyDescriptor

if TYPE_CHECKING:
    from headrace._shipped.tls import Tls

_Copy = TypeVar("_Copy")
_Kind = TypeVar("_Kind", bound=Component)

_SCOPES = {
    "none": ExpressionLanguageScope.NONE,
    "environment": ExpressionLanguageScope.ENVIRONMENT,
    "attributes": ExpressionLanguageScope.FLOWFILE_ATTRIBUTES,
}


class Copies:
    """Each is made when it is first asked for. While a flow is only validated, a shipped one is not started."""

    def __init__(self, blueprints: Mapping[str, Any], link: Link, logger: Logger, *, running: bool = False) -> None:
        self._blueprints, self._link, self._logger, self._running = blueprints, link, logger, running
        self._made: dict[tuple[str, str], Any] = {}
        self._closing, self._lock = ExitStack(), threading.RLock()

    def make(self, kind: type[_Kind], settings: Mapping[str, Any]) -> _Kind:
        """A component, which has copies of its own. It is stopped when these are closed."""
        context = JavaContext(settings, descriptors(kind, settings["values"]), self._link)
        copies = Copies(settings["services"], self._link, self._logger, running=self._running)
        self._closing.callback(copies.close)
        component = kind(context.active_values(), self._logger, copies)
        if self._running:
            component.start()
            self._closing.callback(component.stop)
        return component

    def shipped(self, identifier: str, kind: type[_Kind]) -> _Kind:
        def make() -> _Kind:
            blueprint = self._blueprints[identifier]
            found = find(blueprint["class"])
            if found is None or not issubclass(found, kind):
                raise TypeError(f"{blueprint['name']} is not a {kind.__name__}")
            return self.make(found, blueprint)

        return self._once("shipped", identifier, make)

    def settings(self, identifier: str) -> Mapping[str, str | None]:
        """A service's properties. There are none if the flow lacks it, which the engine reports."""
        values: Mapping[str, str | None] = self._blueprints.get(identifier, {}).get("values", {})
        return values

    def native(self, identifier: str) -> NativeService:
        def make() -> NativeService:
            service = NativeService(json.dumps(self._blueprints[identifier]))
            self._closing.callback(service.close)
            return service

        return self._once("native", identifier, make)

    def tls(self, identifier: str) -> "Tls":
        def make() -> "Tls":
            from headrace._shipped.tls import Tls

            tls = Tls(*self.native(identifier).tls())
            self._closing.callback(tls.close)
            return tls

        return self._once("tls", identifier, make)

    def close(self) -> None:
        self._closing.close()

    def _once(self, form: str, identifier: str, make: Callable[[], _Copy]) -> _Copy:
        with self._lock:
            if (form, identifier) not in self._made:
                self._made[form, identifier] = make()
            made: _Copy = self._made[form, identifier]
            return made


def descriptors(kind: type[Component], keys: Collection[str]) -> dict[str, PropertyDescriptor]:
    return {key: _descriptor(key, each) for key, each in declarations(kind, keys).items()}


def declarations(kind: type[Component], keys: Collection[str]) -> dict[str, Property | Dynamic]:
    """The type's own properties, and what stands for each of the other keys."""
    fixed = {each.key: each for each in kind.declared(Property)}
    taken = {*fixed, *kind.ignores, *(key for each in fixed.values() for key in each.formerly)}
    return fixed | {key: each for each in kind.declared(Dynamic) for key in keys if key not in taken}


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

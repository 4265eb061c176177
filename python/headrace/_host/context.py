"""What stands behind a processor's `context`, in the place of NiFi's Java objects."""

import copy
from collections.abc import Mapping
from typing import Any

from headrace._core import Bindings, Link, PropertyValue
from headrace._host import java
from headrace._host.resources import Resource, Resources
from nifiapi.componentstate import Scope, StateException, StateMap
from nifiapi.properties import ExpressionLanguageScope, PropertyDescriptor


class StateStore:
    """The engine's store of one processor's state."""

    def __init__(self, link: Link) -> None:
        self._link = link

    def get(self, scope: Scope) -> StateMap:
        try:
            values, writes = self._link.get_state(scope is not Scope.LOCAL)
        except OSError as error:
            raise StateException("Get state failed") from error
        return StateMap(values, str(writes - 1) if writes else None)

    def set(self, scope: Scope, state: Mapping[str, str], if_written: int | None = None) -> bool:
        values = {key: value for key, value in state.items() if value is not None}
        if not all(isinstance(text, str) for entry in values.items() for text in entry):
            raise StateException("Set state failed: state holds only strings")
        try:
            return self._link.set_state(scope is not Scope.LOCAL, values, if_written)
        except OSError as error:
            raise StateException("Set state failed") from error

    def replace(self, scope: Scope, old: StateMap, state: Mapping[str, str]) -> bool:
        version = old.getStateVersion()
        return self.set(scope, state, 0 if version is None else int(version) + 1)


class Referent:
    """Resolves what a property's text refers to, on behalf of its `PropertyValue`."""

    def __init__(self, descriptor: PropertyDescriptor | None, link: Link) -> None:
        self._descriptor, self._link = descriptor, link
        self._definition = descriptor.resourceDefinition if descriptor else None

    def resource(self, text: str | None) -> Resource | None:
        return Resource(text, self._definition) if text and text.strip() and self._definition else None

    def resources(self, text: str | None) -> Resources:
        return Resources(text, self._definition)

    def service(self, text: str | None) -> Any:
        from headrace._host import services

        return None if text is None else services.connect(self._descriptor, text, self._link)


class JavaContext:
    """A snapshot of one processor's configuration."""

    def __init__(self, settings: Mapping[str, Any], descriptors: Mapping[str, PropertyDescriptor], link: Link) -> None:
        self._settings, self._link = settings, link
        self._bindings = Bindings(settings["parameters"], settings["variables"])
        self.state = StateStore(link)
        # The engine lists only the properties whose dependencies are met.
        self.descriptors = {name: descriptors[name] for name in settings["values"] if name in descriptors}
        self._values = {
            name: self._bindings.compile(
                settings["values"][name], has_expressions(descriptor), Referent(descriptor, link)
            )
            for name, descriptor in self.descriptors.items()
        }

    def active_values(self) -> dict[str, PropertyValue]:
        return dict(self._values)

    def active_descriptors(self) -> dict[PropertyDescriptor, str | None]:
        return {_as_reported(self.descriptors[name]): value.getValue() for name, value in self._values.items()}

    def getProperty(self, name: str) -> PropertyValue:
        return self._values.get(name) or PropertyValue(None)

    def getAllProperties(self) -> java.Map:
        return java.Map({name: value.getValue() for name, value in self._values.items()})

    def newPropertyValue(self, text: str | None) -> PropertyValue:
        return self._bindings.compile(text, True, Referent(None, self._link))

    def getName(self) -> str:
        return str(self._settings["name"])

    def getMaxConcurrentTasks(self) -> int:
        return int(self._settings["tasks"])

    def getAnnotationData(self) -> str | None:
        data: str | None = self._settings["annotation_data"]
        return data

    def yield_resources(self) -> None:
        self._link.back_off()


setattr(JavaContext, "yield", JavaContext.yield_resources)


def has_expressions(descriptor: PropertyDescriptor) -> bool:
    return descriptor.expressionLanguageScope is not ExpressionLanguageScope.NONE


def _as_reported(descriptor: PropertyDescriptor) -> PropertyDescriptor:
    """The copy that NiFi makes on the way back from Java."""
    reported: Any = copy.copy(descriptor)
    reported.expressionLanguageScope = descriptor.expressionLanguageScope.name
    reported.displayName = descriptor.displayName or descriptor.name
    return reported  # type: ignore[no-any-return]

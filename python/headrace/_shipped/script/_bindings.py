"""The Java objects that a script finds in its namespace, but for `session`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from headrace._core import PropertyValue
from headrace._host import java
from headrace._host.context import JavaContext, StateStore
from headrace._host.logger import Logger
from headrace._shipped.script._dialect import as_text
from nifiapi import componentstate
from nifiapi.componentstate import Scope


class Bean:
    """Jython offers a Java getter as a field too: `flowFile.size`."""

    def __getattr__(self, name: str) -> Any:
        for prefix in ("get", "is"):
            if getter := getattr(type(self), prefix + name[0].upper() + name[1:], None):
                return getter(self)
        raise AttributeError(f"Headrace's stand-in for {type(self).__name__} has no {name}")


def strings(entries: Mapping[Any, Any], what: str) -> dict[str, str]:
    """The entries as Java's `Map<String, String>` takes them. A null value is left out."""
    texts = {as_text(name): as_text(value) for name, value in entries.items() if value is not None}
    for name, value in texts.items():
        if not isinstance(name, str) or not isinstance(value, str):
            raise TypeError(f"the {what} {name!r} must be a string, not {type(value).__name__}")
    return texts


class Relationship(Bean):
    def __init__(self, name: str) -> None:
        self._name = name

    def getName(self) -> str:
        return self._name

    toString = __repr__ = getName


REL_SUCCESS, REL_FAILURE = Relationship("success"), Relationship("failure")


class Value(Bean):
    """Java's `PropertyValue`."""

    def __init__(self, value: PropertyValue) -> None:
        self._value = value
        self.isSet, self.isExpressionLanguagePresent = value.isSet, value.isExpressionLanguagePresent
        self.asInteger = self.asLong = value.asInteger
        self.asFloat = self.asDouble = value.asFloat
        self.asBoolean, self.asTimePeriod, self.asDataSize = value.asBoolean, value.asTimePeriod, value.asDataSize

    def getValue(self) -> str | None:
        return self._value.getValue()

    def evaluateAttributeExpressions(self, *sources: Any) -> Value:
        """Each source is a FlowFile or a map."""
        attributes: dict[str, str] = {}
        for source in filter(None, sources):
            attributes |= strings(source if isinstance(source, Mapping) else source.getAttributes(), "attribute")
        return Value(self._value.evaluateAttributeExpressions(attributes))

    def toString(self) -> str:
        return java.to_string(self.getValue())

    __repr__ = toString


class Descriptor(Bean):
    def __init__(self, name: str, is_dynamic: bool) -> None:
        self._name, self._is_dynamic = name, is_dynamic

    def getName(self) -> str:
        return self._name

    getDisplayName = getName

    def isDynamic(self) -> bool:
        return self._is_dynamic


class StateMap(componentstate.StateMap, Bean):
    def getVersion(self) -> int:
        return -1 if self._version is None else int(self._version)

    def toMap(self) -> Any:
        return java.Map(self._values)


class StateManager:
    def __init__(self, store: StateStore) -> None:
        self._store = store

    def getState(self, scope: Scope) -> StateMap:
        state = self._store.get(scope)
        return StateMap(state.toMap(), state.getStateVersion())

    def setState(self, state: Mapping[str, str], scope: Scope) -> None:
        self._store.set(scope, strings(state, "state entry"))

    def replace(self, old: StateMap, state: Mapping[str, str], scope: Scope) -> bool:
        return self._store.replace(scope, old, strings(state, "state entry"))

    def clear(self, scope: Scope) -> None:
        self._store.set(scope, {})


class Context(Bean):
    def __init__(self, context: JavaContext, dynamic: Mapping[str, object]) -> None:
        self._context, self._dynamic = context, dynamic
        self.has_yielded = False

    def getProperty(self, key: str | Descriptor) -> Value:
        return Value(self._context.getProperty(key if isinstance(key, str) else key.getName()))

    def getProperties(self) -> java.Map:
        return java.Map({Descriptor(key, key in self._dynamic): text for key, text in self.getAllProperties().items()})

    def getAllProperties(self) -> java.Map:
        return self._context.getAllProperties()

    def newPropertyValue(self, text: str | None) -> Value:
        return Value(self._context.newPropertyValue(text))

    def getName(self) -> str:
        return self._context.getName()

    def getMaxConcurrentTasks(self) -> int:
        return self._context.getMaxConcurrentTasks()

    def getAvailableRelationships(self) -> java.HashSet:
        return java.HashSet([REL_SUCCESS, REL_FAILURE])

    def getStateManager(self) -> StateManager:
        return StateManager(self._context.state)

    def yield_resources(self) -> None:
        """`yield`, which is no name in Python 3."""
        self.has_yielded = True
        self._context.yield_resources()


class Log:
    """Java's logger also takes its arguments as one array."""

    def __init__(self, logger: Logger) -> None:
        self._logger = logger

    def __getattr__(self, name: str) -> Any:
        method = getattr(self._logger, name)

        def call(*arguments: Any) -> Any:
            spread = (each if at and isinstance(each, list | tuple) else [each] for at, each in enumerate(arguments))
            return method(*(as_text(item) for items in spread for item in items))

        return call

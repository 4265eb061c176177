"""State that outlives a processor's instance: strings to strings, written at once."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from headrace._host.context import StateStore


class Scope(Enum):
    """Whether every node of a cluster shares the state, or each has its own."""

    CLUSTER = 1
    LOCAL = 2


class StateException(Exception):
    """The state could not be read or written."""


class StateMap:
    """The state as it was when it was read."""

    def __init__(self, values: Mapping[str, str], version: str | None) -> None:
        self._values = values
        self._version = version

    def get(self, key: str) -> str | None:
        return self._values.get(key)

    def toMap(self) -> dict[str, str]:
        return dict(self._values)

    def getStateVersion(self) -> str | None:
        """Changes with every write, and is `None` before the first."""
        return self._version


class StateManager:
    """Reads and writes the state of one processor in a flow."""

    def __init__(self, java_state_manager: StateStore) -> None:
        self._store = java_state_manager

    def getState(self, scope: Scope) -> StateMap:
        return self._store.get(scope)

    def setState(self, state: Mapping[str, str], scope: Scope) -> None:
        self._store.set(scope, state)

    def replace(self, oldValue: StateMap, newValue: Mapping[str, str], scope: Scope) -> None:
        """Sets the state unless it has changed since `oldValue` was read. As in NiFi, it does not say which."""
        self._store.replace(scope, oldValue, newValue)

    def clear(self, scope: Scope) -> None:
        self._store.set(scope, {})

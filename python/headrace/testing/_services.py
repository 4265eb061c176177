"""Makes a controller service out of a test's function or canned answer."""

import inspect
from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any

from headrace.testing._stand_ins import Alarm, Misuse


class Imitation:
    """The engine calls it with the name of a method below, and that method's subject."""

    def __init__(self, name: str, stand_in: Any, alarm: Alarm, on_outage: Alarm) -> None:
        self._name, self._alarm, self._on_outage = name, alarm, on_outage
        self._stand_in: Any = {} if stand_in is None else list(stand_in) if isinstance(stand_in, Iterator) else stand_in

    @property
    def looks_up_by_key(self) -> bool:
        """Whether a lookup needs the coordinate `key`, as it does unless a function names others."""
        try:
            inspect.signature(self._stand_in).bind(key="")
        except (TypeError, ValueError):
            return not callable(self._stand_in)
        return True

    def __call__(self, question: str, subject: Any) -> object:
        try:
            return getattr(self, question)(subject)
        except BaseException as error:
            is_outage = isinstance(error, Exception) and not isinstance(error, AssertionError | Misuse)
            (self._on_outage if is_outage else self._alarm)(error)
            raise

    def lookup(self, coordinates: dict[str, object]) -> object:
        return self._stand_in(**coordinates) if callable(self._stand_in) else self._entry(coordinates["key"])

    def schema(self, name: str) -> object:
        return self._entry(name)

    def read(self, flowfile: object) -> object:
        return self._answer(flowfile, list | tuple, "a record reader needs a function, or a list of dicts")

    def write(self, records: object) -> object:
        return self._answer(records, str | bytes, "a record writer needs a function, text or bytes")

    def send(self, records: object) -> None:
        if self._stand_in != {}:
            self._answer(records, (), "a record sink needs a function, such as a list's `extend`")

    def get(self, key: str) -> object:
        value = self._entry(key)
        return value.encode() if isinstance(value, str) else value

    def put(self, entry: tuple[str, bytes]) -> None:
        self._cache().update([entry])

    def remove(self, key: str) -> None:
        self._cache().pop(key, None)

    def _entry(self, key: object) -> object:
        found = self._answer(key, Mapping, "a lookup, a schema registry or a cache needs a function or a dict")
        return found if callable(self._stand_in) else found.get(key, found.get(str(key)))

    def _answer(self, subject: object, canned_type: Any, need: str) -> Any:
        if callable(self._stand_in):
            return self._stand_in(subject)
        if not isinstance(self._stand_in, canned_type):
            raise Misuse(f"the stand-in for {self._name!r} will not do: {need}")
        return self._stand_in

    def _cache(self) -> MutableMapping[str, bytes]:
        if not isinstance(self._stand_in, MutableMapping):
            raise Misuse(f"the stand-in for {self._name!r} will not do: a cache that is written to needs a dict")
        return self._stand_in

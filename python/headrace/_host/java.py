"""Stand-ins for the few Java classes that processors reach through `jvm`, or are handed by NiFi."""

from __future__ import annotations

import importlib
import importlib.util
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from types import ModuleType
from typing import Any, NamedTuple


class JavaIterator:
    def __init__(self, items: Iterable[Any]) -> None:
        self._left = list(items)[::-1]

    def hasNext(self) -> bool:
        return bool(self._left)

    def next(self) -> Any:
        return self._left.pop()

    def __iter__(self) -> Iterator[Any]:
        while self._left:
            yield self._left.pop()


class ArrayList(list[Any]):
    def __init__(self, items: Iterable[Any] | int = ()) -> None:
        super().__init__(() if isinstance(items, int) else items)

    def add(self, item: Any) -> bool:
        self.append(item)
        return True

    def addAll(self, items: Iterable[Any]) -> None:
        for item in items:
            self.add(item)

    def get(self, index: int) -> Any:
        return self[index]

    def size(self) -> int:
        return len(self)

    def isEmpty(self) -> bool:
        return not self

    def contains(self, item: Any) -> bool:
        return item in self

    def iterator(self) -> JavaIterator:
        return JavaIterator(self)

    def toArray(self) -> list[Any]:
        return list(self)


class HashSet(ArrayList):
    def __init__(self, items: Iterable[Any] = ()) -> None:
        super().__init__(dict.fromkeys(items))

    def add(self, item: Any) -> bool:
        return item not in self and super().add(item)


class Entry(NamedTuple):
    key: Any
    value: Any

    def getKey(self) -> Any:
        return self.key

    def getValue(self) -> Any:
        return self.value


class Map(Mapping[Any, Any]):
    """A read-only Java map as Python sees one: it has both sets of methods, and a missing key gives `None`."""

    def __init__(self, entries: Mapping[Any, Any] | None = None) -> None:
        self._entries = dict(entries or {})

    def __getitem__(self, key: Any) -> Any:
        return self._entries.get(key)

    def __contains__(self, key: object) -> bool:
        return key in self._entries

    def __iter__(self) -> Iterator[Any]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return repr(self._entries)

    def get(self, key: Any, default: Any = None) -> Any:
        return self._entries.get(key, default)

    getOrDefault = get
    containsKey = __contains__
    size = __len__

    def containsValue(self, value: Any) -> bool:
        return value in self._entries.values()

    def isEmpty(self) -> bool:
        return not self._entries

    def keySet(self) -> HashSet:
        return HashSet(self._entries)

    def entrySet(self) -> ArrayList:
        return ArrayList(map(Entry._make, self._entries.items()))

    def toString(self) -> str:
        return to_string(self)


class HashMap(Map, MutableMapping[Any, Any]):
    def __setitem__(self, key: Any, value: Any) -> None:
        self._entries[key] = value

    def __delitem__(self, key: Any) -> None:
        self.remove(key)

    def put(self, key: Any, value: Any) -> Any:
        previous, self[key] = self[key], value
        return previous

    def putAll(self, entries: Mapping[Any, Any]) -> None:
        self._entries.update(entries)

    def remove(self, key: Any) -> Any:
        return self._entries.pop(key, None)


class Optional:
    def __init__(self, value: Any) -> None:
        self._value = value

    def isPresent(self) -> bool:
        return self._value is not None

    def isEmpty(self) -> bool:
        return self._value is None

    def get(self) -> Any:
        if self._value is None:
            raise LookupError("No value present")
        return self._value

    orElseThrow = get

    def orElse(self, other: Any) -> Any:
        return other if self._value is None else self._value

    def toString(self) -> str:
        return "Optional.empty" if self._value is None else f"Optional[{to_string(self._value)}]"

    __repr__ = toString


def to_string(value: Any) -> str:
    """A Python value as Java prints its counterpart."""
    if value is None or isinstance(value, bool):
        return "null" if value is None else str(value).lower()
    if isinstance(value, float):
        return _double_to_string(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{to_string(key)}={to_string(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(to_string, value)) + "]"
    return value if isinstance(value, str) else str(value)


def _double_to_string(number: float) -> str:
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return float.__repr__(number)
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
    shortest = next(text for digits in range(1, 17) if float(text := f"{number:.{digits}e}") == number)
    mantissa, _, exponent = shortest.partition("e")
    return f"{mantissa}E{int(exponent)}"


class Builder:
    """One of NiFi's builders. It collects the arguments of the `nifiapi` class that has the same name."""

    def __init__(self, target: str, setters: Mapping[str, str], **arguments: Any) -> None:
        self._target, self._setters, self._arguments = target, setters, arguments

    def __getattr__(self, setter: str) -> Callable[[Any], Builder]:
        if setter not in self._setters:
            raise AttributeError(f"Headrace's stand-in for {self._target}.Builder has no method {setter}")

        def set_argument(value: Any) -> Builder:
            self._arguments[self._setters[setter]] = value
            return self

        return set_argument

    def build(self) -> Any:
        return _load(self._target)(**self._arguments)


class DescriptorBuilder(Builder):
    def __init__(self) -> None:
        setters = {name: name for name in ("name", "description", "required", "sensitive", "dynamic")} | {
            "displayName": "display_name",
            "defaultValue": "default_value",
            "allowableValues": "allowable_values",
            "expressionLanguageSupported": "expression_language_scope",
        }
        super().__init__("nifiapi.properties:PropertyDescriptor", setters, description="", validators=[])

    def addValidator(self, validator: Any) -> DescriptorBuilder:
        self._arguments["validators"].append(validator)
        return self


def _relationship_builder() -> Builder:
    setters = {"name": "name", "description": "description", "autoTerminateDefault": "auto_terminated"}
    return Builder("nifiapi.relationship:Relationship", setters, description="")


def _result_builder() -> Builder:
    setters = {name: name for name in ("subject", "explanation", "valid", "input")}
    return Builder("nifiapi.properties:ValidationResult", setters)


def _load(target: str) -> Any:
    module, _, name = target.partition(":")
    loaded = importlib.import_module(module)
    return getattr(loaded, name) if name else loaded


# A string is imported on first use, because `nifiapi` itself imports this module.
_CLASSES: dict[str, Any] = {
    "java.util.ArrayList": ArrayList,
    "java.util.HashMap": HashMap,
    "java.util.HashSet": HashSet,
    "java.util.LinkedHashMap": HashMap,
    "java.util.LinkedHashSet": HashSet,
    "org.apache.nifi.components.PropertyDescriptor.Builder": DescriptorBuilder,
    "org.apache.nifi.components.ValidationResult.Builder": _result_builder,
    "org.apache.nifi.components.Validator": "headrace._host.validators",
    "org.apache.nifi.components.state.Scope": "nifiapi.componentstate:Scope",
    "org.apache.nifi.expression.ExpressionLanguageScope": "nifiapi.properties:ExpressionLanguageScope",
    "org.apache.nifi.processor.Relationship.Builder": _relationship_builder,
    "org.apache.nifi.processor.util.StandardValidators": "headrace._host.validators",
}


class Package:
    """A dotted Java name. Any name can be spelt; using one that has no stand-in is refused."""

    def __init__(self, path: str) -> None:
        self._path = path

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        path = f"{self._path}.{name}".lstrip(".")
        found = _CLASSES.get(path) or Package(path)
        return _load(found) if isinstance(found, str) else found

    def __call__(self, *arguments: Any) -> Any:
        raise NotImplementedError(f"Headrace has no JVM, and no stand-in for {self._path}")


JVM = Package("")


class Gateway:
    jvm = JVM

    def new_array(self, java_class: Any, length: int) -> list[Any]:
        return [None] * length

    def get_method(self, target: Any, name: str) -> Any:
        return getattr(target, name)


GATEWAY = Gateway()


def provide_py4j() -> None:
    """Makes `py4j` importable, as it is in NiFi, for processors that name its types or catch its errors."""
    if importlib.util.find_spec("py4j"):
        return
    error = type("Py4JError", (Exception,), {})
    members: dict[str, dict[str, type]] = {
        "py4j.protocol": {
            "Py4JError": error,
            **{name: type(name, (error,), {}) for name in ("Py4JJavaError", "Py4JNetworkError")},
        },
        "py4j.java_collections": {"JavaMap": Map, "JavaList": ArrayList, "JavaSet": HashSet},
        "py4j.java_gateway": {"JavaGateway": Gateway, "JVMView": Package, "JavaObject": type("JavaObject", (), {})},
    }
    package = sys.modules["py4j"] = ModuleType("py4j")
    for name, contents in members.items():
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(contents)
        setattr(package, name.partition(".")[2], module)

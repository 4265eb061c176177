"""What `asControllerService()` gives: an object with a Java interface's methods, each a call to the engine."""

import json
from collections.abc import Mapping
from typing import Any

from headrace._core import Link
from headrace._host import java, jdbc
from nifiapi.properties import PropertyDescriptor


class ServiceError(Exception):
    """A controller service could not answer."""


class Service:
    def __init__(self, property: str, identifier: str, link: Link) -> None:
        self._property, self._identifier, self._link = property, identifier, link

    def getIdentifier(self) -> str:
        return self._identifier

    def _call(self, method: str, *arguments: object) -> Any:
        try:
            return self._link.call_service(self._property, method, json.dumps(arguments, default=str, allow_nan=False))
        except RuntimeError as error:
            raise ServiceError(f"{self._property}: {error}") from None


class Record(java.Map):
    """A record that a lookup has found. It is a mapping too."""

    def getValue(self, name: str) -> Any:
        return _from_json(self[name])

    def getAsString(self, name: str) -> str | None:
        return None if self[name] is None else java.to_string(self[name])

    def getAsInt(self, name: str) -> int | None:
        return None if self[name] is None else int(self[name])

    def getAsDouble(self, name: str) -> float | None:
        return None if self[name] is None else float(self[name])

    getAsLong, getAsFloat = getAsInt, getAsDouble

    def getAsBoolean(self, name: str) -> bool | None:
        return None if self[name] is None else str(self[name]).lower() == "true"

    def getRawFieldNames(self) -> java.HashSet:
        return self.keySet()

    def toMap(self) -> java.Map:
        return java.Map(self)


class LookupService(Service):
    def lookup(self, coordinates: Mapping[str, Any], context: Mapping[str, str] | None = None) -> java.Optional:
        return java.Optional(_from_json(self._call("lookup", dict(coordinates), dict(context or {}))))

    def getRequiredKeys(self) -> java.HashSet:
        return java.HashSet(self._call("getRequiredKeys"))


class DBCPService(Service):
    def getConnection(self, attributes: Mapping[str, str] | None = None) -> jdbc.Connection:
        return jdbc.Connection(self._call, dict(attributes or {}))


# The engine has a list of the same names, and refuses any other when it validates.
_INTERFACES: dict[str, type[Service]] = {
    "DBCPService": DBCPService,
    "LookupService": LookupService,
    "RecordLookupService": LookupService,
    "StringLookupService": LookupService,
}


def connect(descriptor: PropertyDescriptor | None, identifier: str, link: Link) -> Service:
    if descriptor is None or descriptor.controllerServiceDefinition is None:
        raise ServiceError("only a property with a controller_service_definition names a service")
    interface = descriptor.controllerServiceDefinition.rpartition(".")[2]
    if interface not in _INTERFACES:
        raise NotImplementedError(f"Headrace does not hand a {interface} to Python processors")
    return _INTERFACES[interface](descriptor.name, identifier, link)


def _from_json(value: Any) -> Any:
    return Record(value) if isinstance(value, dict) else value

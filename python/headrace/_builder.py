"""A flow definition that is put together in code."""

import difflib
import json
import uuid
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from headrace import _core
from headrace._errors import HeadraceError, InvalidFlow
from headrace._service import Service
from headrace._values import Setting, as_list, require, text_of

Json: TypeAlias = dict[str, Any]
Properties: TypeAlias = Mapping[str, Setting | Service]
ProcessorType: TypeAlias = str | type | Callable[..., Any]

_NIFI_VERSION = "2.11.0"
_LISTS = {
    "PROCESSOR": "processors",
    "INPUT_PORT": "inputPorts",
    "OUTPUT_PORT": "outputPorts",
    "CONNECTION": "connections",
    "CONTROLLER_SERVICE": "controllerServices",
}


class Component:
    """A processor or a port of a flow that is being built.

    `a >> b` connects them and gives `b`. `a["failure"] >> b` picks the relationship, where it is not obvious.
    """

    def __init__(self, builder: "Builder", entry: Json, relationships: list[str] | None) -> None:
        self._builder = builder
        self._entry = entry
        self._relationships = relationships  # `None` where they cannot be known before a run installs the type.
        self._selected: list[str] | None = None

    @property
    def name(self) -> str:
        return str(self._entry["name"])

    def __getitem__(self, relationships: str | tuple[str, ...]) -> "Component":
        selection = Component(self._builder, self._entry, self._relationships)
        selection._selected = self._checked(as_list(relationships, "[]"))
        return selection

    def __rshift__(self, destination: "Component") -> "Component":
        if not isinstance(destination, Component):
            raise TypeError(f">> leads to what flow.add or flow.output gives, not to {destination!r}")
        if destination._builder is not self._builder:
            raise HeadraceError(f"{self.name!r} and {destination.name!r} are in different flows")
        if self._entry["componentType"] == "OUTPUT_PORT" or destination._entry["componentType"] == "INPUT_PORT":
            raise HeadraceError("nothing leads out of an output port, or into an input port")
        self._builder.connect(self._entry, self._selected or self._obvious(), destination._entry)
        return destination

    def _checked(self, names: Iterable[str]) -> list[str]:
        names = list(names)
        for name in names:
            if self._relationships is not None and name not in self._relationships:
                raise HeadraceError(f"{self.name!r} has no relationship {name!r}; {_advice(name, self._relationships)}")
        return names

    def _obvious(self) -> list[str]:
        if self._entry["componentType"] != "PROCESSOR":
            return [""]
        if self._relationships is None or "success" in self._relationships:
            return ["success"]
        aside = {"failure", "original", *self._entry["autoTerminatedRelationships"]}
        left = [name for name in self._relationships if name not in aside]
        if len(left) != 1:
            raise HeadraceError(f"say which relationship of {self.name!r} to connect: one of {self._relationships}")
        return left

    def __repr__(self) -> str:
        return f"<Component {self.name!r}>"


class Builder:
    """Keeps the document in the form of NiFi's own downloads, with every field that NiFi's import reads."""

    def __init__(self, name: str, setup: _core.Setup, parameters: Mapping[str, str]) -> None:
        self.revision = 0
        """Goes up with every change."""
        self._parsed: tuple[int, _core.Definition] | None = None
        self._setup = setup
        self._parameters = dict(parameters)
        self._secret_parameters: set[str] = set()
        self._services: dict[Service, str] = {}
        self._group: Json = {
            "identifier": str(uuid.uuid5(uuid.NAMESPACE_OID, name)),
            "name": name,
            "comments": "",
            "componentType": "PROCESS_GROUP",
            "position": {"x": 0.0, "y": 0.0},
            "flowFileConcurrency": "UNBOUNDED",
            "flowFileOutboundPolicy": "STREAM_WHEN_AVAILABLE",
            "executionEngine": "INHERITED",
            "scheduledState": "ENABLED",
            "maxConcurrentTasks": 1,
            "statelessFlowTimeout": "1 min",
            "defaultFlowFileExpiration": "0 sec",
            "defaultBackPressureObjectThreshold": 10_000,
            "defaultBackPressureDataSizeThreshold": "1 GB",
            **{key: [] for key in [*_LISTS.values(), "processGroups", "remoteProcessGroups", "funnels", "labels"]},
        }

    def definition(self) -> _core.Definition:
        if not self._parsed or self._parsed[0] != self.revision:
            self._parsed = (self.revision, _core.Definition.parse(json.dumps(self.document())))
        return self._parsed[1]

    def document(self) -> Json:
        name = self._group["name"]
        parameters = [
            {"name": key, "value": self._parameters.get(key), "sensitive": key in self._secret_parameters}
            for key in sorted({*self._parameters, *self._secret_parameters, *self._referenced_parameters()})
        ]
        context = {"name": name, "parameters": parameters, "inheritedParameterContexts": []}
        return {
            "flowEncodingVersion": "1.0",
            "flowContents": {**self._group, "parameterContextName": name} if parameters else self._group,
            "externalControllerServices": {},
            "parameterContexts": {name: {**context, "componentType": "PARAMETER_CONTEXT"}} if parameters else {},
            "parameterProviders": {},
        }

    def port(self, kind: str, name: str, function: str) -> Component:
        require(name, str, "a port's name is text")
        entry = next((port for port in self._group[_LISTS[kind]] if port["name"] == name), None) or self._enter(
            kind,
            name,
            type=kind,
            concurrentlySchedulableTaskCount=1,
            scheduledState="ENABLED",
            allowRemoteAccess=False,
            portFunction=function,
        )
        if function == "FAILURE" and entry["portFunction"] != function:
            entry["portFunction"] = function
            self.revision += 1
        return Component(self, entry, [])

    def processor(
        self, type_name: str, properties: Properties, name: str | None, terminate: list[str], settings: Json
    ) -> Component:
        texts = self._texts(properties)
        spec, relationships, known = self._setup.describe(type_name, list(texts.items()), service=False)
        if relationships is None and known:
            dynamic = [key for key in texts if _declared(spec, key) is None]
            relationships = [declared["name"] for declared in spec["relationships"]] + dynamic
        fields = self._configured(spec, texts, loaded=known)
        unplaced = Component(self, {"name": name or spec["type"]}, relationships)
        by_default = [declared["name"] for declared in spec["relationships"] if declared["auto_terminated"]]
        fields["autoTerminatedRelationships"] = list(dict.fromkeys(unplaced._checked(terminate) + by_default))
        unplaced._checked(settings["retriedRelationships"])
        entry = self._enter(
            "PROCESSOR",
            name or self._free_name(spec["type"]),
            **fields,
            **settings,
            style={},
            schedulingStrategy="TIMER_DRIVEN",
            executionNode="ALL",
            runDurationMillis=0,
            yieldDuration="1 sec",
            bulletinLevel="WARN",
            scheduledState="ENABLED",
            backoffMechanism="PENALIZE_FLOWFILE",
            maxBackoffPeriod="10 mins",
        )
        return Component(self, entry, relationships)

    def connect(self, source: Json, relationships: list[str], destination: Json) -> None:
        def end(entry: Json) -> Json:
            group = entry["groupIdentifier"]
            return {"id": entry["identifier"], "type": entry["componentType"], "groupId": group, "name": entry["name"]}

        # A cell that is run again must not double the FlowFiles.
        ends = (end(source), end(destination))
        for known in self._group["connections"]:
            if (known["source"], known["destination"]) == ends:
                relationships = [name for name in relationships if name not in known["selectedRelationships"]]
        if not relationships:
            return
        if "schedulingPeriod" in destination and destination is not source:
            destination["schedulingPeriod"] = "0 sec"
        if terminated := source.get("autoTerminatedRelationships"):
            source["autoTerminatedRelationships"] = [name for name in terminated if name not in relationships]
        connection = self._enter(
            "CONNECTION",
            "",
            source=end(source),
            destination=end(destination),
            selectedRelationships=relationships,
            backPressureObjectThreshold=10_000,
            backPressureDataSizeThreshold="1 GB",
            flowFileExpiration="0 sec",
            prioritizers=[],
            bends=[],
            labelIndex=0,
            zIndex=0,
            loadBalanceStrategy="DO_NOT_LOAD_BALANCE",
            loadBalanceCompression="DO_NOT_COMPRESS",
        )
        del connection["position"]

    def service(self, service: Service) -> str:
        """The identifier of the service, which joins the flow when it is first used."""
        if service not in self._services:
            texts = self._texts(service.properties)
            spec, _, _ = self._setup.describe(service.type, [], service=True)
            fields = self._configured(spec, texts, loaded=True)
            entry = self._enter("CONTROLLER_SERVICE", service.id, **fields, scheduledState="ENABLED")
            self._services[service] = entry["identifier"]
        return self._services[service]

    def _texts(self, properties: Properties) -> dict[str, str]:
        texts = {
            key: self.service(value) if isinstance(value, Service) else text_of(key, value)
            for key, value in properties.items()
        }
        return {key: text for key, text in texts.items() if text is not None}

    def _configured(self, spec: Json, texts: dict[str, str], *, loaded: bool) -> Json:
        """The fields that a processor and a service have in common."""
        dynamic = next((declared for declared in spec["properties"] if declared["dynamic"]), None)
        descriptors = {}
        # A type that could not be loaded has not said which of its properties are sensitive.
        for key, text in texts.items() if loaded else ():
            declared = _declared(spec, key)
            if declared is None:
                _refuse_misspelling(spec, key, takes_any=dynamic is not None)
            like = declared or dynamic or {}
            if like.get("service"):
                texts[key] = self._service_called(text)
            descriptors[key] = {
                "name": key,
                "displayName": key,
                "identifiesControllerService": bool(like.get("service")),
                "sensitive": bool(like.get("sensitive")),
                "dynamic": declared is None,
            }
            if like.get("sensitive"):
                self._secret_parameters.update(_core.parameter_references(text))
        native = bool(spec["package"])
        return {
            "type": f"{spec['package']}.{spec['type']}" if native else spec["type"],
            "bundle": {
                "group": "org.apache.nifi",
                "artifact": spec["bundle"] if native else "python-extensions",
                "version": _NIFI_VERSION if native else spec["version"],
            },
            "properties": texts,
            "propertyDescriptors": descriptors,
        }

    def _service_called(self, text: str) -> str:
        """The identifier for text in a service's place. Unknown text may name a service of the importing NiFi."""
        for service, identifier in self._services.items():
            if service.id == text:
                return identifier
        try:
            self._setup.describe(text, [], service=True)
        except InvalidFlow:
            return text
        raise HeadraceError(f"{text!r} is a type of service; give the property headrace.Service({text!r})")

    def _referenced_parameters(self) -> set[str]:
        components = self._group["processors"] + self._group["controllerServices"]
        texts = (text for component in components for text in component["properties"].values())
        return {name for text in texts for name in _core.parameter_references(text)}

    def _free_name(self, name: str) -> str:
        taken = {processor["name"] for processor in self._group["processors"]}
        candidates = [name, *(f"{name} {number}" for number in range(2, len(taken) + 2))]
        return next(candidate for candidate in candidates if candidate not in taken)

    def _enter(self, kind: str, name: str, **fields: Any) -> Json:
        self.revision += 1
        group = self._group["identifier"]
        # The same code gives the same identifiers, so that saved files compare well.
        identifier = str(uuid.uuid5(uuid.UUID(group), str(self.revision)))
        entry = {"identifier": identifier, "groupIdentifier": group, "name": name, "componentType": kind}
        entry |= {"position": {"x": 0.0, "y": 0.0}, **fields}
        self._group[_LISTS[kind]].append(entry)
        return entry


def _declared(spec: Json, key: str) -> Json | None:
    return next((each for each in spec["properties"] if key == each["name"] or key in each["former_names"]), None)


def _refuse_misspelling(spec: Json, key: str, *, takes_any: bool) -> None:
    names = [declared["name"] for declared in spec["properties"] if not declared["dynamic"]]
    if takes_any:
        # Any name is allowed, so only a near miss of a name of several words is taken for a slip.
        phrases = [name.lower() for name in names if " " in name]
        if " " not in key or not difflib.get_close_matches(key.lower(), phrases, cutoff=0.9):
            return
    raise HeadraceError(f"{spec['type']} has no property {key!r}; {_advice(key, names)}")


def _advice(word: str, known: list[str]) -> str:
    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word.lower(), by_lower, n=1)
    return f"did you mean {by_lower[close[0]]!r}?" if close else f"it has {known}"

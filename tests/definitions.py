"""Builds the JSON of flow definitions, in the shape of NiFi's downloads."""

from itertools import pairwise

UPDATE_ATTRIBUTE = "org.apache.nifi.processors.attributes.UpdateAttribute"


def processor(identifier, properties=None, type=UPDATE_ATTRIBUTE, **fields):
    return {"identifier": identifier, "name": identifier, "type": type, "properties": properties or {}, **fields}


def port(identifier, **fields):
    return {"identifier": identifier, "name": identifier, **fields}


def connection(source, destination, relationship="", **fields):
    return {
        "identifier": f"{source}-{destination}",
        "source": {"id": source},
        "destination": {"id": destination},
        "selectedRelationships": [relationship],
        **fields,
    }


def chain(*processors, name="orders", **fields):
    """A group that leads from the port `in`, through each processor's `success`, to the port `out`."""
    names = ["in", *(processor["identifier"] for processor in processors), "out"]
    return {
        "identifier": name,
        "name": name,
        "inputPorts": [port("in")],
        "outputPorts": [port("out")],
        "processors": list(processors),
        "connections": [connection(a, b, "" if a == "in" else "success") for a, b in pairwise(names)],
        **fields,
    }


def around(child, name="outer", **fields):
    """A group that passes everything through `child`. Their ports have the same identifiers."""
    inside = {"groupId": child["identifier"]}
    connections = [
        connection("in", "in") | {"destination": {"id": "in", **inside}},
        connection("out", "out") | {"source": {"id": "out", **inside}},
    ]
    return chain(name=name, processGroups=[child], connections=connections, **fields)


def context(name, values, inherits=(), sensitive=()):
    parameters = [{"name": key, "value": value, "sensitive": key in sensitive} for key, value in values.items()]
    return {"name": name, "parameters": parameters, "inheritedParameterContexts": list(inherits)}


def download(group, *contexts, **fields):
    return {"flowContents": group, "parameterContexts": {context["name"]: context for context in contexts}, **fields}

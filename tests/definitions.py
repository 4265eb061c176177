"""Builds the JSON of flow definitions, in the shape of NiFi's downloads, and has one flow in each XML format."""

from itertools import pairwise

UPDATE_ATTRIBUTE = "org.apache.nifi.processors.attributes.UpdateAttribute"

TEMPLATE = f"""<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<template encoding-version="1.3"><name>orders</name><snippet>
  <inputPorts><id>i</id><parentGroupId>g</parentGroupId><name>in</name></inputPorts>
  <outputPorts><id>o</id><name>out</name></outputPorts>
  <processors><id>p</id><name>tag</name><type>{UPDATE_ATTRIBUTE}</type><state>RUNNING</state>
    <config><properties>
      <entry><key>Delete Attributes Expression</key></entry>
      <entry><key>region</key><value>Z&#252;rich &amp; <![CDATA[<Bern>]]> </value></entry>
    </properties></config>
    <relationships><autoTerminate>false</autoTerminate><name>success</name></relationships>
  </processors>
  <connections><id>a</id><source><id>i</id></source><destination><id>p</id></destination></connections>
  <connections><id>b</id><source><id>p</id></source><destination><id>o</id></destination>
    <selectedRelationships>success</selectedRelationships></connections>
</snippet></template>"""

FLOW_XML = f"""<flowController encoding-version="1.4">
  <parameterContexts>
    <parameterContext><id>c1</id><name>main</name><inheritedParameterContextId>c2</inheritedParameterContextId>
    </parameterContext>
    <parameterContext><id>c2</id><name>base</name>
      <parameter><name>Region</name><sensitive>false</sensitive><value>Zürich</value></parameter>
      <parameter><name>Key</name><sensitive>true</sensitive><value>enc{{c0ffee}}</value></parameter>
    </parameterContext>
  </parameterContexts>
  <rootGroup><id>g</id><name>orders</name><parameterContextId>c1</parameterContextId>
    <variable name="other" value="&lt;Bern>"/>
    <inputPort><id>i</id><name>in</name></inputPort><outputPort><id>o</id><name>out</name></outputPort>
    <processor><id>p</id><name>tag</name><class>{UPDATE_ATTRIBUTE}</class>
      <property><name>region</name><value>#{{Region}} &amp; ${{other}} </value></property></processor>
    <connection><id>a</id><sourceId>i</sourceId><destinationId>p</destinationId><relationship/></connection>
    <connection><id>b</id><sourceId>p</sourceId><destinationId>o</destinationId><relationship>success</relationship>
    </connection>
  </rootGroup>
</flowController>"""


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

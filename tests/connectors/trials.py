"""Short ways to try one processor against a server."""

from pathlib import Path

from serving import eventually

import headrace as hr
from headrace.testing import Runner

STORES = Path(__file__).parents[1] / "stores"
TRUST = {
    "Truststore Filename": str(STORES / "trust.p12"),
    "Truststore Type": "PKCS12",
    "Truststore Password": "apachenifi",
}
KEYS = {"Keystore Filename": str(STORES / "client.p12"), "Keystore Type": "PKCS12", "Keystore Password": "apachenifi"}
JSON = {"Record Reader": hr.Service("JsonTreeReader"), "Record Writer": hr.Service("JsonRecordSetWriter")}


def tls(properties=TRUST):
    return hr.Service("StandardSSLContextService", properties)


def once(type, properties, content="text", attributes=None):
    """The relationship and the FlowFile that come of one FlowFile."""
    with Runner(type, properties) as runner:
        runner.enqueue(content, attributes)
        runner.run()
        [outcome] = [(way, file) for way, files in runner.outputs.items() for file in files]
        return outcome


def polled(runner, count, relationship="success"):
    eventually(lambda: runner.run(1) or len(runner[relationship]) >= count, "too little came")
    return runner[relationship]


def problems(type, properties):
    with Runner(type, properties) as runner:
        return [(problem.kind, problem.message) for problem in runner.validate()]


def assert_has(file, attributes):
    assert {name: file.attributes.get(name) for name in attributes} == attributes


def outputs(type, properties, content="", attributes=None):
    """What comes of one FlowFile, by relationship."""
    with Runner(type, properties) as runner:
        runner.enqueue(content, attributes)
        runner.run()
        return {way: files for way, files in runner.outputs.items() if files}

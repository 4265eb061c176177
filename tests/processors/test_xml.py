"""The processors on Saxon and libxml2, where they need files or differ from NiFi."""

import http.server
import threading
from functools import partial
from xml.etree import ElementTree

import pytest
from running import run

import headrace as hr
from headrace.testing import Runner

TO_ATTRIBUTES = {"Destination": "flowfile-attribute"}
XSD = '<schema xmlns="http://www.w3.org/2001/XMLSchema">{}</schema>'


def stylesheet(body, top=""):
    start = '<xsl:stylesheet version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">'
    return f'{start}{top}<xsl:template match="/">{body}</xsl:template></xsl:stylesheet>'


TEXT_OF = stylesheet('<xsl:value-of select="."/>', '<xsl:output method="text"/>')


@pytest.mark.parametrize(
    ("type", "properties", "refused"),
    [
        ("EvaluateXPath", {"Allow DTD": "true", "Return Type": "string", "v": "/a"}, "failure"),
        ("EvaluateXQuery", {"Allow DTD": "true", "v": "string(/a)"}, "failure"),
        ("TransformXml", {"XSLT Document": TEXT_OF, "Secure Processing": "false"}, "failure"),
        ("TransformXml", {"XSLT Document": TEXT_OF}, "failure"),
        ("ValidateXml", {}, "invalid"),
        ("SplitXml", {}, "failure"),
    ],
)
def test_no_external_entity_is_read_and_none_expands_without_limit(tmp_path, type, properties, refused):
    (tmp_path / "text").write_text("outside")
    (tmp_path / "dtd").write_text('<!ENTITY e "outside">')
    text, dtd = (tmp_path / "text").as_uri(), (tmp_path / "dtd").as_uri()
    doubling = "".join(f'<!ENTITY e{n} "&e{n + 1};&e{n + 1};">' for n in range(40))
    documents = [
        f'<!DOCTYPE a [<!ENTITY e SYSTEM "{text}">]><a>&e;</a>',
        f'<!DOCTYPE a [<!ENTITY % p SYSTEM "{dtd}">%p;]><a>&e;</a>',
        f"<!DOCTYPE a [<!ENTITY % p '<!ENTITY e SYSTEM \"{text}\">'>%p;]><a>&e;</a>",
        f'<!DOCTYPE a SYSTEM "{dtd}"><a>&e;</a>',
        f'<!DOCTYPE a [{doubling}<!ENTITY e40 "x">]><a>&e0;</a>',
    ]
    outputs = run(type, properties, *documents)
    assert {name: [file.text for file in files] for name, files in outputs.items()} == {refused: documents}


def test_xml_that_an_expression_parses_reads_no_external_entity(tmp_path):
    (tmp_path / "text").write_text("outside")
    inner = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{(tmp_path / "text").as_uri()}">]><a>in&e;</a>'
    outputs = run("EvaluateXPath", {**TO_ATTRIBUTES, "v": "parse-xml(/a)"}, f"<a><![CDATA[{inner}]]></a>")
    assert outputs["matched"][0].attributes["v"] == "in"


def test_an_allowed_dtd_gives_its_entities():
    properties = {**TO_ATTRIBUTES, "Allow DTD": "true", "v": "/a"}
    outputs = run("EvaluateXPath", properties, '<!DOCTYPE a [<!ENTITY e "v">]><a>x&e;y</a>')
    assert outputs["matched"][0].attributes["v"] == "xvy"


def test_concurrent_tasks_keep_their_documents_apart():
    inputs = [f"<a>{n}</a>" for n in range(500)]
    flow = hr.Flow("paths")
    step = flow.add(
        "EvaluateXPath", {"Return Type": "string", "v": "/a"}, terminate=["unmatched", "failure"], concurrent_tasks=4
    )
    flow.input("in") >> step >> flow.output("out")
    with flow:
        assert [file.text for file in flow.run(inputs)["out"]] == [str(n) for n in range(500)]


def test_messages_and_errors_go_to_the_log_alone(caplog, capfd):
    sheet = stylesheet('<xsl:message terminate="{/a = 2}" select="string(/a)"/>')
    assert {*run("TransformXml", {"XSLT Document": sheet}, "<a>1</a>", "<a>2</a>", "<a>")} == {"success", "failure"}
    assert [line[-14:] for line in caplog.messages if ": xsl:message: " in line] == ["xsl:message: 1", "xsl:message: 2"]
    assert "not well-formed XML" in caplog.text
    assert capfd.readouterr().err == ""


def test_an_attribute_picks_the_stylesheet_file_which_includes_its_neighbour(tmp_path):
    (tmp_path / "base.xsl").write_text(TEXT_OF)
    (tmp_path / "a b.xsl").write_text(stylesheet("[<xsl:apply-imports/>]", '<xsl:import href="base.xsl"/>'))
    inputs = [("<a>1</a>", {"name": name}) for name in ("a b", "base", "absent")]
    outputs = run("TransformXml", {"XSLT Document": f"{tmp_path}/${{name}}.xsl"}, *inputs)
    assert [file.text for file in outputs["success"]] == ["[1]", "1"]
    assert [file.attributes["name"] for file in outputs["failure"]] == ["absent"]


def test_secure_processing_keeps_a_stylesheet_from_writing_files(tmp_path):
    target = tmp_path / "written"
    sheet = stylesheet(f'<xsl:result-document href="{target.as_uri()}"><a/></xsl:result-document>')
    assert [*run("TransformXml", {"XSLT Document": sheet}, "<a/>")] == ["failure"]
    assert not target.exists()
    assert [*run("TransformXml", {"XSLT Document": sheet, "Secure Processing": "false"}, "<a/>")] == ["success"]
    assert target.exists()


@pytest.mark.parametrize(("type", "key"), [("TransformXml", "XSLT Document"), ("ValidateXml", "Schema File")])
def test_a_missing_file_is_a_problem_of_the_environment(tmp_path, type, key):
    with Runner(type, {key: str(tmp_path / "absent")}) as runner:
        assert [(problem.kind, problem.property) for problem in runner.validate()] == [("environment", key)]


def test_a_schema_and_what_it_includes_come_from_a_url(tmp_path):
    (tmp_path / "main.xsd").write_text(XSD.format('<include schemaLocation="part.xsd"/>'))
    (tmp_path / "part.xsd").write_text(XSD.format('<element name="a" type="int"/>'))
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/main.xsd"
        outputs = run("ValidateXml", {"Schema File": url}, "<a>1</a>", "<a>x</a>")
        server.shutdown()
    assert [file.text for file in outputs["valid"]] == ["<a>1</a>"]
    assert "'x' is not a valid value" in outputs["invalid"][0].attributes["validatexml.invalid.error"]


def test_a_printed_element_keeps_the_namespace_that_it_inherits():
    [file] = run("EvaluateXPath", {"v": "//*:a"}, '<r xmlns="urn:d"><a><b/></a></r>')["matched"]
    assert [element.tag for element in ElementTree.fromstring(file.content).iter()] == ["{urn:d}a", "{urn:d}b"]


def test_a_lookup_service_has_the_stylesheets():
    shelf = hr.Service("SimpleKeyValueLookupService", {"text": TEXT_OF})
    inputs = [("<a>1</a>", {"kind": kind}) for kind in ("text", "absent")]
    outputs = run("TransformXml", {"xslt-controller": shelf, "xslt-controller-key": "${kind}"}, *inputs)
    assert [file.text for file in outputs["success"]] == ["1"]
    assert [file.attributes["kind"] for file in outputs["failure"]] == ["absent"]

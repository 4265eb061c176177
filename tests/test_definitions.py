"""Reading and saving flow definitions, and giving their parameters values."""

import functools
import gzip
import http.server
import json
import threading

import pytest
from definitions import FLOW_XML, TEMPLATE, around, chain, context, download, processor

import headrace as hr

GROUP = chain(processor("tag", {"region": "#{Region}"}), parameterContextName="main")
CONTEXT = context("main", {"Region": "Zürich"})
DOWNLOAD = download(GROUP, CONTEXT)
TEXT = json.dumps(DOWNLOAD, indent=2, ensure_ascii=False)


def region(source, **options):
    return hr.Flow.load(source, **options).run(["x"])["out"][0].attributes["region"]


@pytest.fixture
def file(tmp_path):
    def write(content):
        path = tmp_path / "flow"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def saved(tmp_path):
    def save(source, **options):
        hr.Flow.load(source, **options).save(tmp_path / "saved.json")
        return (tmp_path / "saved.json").read_text(encoding="utf-8")

    return save


@pytest.mark.parametrize(
    "document",
    [
        DOWNLOAD,
        {"header": {"dataModelVersion": "3"}, "content": {"flowSnapshot": DOWNLOAD}},
        {"header": {"dataModelVersion": "2"}, "content": chain(processor("tag", {"region": "Zürich"}))},
        {"versionedFlowSnapshot": DOWNLOAD},
        {"rootGroup": GROUP, "parameterContexts": [CONTEXT]},
        download(GROUP | {"funnels": None, "variables": None}, CONTEXT, externalControllerServices=None),
    ],
    ids=["download", "registry-3", "registry-2", "rest", "canvas", "nulls"],
)
def test_every_envelope_runs_and_is_saved_as_it_was(document, saved):
    assert region(document) == "Zürich"
    assert json.loads(saved(document)) == document


@pytest.mark.parametrize(
    "content",
    [TEXT.encode("utf-8-sig"), TEXT.encode("utf-16"), "\n" + TEXT.replace("\n", "\r\n"), gzip.compress(TEXT.encode())],
    ids=["bom", "utf-16", "crlf", "gzip"],
)
def test_reads_files_as_people_save_them(content, file):
    assert region(file(content)) == "Zürich"


@pytest.mark.parametrize("content", [TEMPLATE, gzip.compress(FLOW_XML.encode())], ids=["template", "flow.xml.gz"])
def test_xml_runs_and_is_saved_as_a_download(content, file, saved):
    assert region(file(content)) == "Zürich & <Bern> "
    text = saved(file(content))
    assert json.loads(text)["flowContents"]["name"] == "orders"
    assert "c0ffee" not in text
    assert region(json.loads(text)) == "Zürich & <Bern> "


def test_connection_ends_may_be_strings_and_property_values_booleans():
    group = chain(processor("tag", {"region": False, "unset": None}))
    for connection in group["connections"]:
        connection.update(source=connection["source"]["id"], destination=connection["destination"]["id"])
    assert region(download(group)) == "false"


UNREADABLE = {
    "is empty": " \n",
    "cut off: it ends on line 5": "\n".join(TEXT.splitlines()[:5]),
    "cut off: it ends on line 4": TEMPLATE[:220],
    "gzip data is damaged or cut off": gzip.compress(TEXT.encode())[:-20],
    "not valid JSON: trailing comma at line 1": '{"flowContents": {},}',
    "not valid XML": "<template><snippet></template>",
    "is not UTF-8": TEXT.encode("latin-1"),
    "neither JSON nor XML": "name,amount\n",
    "neither a template nor": "<project/>",
    "OpenAPI": '{"openapi": "3.0.1", "components": {"flowContents": {}}}',
    "edge manager": '{"flowContent": {}}',
    "template converted to JSON": '{"template": {"snippet": {}}}',
    'lists "processors" at the top': '{"processors": []}',
    'no "flowContents"': "[]",
    r"flowContents.processors\[0\] is malformed: expected a processor": '{"flowContents": {"processors": ["a"]}}',
    "deeper than the limit": "[" * 100_000,
    "nested deeper": "<a>" * 100_000,
    "unknown entity &e;": '<!DOCTYPE template [<!ENTITY e SYSTEM "flow">]><template><snippet>&e;</snippet></template>',
    "larger than the limit of 256 MiB": gzip.compress(b" " * (1 << 20)) * 257,
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_names_why_a_file_is_not_a_flow(cause, file):
    with pytest.raises(hr.HeadraceError, match=cause):
        hr.Flow.load(file(UNREADABLE[cause]))


def test_saving_keeps_unknown_fields_key_order_and_numbers(file, saved):
    position = {"y": 1203.9999847412109, "x": -0.1}
    document = {"zebra": [None, {"b": 1, "a": 2**63}], **download(chain(processor("tag", position=position)))}
    assert json.dumps(json.loads(saved(file(json.dumps(document))))) == json.dumps(document)


def test_saving_leaves_out_sensitive_values_but_not_references_to_them(saved):
    descriptors = {"token": {"sensitive": True}, "key": {"sensitive": True}}
    tag = processor("tag", {"token": "hunter1", "key": "#{Key}"}, propertyDescriptors=descriptors)
    secrets = context("main", {"Key": "hunter2", "Other": None}, sensitive=["Key", "Other"])
    text = saved(download(chain(tag, parameterContextName="main"), secrets), parameters={"Other": "hunter3"})
    assert "hunter" not in text
    assert json.loads(text)["flowContents"]["processors"][0]["properties"] == {"key": "#{Key}"}


def test_downloads_a_flow_and_keeps_the_token_out_of_errors(file):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=file(TEXT).parent)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        try:
            assert region(f"{url}/flow") == "Zürich"
            with pytest.raises(hr.HeadraceError, match="404") as error:
                hr.Flow.load(f"{url}/missing?token=hunter2")
            assert "hunter2" not in str(error.value)
        finally:
            server.shutdown()


def test_own_parameters_win_and_then_the_earlier_inherited_context():
    group = chain(processor("tag", {"region": "#{a} #{b} #{c} #{alias}"}), parameterContextName="main")
    contexts = [
        context("main", {"a": "own", "alias": "#{c}"}, inherits=["first", "second"]),
        context("first", {"a": "first"}, inherits=["deep"]),
        context("deep", {"b": "deep"}, inherits=["main"]),
        context("second", {"b": "second", "c": "second"}),
    ]
    assert region(download(group, *contexts)) == "own deep second second"


def test_arguments_win_over_the_environment_and_that_over_the_flow(monkeypatch):
    monkeypatch.setenv("HEADRACE_PARAM_REGION", "environment")
    assert region(DOWNLOAD) == "environment"
    assert region(DOWNLOAD, parameters={"Region": "argument"}) == "argument"


def test_a_supplied_value_satisfies_a_reference_that_no_context_declares(monkeypatch):
    monkeypatch.setenv("HEADRACE_PARAM_S3_PREFIX", "in/")
    document = download(chain(processor("tag", {"region": "#{S3 Prefix}#{day}"})))
    assert region(document, parameters={"day": "monday"}) == "in/monday"


def test_a_group_sees_its_own_variables_and_then_its_parents():
    inner = chain(processor("tag", {"region": "${a} ${b}"}), variables={"a": "inner"})
    assert region(download(around(inner, variables={"a": "outer", "b": "outer"}))) == "inner outer"

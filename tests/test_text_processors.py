"""What recorded cases cannot show: files beside the flow, large content, limits and deliberate differences."""

import base64
import hmac
import json
import time

import pytest
from running import run, texts

import headrace as hr
from headrace.testing import Runner


def problem_kinds(kind, properties):
    with Runner(kind, properties) as runner:
        return [problem.kind for problem in runner.validate()]


def read_records(reader, properties, content):
    services = [hr.Service(reader, properties, id="r"), hr.Service("JsonRecordSetWriter", {}, id="w")]
    outputs = run("ConvertRecord", {"Record Reader": "r", "Record Writer": "w"}, content, services=services)
    return json.loads(outputs["success"][0].text)


@pytest.mark.parametrize(
    ("properties", "text", "splits"),
    [
        ({"Line Split Count": "2"}, "ab\n\r\ncd", ["ab", "cd"]),
        ({"Line Split Count": "0", "Maximum Fragment Size": "4 B"}, "ab\ncd\r\n", ["ab", "cd\r\n"]),
        ({"Line Split Count": "2", "Header Line Marker Characters": "#"}, "a\nbcd\ne", ["a\nbcd", "e"]),
    ],
)
def test_split_text_loses_no_text(properties, text, splits):
    assert texts(run("SplitText", properties, text))["splits"] == splits


def test_split_content_finds_a_sequence_across_the_pieces_that_it_reads():
    parts = ["x" * size for size in (65535, 65533, 65530, 1)]
    properties = {"Byte Sequence Format": "Text", "Byte Sequence": "<->"}
    assert texts(run("SplitContent", properties, "<->".join(parts)))["splits"] == parts


@pytest.mark.parametrize(("encoding", "encode"), [("base64", base64.b64encode), ("base32", base64.b32encode)])
def test_encodes_and_decodes_large_content(encoding, encode):
    data = bytes(range(256)) * 1001
    assert run("EncodeContent", {"Encoding": encoding}, data)["success"][0].content == encode(data)
    assert run("EncodeContent", {"Encoding": encoding, "Mode": "Decode"}, encode(data))["success"][0].content == data


def test_replace_text_streams_lines_but_refuses_one_that_is_too_long():
    properties = {"Search Value": "a+", "Replacement Value": "b", "Maximum Buffer Size": "10 KB"}
    long = "a" * 10241
    assert texts(run("ReplaceText", properties, "aa\r\n" * 50_000, long)) == {
        "success": ["b\r\n" * 50_000],
        "failure": [long],
    }


def test_variables_that_name_one_another_go_to_failure():
    file = ("${a}", {"a": "${b}", "b": "${a}"})
    assert texts(run("ReplaceText", {"Replacement Strategy": "Substitute Variables"}, file)) == {"failure": ["${a}"]}


@pytest.mark.parametrize(
    ("kind", "properties", "expected"),
    [
        ("ReplaceText", {"Search Value": r"\X"}, "unsupported"),
        ("ReplaceText", {"Character Set": "x-EUC-TW"}, "unsupported"),
        ("ExtractText", {"Enable Canonical Equivalence": "true"}, "unsupported"),
        ("ExtractGrok", {"Grok Expression": "%{A}", "Grok Patterns": "A %{A}%{A}"}, "invalid"),
        ("ScanContent", {"Dictionary File": "no/such/file"}, "environment"),
    ],
)
def test_names_the_kind_of_problem(kind, properties, expected):
    assert problem_kinds(kind, properties) == [expected]


@pytest.mark.parametrize("algorithm", ["SHA256", "SHA512"])
def test_verifies_an_authentication_code(algorithm):
    code = base64.b64encode(hmac.digest(b"key", b"body", algorithm)).decode()
    properties = {
        "Message Authentication Code Algorithm": f"Hmac{algorithm}",
        "Message Authentication Code Encoding": "BASE64",
        "Message Authentication Code": "${code}",
        "Secret Key": b"key".hex(),
    }
    inputs = [("body", {"code": code}), ("forged", {"code": code}), ("cut", {"code": code[:8]}), ("none", {})]
    outputs = run("VerifyContentMAC", properties, *inputs)
    assert texts(outputs) == {"success": ["body"], "failure": ["forged", "cut", "none"]}
    assert outputs["success"][0].attributes["mac.calculated"] == code


@pytest.mark.parametrize(
    ("encoding", "dictionary"), [("text", b"\xef\xbb\xbfpear\r\n\r\nfig"), ("binary", b"\0\0\0\4pear\0\0\0\3fig")]
)
def test_scans_content_for_the_first_term(tmp_path, encoding, dictionary):
    (tmp_path / "terms").write_bytes(dictionary)
    properties = {"Dictionary File": str(tmp_path / "terms"), "Dictionary Encoding": encoding}
    outputs = run("ScanContent", properties, "figs and pears", "a pear", "plums")
    assert [file.attributes["matching.term"] for file in outputs["matched"]] == ["fig", "pear"]
    assert texts(outputs)["unmatched"] == ["plums"]


@pytest.mark.parametrize(
    ("criterion", "matched"), [("At Least 1 Must Match", ["one", "both"]), ("All Must Match", ["both", "no"])]
)
def test_scans_attributes(tmp_path, criterion, matched):
    (tmp_path / "terms").write_text("fruit=fig\nfruit=pear\nkale\n")
    properties = {
        "Dictionary File": str(tmp_path / "terms"),
        "Dictionary Filter Pattern": "fruit=(.*)",
        "Attribute Pattern": "[ab]",
        "Match Criteria": criterion,
    }
    inputs = [("one", {"a": "fig", "b": "kale"}), ("both", {"a": "fig", "b": "pear"}), ("no", {"c": "fig"})]
    assert texts(run("ScanAttribute", properties, *inputs))["matched"] == matched


def test_a_mapping_is_read_again_when_its_file_changes(tmp_path):
    table = tmp_path / "table"
    table.write_text("a  one [$0] $5\nb\n")
    properties = {"Mapping File": str(table), "Mapping File Refresh Interval": "0 sec"}
    with Runner("ReplaceTextWithMapping", properties) as runner:
        runner.enqueue(r"a b c\$")
        runner.run()
        time.sleep(0.05)
        table.write_text("a two")
        runner.enqueue("a b")
        runner.run()
    assert texts(runner.outputs)["success"] == [r"one [a] $5  c\$", "two b"]


def test_grok_reads_a_typed_capture_and_a_file_as_windows_saves_it():
    records = read_records("GrokReader", {"Grok Expressions": "^%{WORD:w} %{INT:n:int}$"}, "\ufeffa 1\r\nb 2")
    assert [(record["w"], record["n"]) for record in records] == [("a", "1"), ("b", "2")]


def test_grok_can_skip_blank_lines():
    properties = {"Grok Expressions": "^%{WORD:w}$", "No Match Behavior": "skip-line"}
    assert [record["_raw"] for record in read_records("GrokReader", properties, "\ufeff\na\n\nb\n\n")] == ["a", "b"]


@pytest.mark.parametrize("trim", ["true", "false"])
@pytest.mark.parametrize(
    ("strategy", "condition"), [("Starts With", "a"), ("Satisfies Expression", "${line:startsWith('a')}")]
)
def test_route_text_looks_past_a_byte_order_mark(strategy, condition, trim):
    properties = {"Matching Strategy": strategy, "a": condition, "Grouping Regular Expression": "(.).*"}
    properties["Ignore Leading/Trailing Whitespace"] = trim
    routed = texts(run("RouteText", properties, "\ufeffa1\r\n\r\na2", "\ufeff", "\ufeff\n"))
    assert (routed["a"], routed["unmatched"]) == (["\ufeffa1\r\na2"], ["\r\n", "\ufeff", "\ufeff\n"])


def test_syslog_keeps_any_character():
    [record] = read_records("Syslog5424Reader", {}, '<14>1 - h - - - [a b="é€"] \ufeffx\t😀\r\n')
    assert (record["structuredData"], record["body"]) == ({"a": {"b": "é€"}}, "x\t😀")

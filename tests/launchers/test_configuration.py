"""`RunFromRegistry Once`, key by key."""

import hmac
import json
import socket
from pathlib import Path

import pytest
from definitions import around, chain, download, port, processor
from launching import guarded, marking, once, outputs, put_file, python_processor, refusal, saved, stateless
from mocks import STORES, Registry, tls

ONE = {"flowFiles": [{"nifi_content": "x"}]}
FLOW = "0d219eb8-419b-42ba-a5ee-ce07445c6fc5"


def marks(configuration):
    return [output["attributes"]["mark"] for output in outputs(once(configuration | ONE))]


def test_the_minimal_sample_of_nifis_runtime(registry):
    generate = processor("generate", {"Custom Text": "hello"}, "GenerateFlowFile")
    group = chain(generate)
    registry.add(FLOW, download(group | {"inputPorts": [], "connections": group["connections"][1:]}))
    sample = {"registryUrl": registry.url, "bucketId": "3aa885db-30c8-4c87-989c-d32b8ea1d3d8", "flowId": FLOW}
    Path("sample.json").write_text(json.dumps(sample, indent=2))
    done = stateless("RunFromRegistry", "once", "--file", "sample.json")
    assert [(output["port"], output["content"]) for output in outputs(done)] == [("out", "hello")]


def test_the_full_sample_of_nifis_runtime():
    failure = "f25c9204-6c95-3aa9-b0a8-c556f5f61849"
    group = guarded(processor("sign", {"filename": "#{Username}-${filename}"}), put_file("#{DestinationDirectory}"))
    flow = json.loads(json.dumps(download(group)).replace('"failed"', f'"{failure}"'))
    with Registry(tls(clients=["authority"])) as registry:
        sample = registry.add(FLOW, *[marking("old")] * 7, flow, marking("new")) | {
            "flowVersion": 8,
            "materializeContent": True,
            "failurePortIds": [failure],
            "ssl": {
                "keystoreFile": str(STORES / "client.jks"),
                "keystorePass": "apachenifi",
                "keyPass": "nifiapache",
                "keystoreType": "JKS",
                "truststoreFile": str(STORES / "trust.jks"),
                "truststorePass": "apachenifi",
                "truststoreType": "JKS",
            },
            "flowFiles": [
                {"absolute.path": "/tmp/nifistateless/input/", "filename": "test.txt", "nifi_content": "hello"},
                {"absolute.path": "/tmp/nifistateless/input/", "filename": "test2.txt", "nifi_content": "hi"},
            ],
            "parameters": {
                "DestinationDirectory": "output2",
                "Username": "jdoe",
                "Password": {"sensitive": "true", "value": "password"},
            },
        }
        first, _ = outputs(once(sample))
    assert {*first["attributes"]} == {"absolute.path", "filename", "path", "uuid"}
    written = {path.name: path.read_text() for path in Path("output2").iterdir()}
    assert written == {"jdoe-test.txt": "hello", "jdoe-test2.txt": "hi"}


def test_the_older_spellings(registry):
    registry.add("a b/c", marking("1"))
    assert marks({"nifi_registry": registry.url, "nifi_bucket": registry.BUCKET, "nifi_flow": "a b/c"}) == ["1"]


@pytest.mark.parametrize(("version", "expected"), [(None, "3"), (-1, "3"), (1, "1"), ("2", "2")])
def test_the_version(registry, version, expected):
    assert marks(registry.add(FLOW, *map(marking, "123")) | {"flowVersion": version}) == [expected]


@pytest.mark.parametrize("suffix", ["/", "/nifi-registry-api", "/nifi-registry/#/explorer"])
def test_the_registrys_address_as_people_paste_it(registry, suffix):
    assert marks(registry.add(FLOW, marking("1")) | {"registryUrl": registry.url + suffix}) == ["1"]


@pytest.mark.parametrize(
    ("given", "fields"),
    [
        ("rejected", {}),
        ("versioned", {}),
        ("on-canvas", {"instanceIdentifier": "on-canvas"}),
        # Java's UUID.nameUUIDFromBytes("abc"), which is how NiFi derives a versioned identifier.
        ("abc", {"identifier": "90015098-3cd2-3fb0-9696-3f7d28e17f72"}),
    ],
)
def test_a_nested_failure_port_is_found_by_name_or_either_identifier(given, fields):
    rejected = port("versioned", name="rejected") | fields
    inner = chain()
    inner["outputPorts"].append(rejected)
    inner["connections"].append({"source": {"id": "in"}, "destination": {"id": rejected["identifier"]}})
    done = once(saved(download(around(inner))) | ONE | {"failurePortIds": [given]})
    assert 'reached the failure port "rejected"' in refusal(done)


@pytest.mark.parametrize("given", ["second", "versioned", "on-canvas"])
def test_the_input_port_is_found_by_name_or_either_identifier(given):
    group = chain(processor("mark", {"mark": "first"}))
    group["inputPorts"].append(port("versioned", name="second", instanceIdentifier="on-canvas"))
    group["connections"].append({"source": {"id": "versioned"}, "destination": {"id": "out"}})
    [output] = outputs(once(saved(download(group)) | ONE | {"inputPort": given}))
    assert "mark" not in output["attributes"]


@pytest.mark.parametrize("sensitive", ["true", True])
def test_a_sensitive_parameter_reaches_only_a_sensitive_property(sensitive):
    properties = {
        "Message Authentication Code Algorithm": "HmacSHA256",
        "Message Authentication Code": hmac.new(b"hunter2", b"x", "sha256").hexdigest(),
        "Secret Key Encoding": "UTF8",
        "Secret Key": "#{Word}",
    }
    keys = ONE | {"parameters": {"Word": {"sensitive": sensitive, "value": "hunter2"}}}
    verified = once(saved(download(guarded(processor("verify", properties, "VerifyContentMAC")))) | keys)
    assert [output["port"] for output in outputs(verified)] == ["out"]

    leaky = once(saved(marking("#{Word}")) | keys)
    assert 'parameter "Word" is sensitive, and this property is not' in leaky.stderr
    assert "hunter2" not in verified.stdout + verified.stderr + leaky.stdout + leaky.stderr


def test_content_that_is_not_materialized_can_be_read_by_one_processor():
    replace = processor("replace", {"Replacement Value": "y"}, "ReplaceText", autoTerminatedRelationships=["failure"])
    group = guarded(replace, processor("mark", {"a": "b"}), put_file("first"))
    [output] = outputs(once(saved(download(group)) | ONE | {"materializeContent": False}))
    assert output["content"] == next(Path("first").iterdir()).read_text() == "y"


@pytest.mark.parametrize("materialize", [None, True, False])
def test_a_second_read_needs_materialized_content(materialize):
    first = put_file("first", "first") | {"autoTerminatedRelationships": ["failure"]}
    done = once(saved(download(guarded(first, put_file("second")))) | ONE | {"materializeContent": materialize})
    if materialize is False:
        assert (done.returncode, done.stdout, list(Path().glob("second/*"))) == (1, "", [])
        assert 'error: PutFile "put": another processor has read this content' in done.stderr
    else:
        assert [output["port"] for output in outputs(done)] == ["out"]


def test_a_python_processor_runs(registry):
    shout = python_processor("Shout", "return Result('success', contents=file.getContentsAsBytes().upper())")
    configuration = registry.add(FLOW, download(chain(shout))) | ONE | {"materializeContent": False}
    assert [output["content"] for output in outputs(once(configuration, "--extensions", "extensions"))] == ["X"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"registryUrl": None}, "has no registryUrl"),
        ({"bucketId": ""}, "has no bucketId"),
        ({"flowId": None}, "has no flowId"),
        ({"bucketId": "other"}, "404 Not Found: The specified bucket ID does not exist"),
        ({"flowId": "other"}, "The specified flow ID does not exist"),
        ({"flowVersion": 2}, "cannot get version 2"),
        ({"flowVersion": 0}, "flowVersion must be"),
        ({"registryUrl": "localhost"}, "not an http or https URL"),
        ({"flowPath": "flow.json"}, "several flows"),
        ({"materializeContent": "perhaps"}, "materializeContent must be true or false"),
        ({"failurePortIds": "out"}, "failurePortIds must be a list"),
        ({"flowFiles": ["x"]}, "flowFiles must be a list of objects"),
        ({"parameters": {"Word": {"sensitive": "hunter2"}}}, 'parameter "Word" must be'),
        ({"ssl": {"keystorePass": "hunter2"}}, "has no ssl.keystoreFile"),
        ({"ssl": {"keystoreFile": "k", "keystoreType": "BCFKS"}}, "ssl.keystoreType must be JKS, PKCS12 or PEM"),
    ],
)
def test_a_bad_configuration_gives_one_line_with_the_cause(registry, change, cause):
    line = refusal(once(registry.add(FLOW, marking("1")) | change))
    assert cause in line
    assert "hunter2" not in line


@pytest.mark.parametrize(
    ("text", "cause"), [("", "is empty"), ("[]", "not a JSON object"), ('{"a": "hunter2', "not valid JSON")]
)
def test_what_is_no_configuration(text, cause):
    line = refusal(stateless("RunFromRegistry", "Continuous", "--json", text))
    assert cause in line
    assert "hunter2" not in line


def test_an_unreachable_registry_is_named_without_its_password():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{closed.getsockname()[1]}"
        line = refusal(once({"registryUrl": f"http://me:hunter2@{host}", "bucketId": "b", "flowId": "f"}))
    assert f"the Registry at {host} cannot be reached: Connection refused" in line
    assert "hunter2" not in line


def test_a_misspelt_key_is_pointed_out():
    done = once(saved(marking("1")) | {"failurePortIDs": ["out"]})
    assert 'did you mean "failurePortIds"?' in done.stderr


@pytest.mark.parametrize("arguments", [["Once"], ["Twice", "--json", "{}"], ["--json", "{}", "--file", "f"]])
def test_wrong_usage(arguments):
    assert stateless("RunFromRegistry", *arguments).returncode == 2

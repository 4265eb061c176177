"""The SSL context services read their stores when a flow is validated."""

import pytest
from mocks import STORES

import headrace as hr
from headrace.testing import Runner

KEYS = {"Keystore Filename": "client.jks", "Keystore Type": "JKS", "Keystore Password": "apachenifi"}
TRUST = {"Truststore Filename": "trust.p12", "Truststore Type": "PKCS12", "Truststore Password": "apachenifi"}
STANDARD, RESTRICTED, PEM = (
    "StandardSSLContextService",
    "StandardRestrictedSSLContextService",
    "PEMEncodedSSLContextProvider",
)
TEXT = {"Private Key": (STORES / "client.key").read_text(), "Certificate Chain": (STORES / "client.pem").read_text()}
FILES = {
    "Private Key Source": "FILES",
    "Private Key Location": "server.key",
    "Certificate Chain Location": "server.pem",
}
SYSTEM = {"Certificate Authorities Source": "SYSTEM"}


def problems(kind, properties, monkeypatch):
    """The reader is not one, which is said only of a service that has no problem of its own."""
    monkeypatch.chdir(STORES)
    services = [hr.Service(kind, properties, id="s"), hr.Service("JsonRecordSetWriter", {}, id="w")]
    with Runner("ConvertRecord", {"Record Reader": "s", "Record Writer": "w"}, services=services) as runner:
        return [(problem.kind, problem.message) for problem in runner.validate() if "is not a" not in problem.message]


@pytest.mark.parametrize(
    ("kind", "properties"),
    [
        (STANDARD, KEYS | {"Key Password": "nifiapache", "TLS Protocol": "TLSv1.3"}),
        (RESTRICTED, KEYS | TRUST | {"key-password": "nifiapache", "SSL Protocol": "TLS"}),
        (STANDARD, TRUST | {"SSL Protocol": "SSL"}),
        (PEM, TEXT | {"Certificate Authorities": "authority.pem"}),
        (PEM, FILES | SYSTEM),
        (PEM, {"Private Key Source": "UNDEFINED", "Certificate Authorities": (STORES / "authority.pem").read_text()}),
    ],
)
def test_valid(kind, properties, monkeypatch):
    assert problems(kind, properties, monkeypatch) == []


@pytest.mark.parametrize(
    ("kind", "properties", "problem_kind", "cause"),
    [
        (STANDARD, {}, "invalid", "neither a key store nor a trust store"),
        (STANDARD, {"Truststore Filename": "trust.jks"}, "invalid", "both a filename and a type"),
        (STANDARD, KEYS, "environment", "the key's password is wrong"),
        (STANDARD, TRUST | {"Truststore Filename": "absent"}, "environment", "No such file"),
        (STANDARD, TRUST | {"Truststore Type": "BCFKS"}, "unsupported", "BCFKS"),
        (STANDARD, TRUST | {"TLS Protocol": "TLSv1.1"}, "unsupported", "obsolete"),
        (PEM, FILES | SYSTEM | {"Certificate Chain Location": "client.pem"}, "environment", "no certificate belongs"),
        (PEM, FILES | {"Certificate Authorities": "nonsense"}, "environment", "holds no certificate"),
    ],
)
def test_invalid(kind, properties, problem_kind, cause, monkeypatch):
    [(found, message)] = problems(kind, properties, monkeypatch)
    assert found == problem_kind
    assert cause in message

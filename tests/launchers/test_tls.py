"""Key and trust stores, against a server on OpenSSL."""

import pytest
from launching import marking, once, outputs, refusal
from mocks import STORES, Registry, tls

TRUST = {"truststoreFile": "authority.pem", "truststoreType": "PEM"}


def run(ssl, context):
    with Registry(context) as registry:
        return once(registry.add("f", marking("1")) | {"ssl": ssl, "flowFiles": [{}]}, cwd=STORES)


@pytest.mark.parametrize(
    "keys",
    [
        {"keystore": "client.jks", "keystorePass": "apachenifi", "keyPass": "nifiapache"},
        {"keystoreFile": "client.p12", "keystorePass": "apachenifi", "keystoreType": "PKCS12"},
        {"keystoreFile": "client-legacy.p12", "keystorePass": "apachenifi", "keystoreType": "pkcs12"},
        {"keystoreFile": "java-ec.p12", "keystorePass": "apachenifi", "keystoreType": "JKS"},
        {"keystoreFile": "client-traditional.pem", "keystoreType": "PEM"},
        {"keystoreFile": "client-encrypted.pem", "keystoreType": "PEM", "keyPass": "nifiapache"},
    ],
    ids=lambda keys: next(iter(keys.values())),
)
def test_a_key_store_identifies_the_client(keys):
    assert len(outputs(run(keys | TRUST, tls(clients=["authority", "java-ec"])))) == 1


@pytest.mark.parametrize(
    ("trust", "server"),
    [
        ({"truststore": "trust.jks"}, "server"),
        ({"truststoreFile": "trust.p12", "truststorePass": "apachenifi", "truststoreType": "PKCS12"}, "server"),
        ({"truststoreFile": "server.pem", "truststoreType": "PEM"}, "server"),
        ({"truststoreFile": "stranger.pem", "truststoreType": "PEM"}, "stranger"),
    ],
)
def test_a_trust_store_holds_an_authority_or_the_servers_own_certificate(trust, server):
    assert len(outputs(run(trust, tls(server)))) == 1


@pytest.mark.parametrize(
    ("ssl", "cause"),
    [
        (
            {"keystoreFile": "client.jks", "keystorePass": "hunter2"},
            "keystore client.jks: the store's password is wrong",
        ),
        (
            {"keystoreFile": "client.p12", "keystorePass": "hunter2"},
            "keystore client.p12: the store's password is wrong",
        ),
        ({"keystoreFile": "client.jks", "keystorePass": "apachenifi"}, "the key's password is wrong"),
        ({"keystoreFile": "client-encrypted.pem", "keystoreType": "PEM", "keyPass": "hunter2"}, "key's password"),
        ({"truststoreFile": "trust.jks", "truststorePass": "hunter2"}, "truststore trust.jks: the store's password"),
        ({"keystoreFile": "trust.jks"}, "it holds no private key"),
        ({"keystoreFile": "client.key", "keystoreType": "PEM"}, "no certificate belongs to the private key"),
        ({"truststoreFile": "authority.pem", "truststoreType": "JKS"}, "not of the stated type"),
        ({"truststoreFile": "absent.jks"}, "absent.jks: No such file"),
        ({"truststoreFile": "stranger.pem", "truststoreType": "PEM"}, "the server's certificate is not trusted"),
        (None, "the server's certificate is not trusted"),
    ],
)
def test_a_bad_store_gives_one_line_with_the_cause(ssl, cause):
    line = refusal(run(ssl, tls()))
    assert cause in line
    assert "hunter2" not in line


def test_a_self_signed_server_is_not_trusted_unless_it_is_known():
    assert "the server's certificate is not trusted" in refusal(run(TRUST, tls("stranger")))


def test_a_server_that_wants_a_certificate_refuses_a_client_without():
    context = tls(clients=["authority"])
    assert "cannot be reached" in refusal(run(TRUST, context))

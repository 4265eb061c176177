"""Credentials that are got in exchange for another provider's token."""

from urllib.parse import parse_qs

import pytest
from connectors.clouds.running import AWS_CREDENTIALS, only, run
from connectors.clouds.stand_ins import Mock
from connectors.systems import require_module

import headrace as hr


def granting(token):
    return Mock(lambda request: (200, {}, {"access_token": token, "expires_in": 3600}))


@pytest.fixture
def provider():
    with granting("theirs") as server:
        client = {"Grant Type": "client_credentials", "Client ID": "i", "Client secret": "s"}
        yield hr.Service("StandardOauth2AccessTokenProvider", {"Authorization Server URL": server.url, **client})


@pytest.fixture
def store():
    with Mock(lambda request: (204, {}, b"")) as server:
        yield server


def test_google_exchanges_it(provider, store):
    require_module("google.auth")
    with granting("granted") as sts:
        federation = {"Authentication Strategy": "Workload Identity Federation", "Audience": "pool"}
        federation |= {"STS Token Endpoint": sts.url, "Subject Token Provider": provider}
        credentials = {"GCP Credentials Provider Service": hr.Service("GCPCredentialsControllerService", federation)}
        only(run("DeleteGCSObject", credentials | {"Storage API URL": store.url, "Bucket": "b"}, ""))
    assert parse_qs(sts.requests[0].body.decode())["subject_token"] == ["theirs"]
    assert store.requests[0].headers["Authorization"] == "Bearer granted"


def test_aws_assumes_a_role_with_it(provider, store, moto):
    role = {"Assume Role ARN": "arn:aws:iam::123456789012:role/r", "Assume Role Session Name": "mine"}
    role |= {"Assume Role STS Endpoint Override": moto.url, "OAuth2 Access Token Provider": provider}
    credentials = {"AWS Credentials Provider Service": hr.Service(AWS_CREDENTIALS, role)}
    only(run("DeleteS3Object", credentials | {"Endpoint Override URL": store.url, "Bucket": "b"}, ""))
    assert "Credential=ASIA" in store.requests[0].headers["Authorization"]

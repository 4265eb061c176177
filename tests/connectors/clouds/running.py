"""Runs one processor against a stand-in."""

import base64

from connectors.clouds.stand_ins import ACCESS_KEY, SECRET_KEY
from connectors.systems import require_module

import headrace as hr
from headrace.testing import Runner

AWS_CREDENTIALS = "AWSCredentialsProviderControllerService"
AWS_KEYS = {"Access Key ID": ACCESS_KEY, "Secret Access Key": SECRET_KEY}


def run(type, properties, *files):
    """Each file is content, or content and attributes."""
    with Runner(type, properties) as runner:
        for file in files:
            runner.enqueue(*(file if isinstance(file, tuple) else [file]))
        runner.run()
    return runner


def only(runner, relationship="success"):
    assert {name: len(files) for name, files in runner.outputs.items() if files} == {relationship: 1}, runner.logs
    return runner[relationship][0]


def has(file, attributes):
    assert {name: file.attributes.get(name) for name in attributes} == attributes


def problems(type, properties):
    with Runner(type, properties) as runner:
        return [(problem.kind, problem.property) for problem in runner.validate()]


def at(server, **credentials):
    """The properties that lead an AWS processor to the server."""
    require_module("botocore")
    provider = hr.Service(AWS_CREDENTIALS, AWS_KEYS | credentials)
    return {"Endpoint Override URL": server.url, "Region": "us-east-1", "AWS Credentials Provider Service": provider}


class AwsConnector:
    """For the delivery suite."""

    def properties(self):
        return (
            at(self.system) | {"AWS Credentials Provider Service": "keys", "Communications Timeout": "2 sec"} | self.own
        )

    def services(self):
        return {"keys": (AWS_CREDENTIALS, AWS_KEYS)}


AZURE_ACCOUNT, AZURE_KEY = "127", base64.b64encode(b"correct horse").decode()


def azure_account(port, **credentials):
    """Azure's URLs are `https://ACCOUNT.SUFFIX`, and so this one is `https://127.0.0.1:PORT/127`."""
    credentials = credentials or {"Credentials Type": "ACCOUNT_KEY", "Account Key": AZURE_KEY}
    return {"Storage Account Name": AZURE_ACCOUNT, "Endpoint Suffix": f"0.0.1:{port}/{AZURE_ACCOUNT}", **credentials}

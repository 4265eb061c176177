"""Runs `headrace serve`, and points nipyapi at it."""

import http.client
import json
import os
import re
import ssl
import subprocess
import sys
from urllib.parse import urlencode, urlsplit

import nipyapi
import pytest
from mocks import STORES
from nipyapi import canvas, nifi
from serving import eventually

PASSWORD = "correct horse"
MASK = "********"
COMMAND = [sys.executable, "-m", "headrace"]
TLS = ["--tls-certificate", STORES / "server.pem", "--tls-key", STORES / "server.key"]

nipyapi.config.short_retry_delay = 0.02

STAMP = """\
from nifiapi.flowfiletransform import FlowFileTransform, FlowFileTransformResult
from nifiapi.properties import PropertyDescriptor

class Stamp(FlowFileTransform):
    class Java:
        implements = ["org.apache.nifi.python.processor.FlowFileTransform"]

    class ProcessorDetails:
        version = "1.2"

    def __init__(self, **_):
        pass

    def getPropertyDescriptors(self):
        return [
            PropertyDescriptor(name="Stamp", description="What to append.", default_value="!"),
            PropertyDescriptor(name="Key", description="A secret.", sensitive=True),
        ]

    def transform(self, context, file):
        stamp, key = (context.getProperty(name).getValue() for name in ["Stamp", "Key"])
        contents = file.getContentsAsBytes().upper() + stamp.encode()
        return FlowFileTransformResult("success", contents=contents, attributes={"key.length": str(len(key or ""))})
"""


def headrace(*arguments, password=PASSWORD):
    environment = os.environ | {"HEADRACE_PASSWORD": password}
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=90, env=environment)
    assert "Traceback" not in done.stderr
    assert "panicked" not in done.stderr
    return done


def trusting(identity=None):
    context = ssl.create_default_context(cafile=STORES / "authority.pem")
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if identity:
        context.load_cert_chain(STORES / f"{identity}.pem", STORES / f"{identity}.key")
    return context


class Server:
    def __init__(self, folder, *arguments, password=PASSWORD, tls=None):
        folder.mkdir(exist_ok=True)
        self.data, self.log, self.output = folder / "data", folder / "log", folder / "output"
        self.tls, self.token = tls, None
        with self.log.open("w") as log, self.output.open("w") as output:
            command = [*COMMAND, "serve", "--data", self.data, "--port", "0", *arguments]
            environment = os.environ | {"HEADRACE_PASSWORD": password}
            self.process = subprocess.Popen(command, stdout=output, stderr=log, env=environment)
        try:
            self.url = eventually(self.address)
            eventually(lambda: self.request("GET", "/health/ready").status == 200)
        except BaseException:
            self.process.kill()
            raise

    def address(self):
        assert self.process.poll() is None, self.log.read_text()
        return (found := re.search(r"serving (\S+)/nifi-api", self.log.read_text())) and found[1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        try:
            assert self.process.wait(60) == 0, self.log.read_text()
        finally:
            self.process.kill()
        assert "panicked" not in self.log.read_text()

    def request(self, method, path, body=None, tls=None, **headers):
        """A response with its `text`. Nothing is added to the request but its `Host`."""
        address, tls = urlsplit(self.url).netloc, tls or self.tls
        connection = http.client.HTTPSConnection(address, context=tls) if tls else http.client.HTTPConnection(address)
        try:
            connection.request(method, path, body, {name.replace("_", "-"): it for name, it in headers.items()})
            response = connection.getresponse()
            response.text = response.read().decode()
            return response
        finally:
            connection.close()

    def log_in(self, password=PASSWORD):
        return self.request("POST", "/nifi-api/access/token", urlencode({"username": "admin", "password": password}))

    def call(self, method, path, body=None, **headers):
        self.token = self.token or self.log_in().text
        body = json.dumps(body) if isinstance(body, dict) else body
        return self.request(method, f"/nifi-api{path}", body, Authorization=f"Bearer {self.token}", **headers)

    def get(self, path):
        response = self.call("GET", path)
        assert response.status == 200, response.text
        return json.loads(response.text)

    def use(self):
        """Logs nipyapi in here, and gives the root group."""
        nipyapi.config.nifi_config.api_client = None
        nipyapi.config.nifi_config.ssl_ca_cert = str(STORES / "authority.pem")
        nipyapi.security.set_service_auth_token(None)
        nipyapi.utils.set_endpoint(f"{self.url}/nifi-api", bool(self.tls), bool(self.tls), "admin", PASSWORD)
        if not self.tls:
            # Its own login wants HTTPS.
            token = nifi.AccessApi().create_access_token(username="admin", password=PASSWORD)
            nipyapi.security.set_service_auth_token(token)
        return canvas.get_process_group("root")


def refused(call, *arguments, **options):
    """The status and the message with which the server refuses a call of nipyapi's."""
    with pytest.raises((ValueError, nifi.rest.ApiException)) as caught:
        call(*arguments, **options)
    error = caught.value
    while not isinstance(error, nifi.rest.ApiException):
        error = error.__cause__ or error.__context__
        assert error, caught.value
    return error.status, error.body


def named(types, name):
    [found] = [it for it in types if it.type.split(".")[-1] == name]
    return found


def add(group, name, properties=None, terminate=None, **config):
    config = nifi.ProcessorConfigDTO(properties=properties, auto_terminated_relationships=terminate, **config)
    return canvas.create_processor(
        group, named(canvas.list_all_processor_types().processor_types, name), (0, 0), config=config
    )


def add_service(group, name, properties=None):
    service = canvas.create_controller(group, named(canvas.list_all_controller_types(), name))
    return canvas.update_controller(service, nifi.ControllerServiceDTO(properties=properties or {}))


def generate(group, text="hello", **properties):
    """A source that is meant to be run once."""
    return add(group, "GenerateFlowFile", {"Custom Text": text, **properties}, scheduling_period="1 hour")


def sink(group, source, *relationships):
    """A connection in which FlowFiles stay."""
    return canvas.create_connection(source, canvas.create_funnel(group.id), list(relationships) or ["success"])


def queued(connection):
    return canvas.get_connection(connection).status.aggregate_snapshot.flow_files_queued


def contents(connection, count):
    """The texts in a queue, once there are `count`."""
    eventually(lambda: queued(connection) >= count)
    return [canvas.get_flowfile_content(connection, it.uuid, "text") for it in canvas.list_flowfiles(connection)]


def upload(parent, flow):
    return nipyapi.versioning.import_process_group_definition(parent, json.dumps(flow))


def search(**terms):
    terms = {field: {"value": value} for field, value in terms.items()}
    api = nifi.ProvenanceApi()
    submitted = api.submit_provenance_request(
        body={"provenance": {"request": {"searchTerms": terms, "startDate": "01/01/2020 00:00:00 UTC"}}}
    )
    assert api.get_provenance(submitted.provenance.id).provenance.finished
    return api.delete_provenance(submitted.provenance.id).provenance.results.provenance_events

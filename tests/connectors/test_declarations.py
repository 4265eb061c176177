"""What holds for all the shipped types. It needs no server."""

import json
import subprocess
import sys

import pytest
from connectors.trials import JSON, problems, tls

import headrace as hr
from headrace import _shipped


def test_some_service_provides_each_interface_that_a_property_asks_for():
    catalog = json.loads(subprocess.check_output([sys.executable, "-m", "headrace", "components", "--json"]))
    provided = {None, *(interface for each in catalog for interface in each.get("provides") or ())}
    asked = [(spec["type"], each["service"]) for spec in _shipped.specs() for each in spec["properties"]]
    assert [(type, interface) for type, interface in asked if interface not in provided] == []


def test_solr_takes_an_ssl_context():
    assert problems("PutSolrContentStream", {"Solr Location": "https://127.0.0.1", "SSL Context Service": tls()}) == []


@pytest.mark.parametrize(("kind", "expected"), [("HTTP", []), ("SOCKS", ["unsupported"])])
def test_a_proxy_must_be_one_for_http(kind, expected):
    settings = {"proxy-type": kind, "Proxy Server Host": "127.0.0.1", "Proxy Server Port": "1"}
    given = {"elasticsearch-http-url": "http://127.0.0.1", "put-es-index": "a"}
    given["proxy-configuration-service"] = hr.Service("StandardProxyConfigurationService", settings)
    assert [kind for kind, _ in problems("PutElasticsearchHttp", given)] == expected


@pytest.mark.parametrize(("settings", "expected"), [({}, []), ({"ssl-context-service": tls()}, ["unsupported"])])
def test_slacks_sink_does_not_pass_over_its_web_clients_trust(settings, expected):
    given = {"access-token": "token", "channel-id": "C1", "Record Writer": JSON["Record Writer"]}
    given["web-service-client-provider"] = hr.Service("StandardWebClientServiceProvider", settings)
    put = {"Record Reader": JSON["Record Reader"], "Record Destination Service": hr.Service("SlackRecordSink", given)}
    assert [kind for kind, _ in problems("PutRecord", put)] == expected

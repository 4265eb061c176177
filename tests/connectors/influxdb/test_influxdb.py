import json
import urllib.request
from urllib.parse import urlencode

import pytest
from connectors import delivery
from connectors.systems import System, free_port, require, require_module
from connectors.trials import once

import headrace as hr

require_module("urllib3")


class InfluxDB(System):
    def prepare(self):
        (self.folder / "influxdb.conf").write_text(
            f'reporting-enabled = false\nbind-address = "127.0.0.1:{free_port()}"\n[meta]\ndir = "meta"\n'
            '[data]\ndir = "data"\nwal-dir = "wal"\n[monitor]\nstore-enabled = false\n'
            f'[http]\nbind-address = "{self.address}"\nauth-enabled = true\n'
        )

    def command(self):
        return [require("influxd"), "-config", "influxdb.conf"]

    def ask(self, query):
        url = f"http://{self.address}/query?{urlencode({'db': 'shop', 'u': 'ada', 'p': 'sécret', 'q': query})}"
        with urllib.request.urlopen(url, b"", self.patience) as reply:
            return json.load(reply)["results"][0]

    def settings(self):
        login = {"influxdb-username": "ada", "influxdb-password": "sécret"}
        return login | {"influxdb-url": f"http://{self.address}", "influxdb-dbname": "shop"}


@pytest.fixture(scope="module")
def running():
    with InfluxDB() as server:
        server.ask("CREATE USER ada WITH PASSWORD 'sécret' WITH ALL PRIVILEGES")
        yield server


@pytest.fixture
def server(running):
    running.ask("DROP DATABASE shop; CREATE DATABASE shop")
    return running


def test_points_are_written_and_queried(server):
    assert (
        once("PutInfluxDB", server.settings(), "t,at=x v=1.5 1000000000\r\nt,at=x v=2.5 2000000000\r\n")[0] == "success"
    )
    query = server.settings() | {"influxdb-query-result-time-unit": "SECONDS", "influxdb-query": "SELECT v FROM t"}
    _, file = once("ExecuteInfluxDBQuery", query, "")
    assert file.text == '{"results":[{"series":[{"name":"t","columns":["time","v"],"values":[[1,1.5],[2,2.5]]}]}]}'
    _, file = once("ExecuteInfluxDBQuery", query | {"influxdb-query-chunk-size": "1"}, "SELECT v FROM t")
    assert [chunk["results"][0]["series"][0]["values"][0][1] for chunk in file.json()] == [1.5, 2.5]


@pytest.mark.parametrize(
    ("type", "more", "way", "message"),
    [
        ("PutInfluxDB", {}, "failure", "unable to parse"),
        ("PutInfluxDB", {"influxdb-password": "wrong"}, "failure", "authorization failed"),
        ("PutInfluxDB", {"influxdb-max-records-size": "1 B"}, "failure-max-size", "Max records size exceeded 8"),
        ("ExecuteInfluxDBQuery", {}, "failure", "error parsing query"),
    ],
)
def test_a_failure_says_why(server, type, more, way, message):
    taken, file = once(type, server.settings() | more, "nonsense")
    assert (taken, file.text) == (way, "nonsense")
    assert message in file.attributes["influxdb.error.message"]


class Delivery:
    @pytest.fixture(autouse=True)
    def _system(self, server):
        self.system = server

    def properties(self):
        return self.system.settings() | {"Communication Timeout": "2 secs"}


class TestPutInfluxDB(Delivery, delivery.Sink):
    type, retried = "PutInfluxDB", ("failure", "retry", "failure-max-size")

    def flowfile(self, text):
        return hr.FlowFile(f"t,text={text} v=1")

    def received(self):
        return [row[1] for it in self.system.ask("SELECT text, v FROM t").get("series", []) for row in it["values"]]


class TestExecuteInfluxDBQuery(Delivery, delivery.Source):
    type, terminated = "ExecuteInfluxDBQuery", ("failure", "retry")

    def properties(self):
        return super().properties() | {"influxdb-query": "SELECT text, v FROM t"}

    def publish(self, texts):
        url = f"http://{self.system.address}/write?{urlencode({'db': 'shop', 'u': 'ada', 'p': 'sécret'})}"
        urllib.request.urlopen(url, "\n".join(f"t,text={text} v=1" for text in texts).encode(), 60).close()

    def texts_in(self, file):
        return [row[1] for it in file.json()["results"][0].get("series", []) for row in it["values"]]

"""The examples that need a broker, run as their READMEs say."""

import itertools
import json
import sys
from pathlib import Path

import pytest
from connectors.databases import PostgreSQL
from connectors.solr_server import Solr
from connectors.systems import System
from launching import once
from serving import eventually

EXAMPLES = Path(__file__).parents[3] / "examples"
REPORTS = "logsFlow", "metricsFlow", "provenanceFlow"


@pytest.fixture(scope="module")
def solr():
    with Solr() as server:
        yield server


@pytest.mark.parametrize("destination", ["kafka", "solr"])
def test_kafka_to_solr_and_its_reports(kafka, topic, solr, destination):
    solr.clear()
    kafka.publish(topic, ['{"id": "a", "shop": "north"}', "not JSON", '{"id": "b", "shop": "south"}'])
    folder, index = EXAMPLES / "kafka_to_solr", {"ZooKeeper": solr.zookeeper, "Collection": "things"}
    configuration = json.loads((folder / "configuration.json").read_text())
    configuration["parameters"] = {"Brokers": kafka.address, "Topic": topic, **index}
    parameters = index if destination == "solr" else {"Brokers": kafka.address, "Prefix": f"{topic}-"}
    for report in REPORTS:
        configuration[report] |= {"flowPath": f"report-to-{destination}.json", "parameters": parameters}

    done = once(configuration, cwd=folder)
    assert done.returncode == 0, done.stderr
    documents = solr.documents()
    assert [it for it in documents if "shop" in it] == [{"id": "a", "shop": "north"}, {"id": "b", "shop": "south"}]
    assert kafka.committed(f"{topic}-to-solr", topic) == [3]

    if destination == "kafka":
        lines = (line for kind in ("logs", "metrics", "provenance") for line in kafka.values(f"{topic}-{kind}"))
        documents = [{name: [value] for name, value in json.loads(line).items()} for line in lines]
    reported = {name: [it[name][0] for it in documents if name in it] for name in ("message", "rollbacks", "eventType")}
    assert any(f"offset 1 of {topic}-0" in message for message in reported["message"])
    assert reported["rollbacks"] in ([0], ["0"])
    assert {"RECEIVE", "SEND"} <= {*reported["eventType"]}


def test_kafka_to_postgres_loses_nothing_when_each_part_is_killed(kafka):
    folder, topic, numbers = EXAMPLES / "kafka_to_postgres", kafka.topic(2), itertools.count()
    expected = {}

    def order(count):
        orders = [{"id": next(numbers), "items": [{"price": 2.5, "quantity": size}]} for size in range(count)]
        kafka.publish(topic, map(json.dumps, orders))
        expected.update({it["id"]: 2.5 * it["items"][0]["quantity"] for it in orders})

    with PostgreSQL() as database:
        database.sql("create table orders (id bigint primary key, total numeric not null)")
        pool = database.pool()
        parameters = {"BROKERS": kafka.address, "TOPIC": topic, "DATABASE": pool["Database Connection URL"]}
        parameters |= {"USER": pool["Database User"], "PASSWORD": pool["Password"]}

        class Engine(System):
            def environment(self):
                return {f"HEADRACE_PARAM_{name}": value for name, value in parameters.items()}

            def command(self):
                options = "--extensions", folder / "processors", "--data", "data", "--port", self.port
                return [sys.executable, "-m", "headrace", "serve", folder / "flow.json", *options]

        def rows():
            return dict(database.sql("select id, total from orders"))

        with Engine() as engine:
            for victim in engine, kafka, database:
                before = len(expected)
                order(300)
                eventually(lambda before=before: len(rows()) > before, "nothing came")
                order(300)
                victim.kill()
                if victim is not kafka:
                    order(50)
                victim.start()
                eventually(lambda: rows() == expected, f"orders were lost with {type(victim).__name__}")

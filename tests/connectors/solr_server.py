"""A real SolrCloud of one node, with its own ZooKeeper."""

import json
import shutil
import urllib.request
from pathlib import Path

from connectors.kafka_broker import java
from connectors.systems import System, free_port, require_module


class Solr(System):
    """It has one collection, whose fields are in `solr_home/conf/schema.xml`."""

    def __init__(self):
        super().__init__()
        require_module("kazoo")
        self.zookeeper, self.url = f"127.0.0.1:{free_port()}", f"http://{self.address}/solr/things"
        self._has_collection = False

    def prepare(self):
        shutil.copytree(Path(__file__).with_name("solr_home"), self.folder, dirs_exist_ok=True)

    def command(self):
        settings = {
            "jetty.port": self.port,
            "solr.solr.home": self.folder,
            "solr.install.dir": self.folder,
            "solr.log.dir": self.folder,
            "zookeeper.port": self.zookeeper.partition(":")[2],
            "zkHost": self.zookeeper,
            "solr.http1": "true",
            "bootstrap_confdir": "conf",
            "collection.configName": "things",
        }
        return [*java("solr"), *(f"-D{name}={value}" for name, value in settings.items()), "Launch.java"]

    def is_ready(self):
        if not self._has_collection:
            self._has_collection = self._ask(
                f"http://{self.address}/solr/admin/collections?action=CREATE&name=things&numShards=1&collection.configName=things"
            )
        self.update([])
        return self.documents() is not None

    def update(self, change):
        self._ask(f"{self.url}/update?softCommit=true", json.dumps(change).encode())

    def clear(self):
        self.update({"delete": {"query": "*:*"}})

    def documents(self):
        self.update([])
        return self._ask(f"{self.url}/select?q=*:*&rows=10000&sort=id+asc")["response"]["docs"]

    def _ask(self, url, body=None):
        request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
        with urllib.request.urlopen(request, timeout=self.patience) as reply:
            return json.load(reply)

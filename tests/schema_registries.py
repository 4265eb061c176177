"""Stand-ins for Confluent's and Hortonworks' schema registries, written from their API descriptions."""

import json
import re
from urllib.parse import unquote

from mocks import Mock, Refusal


class SchemaRegistry(Mock):
    """It answers both APIs: Confluent's at `url`, and Hortonworks' at `url`/api/v1."""

    def __init__(self, context=None):
        super().__init__(context)
        self.versions, self.requests, self.is_down = [], [], False

    def register(self, subject, schema):
        """Gives the id. Those of versions start at 101, and those of subjects at 1."""
        subjects = list(dict.fromkeys([*(it["subject"] for it in self.versions), subject]))
        version = 1 + sum(it["subject"] == subject for it in self.versions)
        numbers = {"id": 101 + len(self.versions), "version": version, "subject_id": 1 + subjects.index(subject)}
        self.versions.append({"subject": subject, "schema": json.dumps(schema), **numbers})
        return numbers["id"]

    def answer(self, method, path, query, body):
        self.requests.append(path)
        if self.is_down:
            raise Refusal(500, {"error_code": 50001, "message": "Error in the backend data store"})
        by_name = r"(?P<subject>[^/]+)/versions/(?:latest|(?P<version>\d+))"
        for route, shape in {
            r"/schemas/ids/(?P<id>\d+)": lambda it: {"schema": it["schema"]},
            r"/schemas/ids/(?P<id>\d+)/versions": lambda it: [{"subject": it["subject"], "version": it["version"]}],
            f"/subjects/{by_name}": lambda it: {name: it[name] for name in ("subject", "id", "version", "schema")},
            r"/api/v1/schemaregistry/schemas/versionsById/(?P<id>\d+)": _version_info,
            f"/api/v1/schemaregistry/schemas/{by_name}": _version_info,
            r"/api/v1/schemaregistry/schemas/(?P<subject>[^/]+)": _metadata_info,
            r"/api/v1/schemaregistry/schemasById/(?P<subject_id>\d+)": _metadata_info,
        }.items():
            if match := re.fullmatch(route, path):
                wanted = {name: unquote(text) for name, text in match.groupdict().items() if text}
                if found := [it for it in self.versions if all(str(it[name]) == wanted[name] for name in wanted)]:
                    return 200, shape(found[-1])
        raise Refusal(404, {"error_code": 40401, "message": "Not found"})


def _version_info(it):
    names = {"id": "id", "schemaMetadataId": "subject_id", "name": "subject", "version": "version"}
    return {theirs: it[ours] for theirs, ours in names.items()} | {"schemaText": it["schema"], "stateId": 5}


def _metadata_info(it):
    return {"id": it["subject_id"], "schemaMetadata": {"name": it["subject"], "type": "avro", "schemaGroup": "Kafka"}}

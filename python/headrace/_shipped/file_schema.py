"""The record of a file in a listing."""

import json


def file_schema(**more: str) -> str:
    """As Avro text, with these optional fields and their types at the end."""
    time = {"type": "long", "logicalType": "timestamp-millis"}
    required = {"filename": "string", "path": "string", "directory": "boolean", "size": "long", "lastModified": time}
    optional = {"permissions": "string", "owner": "string", "group": "string", **more}
    types = required | {name: [kind, "null"] for name, kind in optional.items()}
    fields = [{"name": name, "type": kind} for name, kind in types.items()]
    return json.dumps({"type": "record", "name": "nifiRecord", "namespace": "org.apache.nifi", "fields": fields})

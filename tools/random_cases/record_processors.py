"""Makers of cases for the processors that have a reader of records."""

from random import choice, randint, sample

import records
from expressions import expression, record_path
from processors import TABLE, case, dynamic, makes
from records import BOOLEAN, Properties, maybe
from values import (
    Json,
    chance,
    text,
)


def record_case(properties: Properties, columns: list[str] | None, former: bool = True, most: int = 1) -> Json:
    """A case with a reader and a writer, under their former keys or today's."""
    reader, content = records.source(columns)
    keys = ("record-reader", "record-writer") if former else ("Record Reader", "Record Writer")
    services = [reader | {"id": "r"}, records.writer(columns) | {"id": "w"}]
    return case(dict(zip(keys, "rw", strict=True)) | properties, content, most=most) | {"services": services}


def shape() -> list[str] | None:
    return ["id", "name", *sample(list(records.COLUMNS)[2:], randint(1, 5))] if chance(0.65) else None


def field(columns: list[str] | None) -> str:
    return "/" + choice(columns) if columns else record_path("«path»")


@makes("SampleRecord", 1)
def _() -> Json:
    strategy, values = choice([("interval", ["0", "1", "2"]), ("range", ["1-2", "2,4-", "-3"])])
    return record_case(
        {"sample-record-sampling-strategy": strategy, f"sample-record-{strategy}": choice(values)}, shape()
    )


@makes("ConvertRecord", 18)
def _() -> Json:
    made = record_case(maybe(0.1, {"Include Zero Record FlowFiles": BOOLEAN}), shape(), former=False)
    if chance(0.25):  # Through Avro, whose files differ from run to run.
        services = [{"id": "r", "type": "AvroReader"}, made["services"][1]]
        made["then"] = {
            "from": "success",
            "type": "ConvertRecord",
            "properties": made["properties"],
            "services": services,
        }
        made["services"][1] = {"id": "w", "type": "AvroRecordSetWriter"}
    return made


@makes("UpdateRecord", 10)
def _() -> Json:
    columns = shape()
    target = field(columns) if chance(0.8) else "/new"
    if chance(0.5):
        value = choice(
            [
                text(),
                expression("${field.value:«edit»}"),
                expression("${field.value:«sum»}"),
                "${field.name}:${field.type}",
                "${s}",
            ]
        )
        return record_case({target: value}, columns, former=False)
    changes = {target: choice([field(columns), record_path()])} | (
        {field(columns): field(columns)} if chance(0.3) else {}
    )
    return record_case({"Replacement Value Strategy": "record-path-value"} | changes, columns, former=False)


@makes("QueryRecord", 14)
def _() -> Json:
    properties = {"q": records.query()} | maybe(0.2, {"include-zero-record-flowfiles": BOOLEAN})
    return record_case(properties, ["id", "name", "city", "price", "ok", "born"])


@makes("SplitRecord", 2)
def _() -> Json:
    return record_case({"Records Per Split": choice("123")}, shape(), former=False)


@makes("MergeRecord", 3)
def _() -> Json:
    properties = maybe(
        0.4,
        {"min-records": ["2", "4"], "max-records": ["4", "6"], "Attribute Strategy": ["Keep All Unique Attributes"]},
    )
    return record_case(properties, shape(), most=4) | {"order": "any", "runs": 6}


@makes("PartitionRecord", 2)
def _() -> Json:
    columns = shape()
    unnumber = {
        "from": "success",
        "type": "UpdateAttribute",
        "properties": {"Delete Attributes Expression": "fragment.index"},
    }
    return record_case(dynamic(lambda: field(columns), 2), columns) | {"order": "any", "then": unnumber}


@makes("ValidateRecord", 4)
def _() -> Json:
    columns = shape()
    properties = maybe(0.5, dict.fromkeys(["allow-extra-fields", "strict-type-checking", "coerce-types"], BOOLEAN))
    properties |= maybe(0.5, {"validation-details-attribute-name": ["why"]})
    return record_case(properties | (records.schema(columns) if chance(0.8) else {}), columns) | {"compare": "json"}


@makes("LookupRecord", 2)
def _() -> Json:
    columns = shape()
    properties = {
        "lookup-service": "table",
        "key": choice(["/id", field(columns)]),
        "result-record-path": choice(["/new", field(columns)]),
    }
    made = record_case(properties | maybe(0.5, {"routing-strategy": ["route-to-matched-unmatched"]}), columns)
    made["services"].append(dict(TABLE))
    return made


@makes("RemoveRecordField", 2)
def _() -> Json:
    columns = shape()
    return record_case(dynamic(lambda: field(columns), 2), columns, former=False)


@makes("RenameRecordField", 1)
def _() -> Json:
    columns = shape()
    return record_case({field(columns): choice(["other", "${field.name:toUpper()}", "id"])}, columns, former=False)


@makes("ForkRecord", 2)
def _() -> Json:
    properties = maybe(0.6, {"fork-mode": ["extract"], "include-parent-fields": BOOLEAN})
    return record_case(properties | {"p": choice(["/items", "/items", "/tags", "/user"])}, None)


@makes("DeduplicateRecord", 1)
def _() -> Json:
    columns = shape()
    return record_case(dynamic(lambda: field(columns), 2), columns)


@makes("CalculateRecordStats", 1)
def _() -> Json:
    columns = shape()
    reader, content = records.source(columns)
    return case({"record-stats-reader": "r", "p": field(columns)}, content) | {"services": [reader | {"id": "r"}]}


@makes("ExtractRecordSchema", 2)
def _() -> Json:
    reader, content = records.source(shape())
    return case({"record-reader": "r"}, content) | {"services": [reader | {"id": "r"}]}

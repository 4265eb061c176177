"""RecordTransform, over both transports. The expectations are NiFi's, but where a test says otherwise."""

import datetime
import io
import json
import logging

import fastavro
import pytest

import headrace as hr

IO = {"Record Reader": "r", "Record Writer": "w"}
ORDER = {
    "type": "record",
    "name": "order",
    "fields": [
        {"name": "id", "type": "long"},
        {"name": "day", "type": ["null", {"type": "int", "logicalType": "date"}]},
        {"name": "size", "type": "string", "default": "M", "aliases": ["fit"]},
        {"name": "tags", "type": ["null", {"type": "array", "items": "string"}]},
        {"name": "next", "type": ["null", "order"]},
    ],
}
BY_SCHEMA = {"Schema Access Strategy": "schema-text-property", "Schema Text": json.dumps(ORDER)}


def opened(extensions, statements, reader=("JsonTreeReader", {}), writer=("JsonRecordSetWriter", {}), **options):
    body = "def transform(self, context, record, schema, attributes):\n    " + "\n    ".join(statements.split("; "))
    services = [hr.Service(*reader, id="r"), hr.Service(*writer, id="w")]
    return extensions.runner(body, IO, services=services, **options)


def run(extensions, statements, content, **options):
    runner = opened(extensions, statements, **options)
    runner.enqueue(content if isinstance(content, str | bytes) else json.dumps(content), {"site": "north"})
    runner.run()
    return runner


def flow_through(extensions, **options):
    flow = hr.Flow("records", extensions=[extensions.path], **options)
    services = {"Record Reader": hr.Service("JsonTreeReader"), "Record Writer": hr.Service("JsonRecordSetWriter")}
    probe = flow.add(extensions.type(), services)
    flow.input("in") >> probe
    probe["success"] >> flow.output("out")
    probe["failure"] >> flow.output("bad")
    return flow


def routed(runner):
    return {name: [file.json() for file in files] for name, files in runner.outputs.items() if files}


def test_the_results_are_a_child_and_the_input_is_the_original(both):
    runner = run(both, "return Row({**record, 'site': attributes.getAttribute('site')})", [{"a": 1}, {"a": 2}])
    assert routed(runner) == {
        "success": [[{"a": 1, "site": "north"}, {"a": 2, "site": "north"}]],
        "original": [[{"a": 1}, {"a": 2}]],
    }
    child, parent = runner["success"][0].attributes, runner["original"][0].attributes
    assert child == {**parent, "uuid": child["uuid"], "record.count": "2", "mime.type": "application/json"}
    assert child["uuid"] != parent["uuid"]


def test_results_are_grouped_by_relationship_and_partition(both):
    result = "return Row(record, None, 'success' if record['n'] else 'failure', {'odd': record['n'] % 2 == 1})"
    runner = run(both, result, [{"n": n} for n in (1, 2, 0, 3)])
    assert routed(runner)["success"] == [[{"n": 1}, {"n": 3}], [{"n": 2}]]
    assert routed(runner)["failure"] == [[{"n": 0}]]
    assert [file.attributes["odd"] for file in runner["success"]] == ["true", "false"]


@pytest.mark.parametrize(
    ("value", "text"), [("None", "null"), ("1e7", "1.0E7"), ("-0.00012", "-1.2E-4"), ("2.0", "2.0"), ("7", "7")]
)
def test_a_partition_is_printed_as_java_does(workers, value, text):
    runner = run(workers, f"return Row(record, partition={{'p': {value}}})", [{"a": 1}])
    assert runner["success"][0].attributes["p"] == text


@pytest.mark.parametrize(
    "second",
    ["1 / 0", "None", "Row({'a': object()})", "Row({'a': float('nan')})", "Row([1])", "Row({'a': 'text'})"],
)
def test_a_fault_discards_every_group(both, second, caplog):
    records = [{"a": 1}, {"a": 2}]
    runner = run(both, f"return Row(record) if record['a'] == 1 else {second}", records)
    assert routed(runner) == {"failure": [records]}
    assert [entry.levelno for entry in caplog.records] == [logging.ERROR]


def test_unreadable_input_fails_whole(both):
    runner = run(both, "return Row(record)", '[{"a": 1}, {"a":')
    assert {name: len(files) for name, files in runner.outputs.items() if files} == {"failure": 1}


def test_no_records_give_only_the_original(both):
    assert routed(run(both, "return Row(record)", [])) == {"original": [[]]}


def test_an_unknown_relationship_rolls_back(both):
    with pytest.raises(hr.FlowFailed, match="nowhere"):
        run(both, "return Row(record, relationship='nowhere')", [{"a": 1}])


def test_unlike_in_nifi_a_result_without_a_record_drops_it(both):
    runner = run(both, "return Row(record if record['a'] > 1 else None)", [{"a": 1}, {"a": 2}])
    assert routed(runner)["success"] == [[{"a": 2}]]


def test_a_record_is_taken_as_it_is_when_it_is_returned(workers):
    runner = run(
        workers, "row = vars(self).setdefault('row', {}); row.update(record); return Row(row)", [{"a": 1}, {"a": 2}]
    )
    assert routed(runner)["success"] == [[{"a": 1}, {"a": 2}]]


@pytest.mark.parametrize(
    ("later", "written", "field"), [({"b": 2}, {"a": None}, "b"), ({"a": 2.5}, {"a": 2}, "a")], ids=["new", "wider"]
)
def test_the_first_record_fixes_the_schema_with_a_warning(workers, caplog, later, written, field):
    runner = run(
        workers, "return Row(json.loads(record['j']))", [{"j": json.dumps(it)} for it in ({"a": 1}, later, later)]
    )
    assert routed(runner)["success"] == [[{"a": 1}, written, written]]
    assert [f'field "{field}" is left out or rounded' in message for message in caplog.messages] == [True]


def test_a_date_comes_as_milliseconds_in_a_string(workers):
    reader = ("CSVReader", {"Timestamp Format": "yyyy-MM-dd HH:mm:ssX"})
    runner = run(workers, "return Row({'seen': repr(record)})", "at,n\n1970-01-02 00:00:00Z,1.5\n", reader=reader)
    assert runner["success"][0].json() == [{"seen": "{'at': '86400000', 'n': 1.5}"}]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("schema.getFieldNames()", ["id", "day", "size", "tags", "next"]),
        ("schema.getFieldCount()", 5),
        ("[field.isNullable() for field in schema.getFields()]", [False, True, False, True, True]),
        ("schema.getField('fit').get().getDefaultValue()", "M"),
        ("schema.getField('none').isPresent()", False),
        ("schema.getDataType('id').get().getFieldType().name()", "LONG"),
        ("schema.getDataType('tags').get().toString()", "ARRAY[STRING]"),
        ("schema.getDataType('next').get().getChildSchema().getField(0).getFieldName()", "id"),
        ("json.loads(schema.getSchemaText().get())['name']", "order"),
    ],
)
def test_the_schema(workers, expression, expected):
    runner = run(workers, f"return Row({{'it': {expression}}})", [{"id": 1}], reader=("JsonTreeReader", BY_SCHEMA))
    assert routed(runner)["success"] == [[{"it": expected}]]


def test_unlike_in_nifi_the_schema_given_back_keeps_types_and_loses_no_field(both):
    runner = run(
        both,
        "del record['gone']; record['size'] = 3; record['new'] = 'x'; return Row(record, schema)",
        "n,day,size,gone\n1,2024-02-29,M,x\n2.5,,L,y\n",
        reader=("CSVReader", {"Date Format": "yyyy-MM-dd"}),
        writer=("AvroRecordSetWriter", {}),
    )
    assert list(fastavro.reader(io.BytesIO(runner["success"][0].content))) == [
        {"n": 1.0, "day": datetime.date(2024, 2, 29), "size": 3, "new": "x"},
        {"n": 2.5, "day": None, "size": 3, "new": "x"},
    ]


def test_a_result_can_bring_an_avro_schema(workers):
    runner = run(workers, f"return Row(record, {ORDER})", [{"id": "7", "other": 1}], writer=("CSVRecordSetWriter", {}))
    assert runner["success"][0].text == "id,day,size,tags,next\n7,,M,,\n"


def test_the_reader_and_the_writer_are_required(both):
    runner = both.runner("def transform(self, context, record, schema, attributes): ...")
    assert [(each.kind, each.property) for each in runner.validate()] == [("invalid", key) for key in IO]


MANY = [{"n": n, "text": "é" * 100} for n in range(15_000)]


@pytest.mark.parametrize("processes", [1, 2])
def test_a_large_flowfile_crosses_in_batches_and_keeps_its_order(workers, processes):
    workers.write("def transform(self, _, record, schema, __): return Row(record, partition={'odd': record['n'] % 2})")
    with flow_through(workers, processes={"Probe": processes}) as flow:
        assert [file.json() for file in flow.run([json.dumps(MANY)])["out"]] == [MANY[0::2], MANY[1::2]]


def test_a_fault_in_a_late_batch_discards_the_early_ones(workers):
    runner = run(workers, "return Row({'a': 1 / (record['n'] - 14_000)})", MANY)
    assert routed(runner) == {"failure": [MANY]}


def test_a_crash_repeats_one_batch_and_duplicates_nothing(workers):
    crash = (
        "if record['n'] == 9_000 and not (HERE / 'events').exists(): note('crash') or os._exit(1); return Row(record)"
    )
    assert routed(run(workers, crash, MANY))["success"] == [MANY]
    assert workers.events() == ["crash"]


@pytest.mark.parametrize("pause", [0, 0.03], ids=["quick", "slow enough to be cut short"])
def test_many_flowfiles_in_a_flow(both, pause):
    both.write(f"""
        def transform(self, context, record, schema, attributes):
            time.sleep({pause})
            return Row({{"n": 60 // record["n"]}})
    """)
    with flow_through(both) as flow:
        result = flow.run([*(json.dumps({"n": n}) for n in range(50)), "{"])
    assert [file.json() for file in result["out"]] == [[{"n": 60 // n}] for n in range(1, 50)]
    assert [file.text for file in result["bad"]] == ['{"n": 0}', "{"]

"""What the tests of the binary formats share: running a conversion, and seeded schemas with data that fits them."""

import datetime
import decimal
import io
import itertools
import random
import struct
import uuid

import fastavro

import headrace as hr
from headrace.testing import Runner

UTC = datetime.timezone.utc


def convert(content, reader, writer="JsonRecordSetWriter", reading=None, writing=None, attributes=None):
    """The one FlowFile that ConvertRecord gives, on either relationship."""
    services = [hr.Service(reader, reading, id="r"), hr.Service(writer, writing, id="w")]
    with Runner("ConvertRecord", {"Record Reader": "r", "Record Writer": "w"}, services=services) as runner:
        runner.enqueue(content, attributes)
        runner.run()
    (output,) = runner["success"] + runner["failure"]
    return output


def failure(content, reader, **settings):
    """Why a conversion fails, which must leave the content as it came."""
    output = convert(content, reader, **settings)
    assert output.content == content
    return output.attributes["record.error.message"]


def process(processor, properties, content, attributes=None):
    with Runner(processor, properties) as runner:
        runner.enqueue(content, attributes)
        runner.run()
    return runner


def record(name="row", /, **types):
    return {"type": "record", "name": name, "fields": [{"name": name, "type": kind} for name, kind in types.items()]}


def to_avro(schema, records, **options):
    output = io.BytesIO()
    fastavro.writer(output, schema, records, **options)
    return output.getvalue()


def from_avro(content):
    return list(fastavro.reader(io.BytesIO(content)))


def damage(content, seed):
    """The content with a few bytes changed, and sometimes cut short."""
    chance, damaged = random.Random(seed), bytearray(content)
    for _ in range(chance.randint(1, 4)):
        damaged[chance.randrange(len(damaged))] = chance.choice([0, 1, 0x7F, 0x80, 0xFF, chance.randrange(256)])
    return bytes(damaged[: chance.randrange(len(damaged))] if seed % 5 == 0 else damaged)


def sample(seed, mixed_unions=True):
    """An Avro schema of any shape, and records of it as fastavro represents them."""
    chance, numbers = random.Random(seed), itertools.count()

    def logical(kind, name, **more):
        return {"type": kind, "logicalType": name, **more}

    def named(kind, **more):
        return {"type": kind, "name": f"n{next(numbers)}", **more}

    def text():
        return "".join(chance.choices('aé李😀 "\n', k=chance.randrange(6)))

    def signed(bits):
        return chance.getrandbits(chance.randint(1, bits - 1)) * chance.choice([1, -1])

    def instant(unit):
        return datetime.datetime(1970, 1, 1, tzinfo=UTC) + datetime.timedelta(**{unit: signed(45)})

    def simple():
        digits = {"logicalType": "decimal", "precision": 22, "scale": 3}
        return chance.choice(
            [
                ("boolean", lambda: chance.random() < 0.5),
                ("int", lambda: signed(32)),
                ("long", lambda: signed(64)),
                ("float", lambda: struct.unpack("f", struct.pack("f", chance.uniform(-9, 9)))[0]),
                ("double", chance.random),
                ("string", text),
                ("bytes", lambda: chance.randbytes(chance.randrange(4))),
                (named("fixed", size=3), lambda: chance.randbytes(3)),
                ({"type": "bytes", **digits}, lambda: decimal.Decimal(signed(70)).scaleb(-3)),
                (named("fixed", size=10, **digits), lambda: decimal.Decimal(signed(70)).scaleb(-3)),
                (logical("int", "date"), lambda: instant("milliseconds").date()),
                (logical("int", "time-millis"), lambda: instant("milliseconds").time()),
                (logical("long", "time-micros"), lambda: instant("microseconds").time()),
                (logical("long", "timestamp-millis"), lambda: instant("milliseconds")),
                (logical("long", "timestamp-micros"), lambda: instant("microseconds")),
                *mixed_unions * [(named("enum", symbols=["A", "B"]), lambda: chance.choice("AB"))],
                *mixed_unions * [(logical("string", "uuid"), lambda: uuid.UUID(int=chance.getrandbits(128)))],
            ]
        )

    def required(depth):
        shape = chance.choice(["simple", "array", "map", "record"]) if depth else "simple"
        if shape == "simple":
            return simple()
        if shape == "record":
            return nested(depth - 1)
        kind, make = any_type(depth - 1)
        if shape == "array":
            return {"type": "array", "items": kind}, lambda: [make() for _ in range(chance.randrange(4))]
        return {"type": "map", "values": kind}, lambda: {text(): make() for _ in range(chance.randrange(4))}

    def any_type(depth):
        if mixed_unions and chance.random() < 0.1:
            return ["string", "null", "long"], lambda: chance.choice([None, signed(64), "x" + text()])
        kind, make = required(depth)
        if chance.random() < 0.5:
            return kind, make
        return chance.sample(["null", kind], 2), lambda: make() if chance.random() < 0.7 else None

    def nested(depth):
        fields = {f"f{at}": any_type(depth) for at in range(chance.randint(1, 4))}
        schema = record(f"n{next(numbers)}", **{name: kind for name, (kind, _) in fields.items()})
        return schema, lambda: {name: make() for name, (_, make) in fields.items()}

    schema, make = nested(3)
    return schema, [make() for _ in range(chance.randrange(30))]

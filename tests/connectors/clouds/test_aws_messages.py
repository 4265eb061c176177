import base64
import hashlib
import json
from datetime import datetime, timedelta, timezone

import pytest
from connectors import delivery
from connectors.clouds.running import AwsConnector, at, has, only, run
from connectors.clouds.stand_ins import Mock, unique
from connectors.relay import Relay

import headrace as hr
from headrace.testing import Runner


class Queue:
    def __init__(self, moto):
        self.client, self.seen = moto.client("sqs"), []
        self.url = self.client.create_queue(QueueName=unique())["QueueUrl"]

    def messages(self):
        ask = {"QueueUrl": self.url, "MaxNumberOfMessages": 10, "MessageAttributeNames": ["All"]}
        while more := self.client.receive_message(**ask).get("Messages"):
            self.seen += more
        return self.seen

    def attribute(self, name):
        return self.client.get_queue_attributes(QueueUrl=self.url, AttributeNames=[name])["Attributes"][name]

    def topic(self, moto):
        sns = moto.client("sns")
        arn, raw = sns.create_topic(Name=unique())["TopicArn"], {"RawMessageDelivery": "true"}
        sns.subscribe(TopicArn=arn, Protocol="sqs", Endpoint=self.attribute("QueueArn"), Attributes=raw)
        return arn


class Stream:
    def __init__(self, moto):
        self.client, self.name = moto.client("kinesis"), unique()
        self.client.create_stream(StreamName=self.name, ShardCount=1)
        self.reading = {"Amazon Kinesis Stream Name": self.name, "Application Name": unique()}
        self.reading |= {"DynamoDB Override": moto.url, "Initial Stream Position": "TRIM_HORIZON"}

    def put(self, data):
        return self.client.put_record(StreamName=self.name, Data=data, PartitionKey="k")

    def records(self):
        shard = {"ShardId": "shardId-000000000000", "ShardIteratorType": "TRIM_HORIZON"}
        iterator = self.client.get_shard_iterator(StreamName=self.name, **shard)["ShardIterator"]
        return self.client.get_records(ShardIterator=iterator)["Records"]


@pytest.mark.parametrize(("deletes", "hidden"), [("true", "0"), ("false", "1")])
def test_a_message_is_sent_received_and_deleted(moto, deletes, hidden):
    queue = Queue(moto)
    properties = at(moto) | {"Queue URL": queue.url}
    only(run("PutSQS", properties | {"by": "${who}"}, ("grüß", {"who": "ada"})))
    message = only(run("GetSQS", properties | {"Auto Delete Messages": deletes}))
    assert message.text == "grüß"
    has(message, {"sqs.by": "ada", "hash.value": hashlib.md5("grüß".encode()).hexdigest()})
    assert queue.attribute("ApproximateNumberOfMessagesNotVisible") == hidden
    only(run("DeleteSQS", properties, ("", message.attributes)))
    assert queue.attribute("ApproximateNumberOfMessagesNotVisible") == "0"


@pytest.mark.parametrize("content", [b"\xff", b"x" * (1 << 20) + b"x"], ids=["binary", "large"])
def test_what_is_no_message_fails_whole(moto, content):
    assert only(run("PutSQS", at(moto) | {"Queue URL": Queue(moto).url}, content), "failure").content == content


def test_a_notification_carries_its_attributes(moto):
    queue = Queue(moto)
    properties = {"Amazon Resource Name (ARN)": queue.topic(moto), "Character Set": "ISO-8859-1", "by": "ada"}
    only(run("PutSNS", at(moto) | properties, b"gr\xfc\xdf"))
    [message] = queue.messages()
    assert (message["Body"], message["MessageAttributes"]["by"]["StringValue"]) == ("grüß", "ada")


def test_records_go_to_a_stream_and_one_too_large_fails_alone(moto):
    stream = Stream(moto)
    files = [("a", {"kinesis.partition.key": "mine"}), b"x" * 1_024_001, "b"]
    runner = run("PutKinesisStream", at(moto) | {"Stream Name": stream.name}, *files)
    assert [file.size for file in runner["failure"]] == [1_024_001]
    first, second = stream.records()
    assert (first["Data"], first["PartitionKey"], second["Data"]) == (b"a", "mine", b"b")
    has(runner["success"][1], {"aws.kinesis.sequence.number": second["SequenceNumber"]})


def test_a_record_that_firehose_refuses_fails_alone():
    replies = [{"RecordId": "1"}, {"ErrorCode": "ServiceUnavailableException", "ErrorMessage": "Slow down."}]

    def answer(request):
        records = json.loads(request.body)["Records"]
        return 200, {}, {"RequestResponses": [replies[base64.b64decode(it["Data"]) == b"b"] for it in records]}

    with Mock(answer) as server:
        runner = run("PutKinesisFirehose", at(server) | {"Amazon Kinesis Firehose Delivery Stream Name": "s"}, "a", "b")
    has(runner["success"][0], {"aws.kinesis.firehose.record.id": "1"})
    has(runner["failure"][0], {"aws.kinesis.firehose.error.code": "ServiceUnavailableException"})


def test_a_stream_is_read_from_nifis_checkpoint_and_then_from_the_state(moto):
    stream, leases = Stream(moto), moto.client("dynamodb")
    done, table = stream.put("a"), stream.reading["Application Name"]
    leases.create_table(
        TableName=table,
        KeySchema=[{"AttributeName": "leaseKey", "KeyType": "HASH"}],
        AttributeDefinitions=[{"AttributeName": "leaseKey", "AttributeType": "S"}],
        BillingMode="PAY_PER_REQUEST",
    )
    leases.put_item(
        TableName=table, Item={"leaseKey": {"S": done["ShardId"]}, "checkpoint": {"S": done["SequenceNumber"]}}
    )
    with Runner("ConsumeKinesisStream", at(moto) | stream.reading) as runner:
        for data in "bc":
            stream.put(data)
            runner.run()
            runner.stop()
    assert [file.text for file in runner["success"]] == ["b", "c"]
    has(runner["success"][0], {"aws.kinesis.partition.key": "k", "aws.kinesis.shard.id": done["ShardId"]})


def test_the_latest_position_passes_over_what_was_there(moto):
    stream = Stream(moto)
    stream.put("old")
    with Runner("ConsumeKinesisStream", at(moto) | stream.reading | {"Initial Stream Position": "LATEST"}) as runner:
        runner.run()
        stream.put("new")
        runner.run()
    assert only(runner).text == "new"


def test_another_stream_is_read_from_its_own_start(moto):
    first, second = Stream(moto), Stream(moto)
    first.put("a")
    second.put("b")
    with Runner("ConsumeKinesisStream", at(moto) | first.reading) as runner:
        runner.run()
        state = runner.state("cluster")
    with Runner("ConsumeKinesisStream", at(moto) | second.reading) as runner:
        runner.set_state(state, "cluster")
        runner.run()
    assert only(runner).text == "b"


def test_an_aggregate_of_the_producer_library_is_taken_apart(moto):
    stream, body = Stream(moto), b"\x0a\x01p" + b"\x1a\x05\x08\x00\x1a\x01a" + b"\x1a\x05\x08\x00\x1a\x01b"
    stream.put(b"\xf3\x89\x9a\xc2" + body + hashlib.md5(body).digest())
    files = run("ConsumeKinesisStream", at(moto) | stream.reading)["success"]
    assert [(file.text, file.attributes["aws.kinesis.partition.key"]) for file in files] == [("a", "p"), ("b", "p")]


@pytest.mark.parametrize("strategy", ["USE_VALUE", "USE_WRAPPER"])
def test_a_stream_is_read_as_records(moto, strategy):
    stream = Stream(moto)
    for data in ('{"n":1}', "{", '{"n":2}'):
        stream.put(data)
    formats = {"Record Reader": hr.Service("JsonTreeReader"), "Record Writer": hr.Service("JsonRecordSetWriter")}
    runner = run("ConsumeKinesisStream", at(moto) | stream.reading | formats | {"Output Strategy": strategy})
    [rows] = [file.json() for file in runner["success"]]
    assert [row["value"] if strategy == "USE_WRAPPER" else row for row in rows] == [{"n": 1}, {"n": 2}]
    assert [file.text for file in runner["parse.failure"]] == ["{"]


@pytest.mark.parametrize(
    ("key", "field"), [(["streamName", "shardId"], "sequenceNumber"), (["leaseKey"], "checkpoint")], ids=["new", "old"]
)
def test_the_newer_consumer_joins_what_follows_nifis_checkpoint(moto, key, field):
    stream, table, tables = Stream(moto), unique(), moto.client("dynamodb")
    done, first, last = map(stream.put, "abc")
    tables.create_table(
        TableName=table,
        KeySchema=[
            {"AttributeName": name, "KeyType": kind} for name, kind in zip(key, ["HASH", "RANGE"], strict=False)
        ],
        AttributeDefinitions=[{"AttributeName": name, "AttributeType": "S"} for name in key],
        BillingMode="PAY_PER_REQUEST",
    )
    item = {name: {"S": stream.name if name == "streamName" else done["ShardId"]} for name in key}
    tables.put_item(TableName=table, Item=item | {field: {"S": done["SequenceNumber"]}})
    properties = {"Stream Name": stream.name, "Application Name": table, "Processing Strategy": "LINE_DELIMITED"}
    joined = only(run("ConsumeKinesis", at(moto) | properties))
    assert (joined.text, joined.attributes["record.count"]) == ("b\nc", "2")
    has(
        joined,
        {f"aws.kinesis.{end}.sequence.number": it["SequenceNumber"] for end, it in [("first", first), ("last", last)]},
    )


def test_the_newer_consumer_adds_metadata_to_records_from_a_time_on(moto):
    stream = Stream(moto)
    stream.put('{"n":1}')
    properties = {"Stream Name": stream.name, "Application Name": "none", "Processing Strategy": "RECORD"}
    properties |= {"Record Reader": hr.Service("JsonTreeReader"), "Record Writer": hr.Service("JsonRecordSetWriter")}
    properties |= {"Initial Stream Position": "AT_TIMESTAMP", "Stream Position Timestamp": "2020-01-01T00:00:00Z"}
    [row] = only(run("ConsumeKinesis", at(moto) | properties | {"Output Strategy": "INJECT_METADATA"})).json()
    assert (row["n"], row["kinesisMetadata"]["stream"]) == (1, stream.name)


def test_a_shard_is_read_before_those_that_came_of_it():
    shards = [{"ShardId": "child", "ParentShardId": "parent"}, {"ShardId": "parent"}]

    def answer(request):
        asked = json.loads(request.body)
        if not (shard := asked.get("ShardIterator")):
            return 200, {}, {"Shards": shards, "ShardIterator": asked.get("ShardId")}
        record = {"SequenceNumber": "1", "PartitionKey": "k", "ApproximateArrivalTimestamp": 1}
        return 200, {}, {"Records": [record | {"Data": base64.b64encode(shard.encode()).decode()}]}

    properties = {"Stream Name": "s", "Application Name": "none"}
    with Mock(answer) as server, Runner("ConsumeKinesis", at(server) | properties) as runner:
        runner.run(3)
    assert [file.text for file in runner["success"]] == ["parent", "child"]


@pytest.mark.parametrize(
    ("status", "headers", "body", "relationship", "expected"),
    [
        (200, {"X-Amz-Log-Result": "aGk="}, b"42", "success", {"result.payload": "42", "result.log": "hi"}),
        (200, {"X-Amz-Function-Error": "Unhandled"}, b"{}", "failure", {"result.function.error": "Unhandled"}),
        (429, {"x-amzn-ErrorType": "TooManyRequestsException"}, b"{}", "failure", {"exception.status.code": "429"}),
    ],
)
def test_a_function_is_called(status, headers, body, relationship, expected):
    with Mock(lambda request: (status, headers, body)) as server:
        file = only(run("PutLambda", at(server) | {"Amazon Lambda Name": "f"}, "[1]"), relationship)
    has(file, {f"aws.lambda.{name}": value for name, value in expected.items()})
    [request] = server.requests
    assert (request.path, request.body) == ("/2015-03-31/functions/f/invocations?Qualifier=%24LATEST", b"[1]")


def sums(moto, namespace, **dimensions):
    now, hour = datetime.now(timezone.utc), timedelta(hours=1)
    points = moto.client("cloudwatch").get_metric_statistics(
        Namespace=namespace,
        MetricName="m",
        Dimensions=[{"Name": name, "Value": value} for name, value in dimensions.items()],
        StartTime=now - hour,
        EndTime=now + hour,
        Period=7200,
        Statistics=["Sum"],
    )["Datapoints"]
    return [point["Sum"] for point in points]


def test_a_metric_is_published_and_a_value_that_is_no_number_fails(moto):
    properties = {"Namespace": (namespace := unique()), "Metric Name": "m", "Value": "${n}", "by": "ada"}
    runner = run("PutCloudWatchMetric", at(moto) | properties, ("", {"n": "1.5"}), ("", {"n": "many"}))
    assert (len(runner["failure"]), sums(moto, namespace, by="ada")) == (1, [1.5])


class Relayed(AwsConnector):
    @pytest.fixture(autouse=True)
    def relay(self, moto):
        self.prepare(moto)
        with Relay(moto.port) as self.system:
            yield


class TestGetSQS(Relayed, delivery.Source):
    type = "GetSQS"

    def prepare(self, moto):
        self.queue = Queue(moto)
        self.own = {"Queue URL": self.queue.url, "Visibility Timeout": "2 sec"}

    def publish(self, texts):
        for text in texts:
            self.queue.client.send_message(QueueUrl=self.queue.url, MessageBody=text)


class TestPutSQS(Relayed, delivery.Sink):
    type = "PutSQS"

    def prepare(self, moto):
        self.queue = Queue(moto)
        self.own = {"Queue URL": self.queue.url}

    def received(self):
        return [message["Body"] for message in self.queue.messages()]


class TestPutSNS(TestPutSQS):
    type = "PutSNS"

    def prepare(self, moto):
        self.queue = Queue(moto)
        self.own = {"Amazon Resource Name": self.queue.topic(moto)}


class TestConsumeKinesisStream(Relayed, delivery.Source):
    type, most_at_once = "ConsumeKinesisStream", 40

    def prepare(self, moto):
        self.stream = Stream(moto)
        self.own = self.stream.reading

    def publish(self, texts):
        records = [{"Data": text, "PartitionKey": "k"} for text in texts]
        self.stream.client.put_records(StreamName=self.stream.name, Records=records)


class TestConsumeKinesis(TestConsumeKinesisStream):
    type = "ConsumeKinesis"

    def prepare(self, moto):
        self.stream = Stream(moto)
        self.own = {"Stream Name": self.stream.name, "Application Name": "none"}


class TestPutKinesisStream(Relayed, delivery.Sink):
    type = "PutKinesisStream"

    def prepare(self, moto):
        self.stream = Stream(moto)
        self.own = {"Stream Name": self.stream.name}

    def received(self):
        return [record["Data"].decode() for record in self.stream.records()]


class TestPutCloudWatchMetric(Relayed, delivery.Sink):
    type = "PutCloudWatchMetric"

    def prepare(self, moto):
        self.client = moto.client("cloudwatch")
        self.own = {"Namespace": unique(), "Metric Name": "${filename}", "Value": "1"}

    def received(self):
        return [each["MetricName"] for each in self.client.list_metrics(Namespace=self.own["Namespace"])["Metrics"]]


class Mocked(AwsConnector):
    @pytest.fixture(autouse=True)
    def relay(self):
        with Mock(self.answer) as self.server, Relay(self.server.server_port) as self.system:
            yield


class TestPutKinesisFirehose(Mocked, delivery.Sink):
    type, own = "PutKinesisFirehose", {"Amazon Kinesis Firehose Delivery Stream Name": "s"}

    def answer(self, request):
        return 200, {}, {"RequestResponses": [{"RecordId": unique()} for _ in json.loads(request.body)["Records"]]}

    def received(self):
        records = (record for request in self.server.requests for record in json.loads(request.body)["Records"])
        return [base64.b64decode(record["Data"]).decode() for record in records]


class TestPutLambda(Mocked, delivery.Sink):
    type, own = "PutLambda", {"Amazon Lambda Name": "f"}

    def answer(self, request):
        return 200, {}, b"null"

    def received(self):
        return [request.body.decode() for request in self.server.requests]

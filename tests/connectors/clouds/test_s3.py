import base64
import hashlib
import random

import pytest
from connectors import delivery
from connectors.clouds.running import AWS_CREDENTIALS, AwsConnector, at, has, only, problems, run
from connectors.clouds.stand_ins import ACCESS_KEY, SECRET_KEY, Mock, unique

import headrace as hr
from headrace.testing import Runner

ODD_KEY = "in box/a+b&c=ü?#%41.txt"


class Bucket:
    def __init__(self, server):
        self.client, self.name = server.client("s3"), unique()
        self.client.create_bucket(Bucket=self.name)
        self.properties = at(server) | {"Bucket": self.name}

    def put(self, key, body=b"", **options):
        return self.client.put_object(Bucket=self.name, Key=key, Body=body, **options)

    def get(self, key, **options):
        return self.client.get_object(Bucket=self.name, Key=key, **options)

    def names(self):
        return [each["Key"] for each in self.client.list_objects_v2(Bucket=self.name).get("Contents", ())]

    def run(self, type, properties=None, content=b"", key="a.txt", **attributes):
        return run(type, self.properties | (properties or {}), (content, {"filename": key, **attributes}))


@pytest.fixture
def bucket(seaweed):
    bucket = Bucket(seaweed)
    yield bucket
    # SeaweedFS deletes what is in it, and frees its volumes.
    bucket.client.delete_bucket(Bucket=bucket.name)


def test_an_object_goes_up_and_comes_back_with_its_metadata(bucket):
    properties = {
        "Content Type": "text/plain",
        "Object Tags Prefix": "tag.",
        "Remove Tag Prefix": "true",
        "by": "${who}",
    }
    put = only(bucket.run("PutS3Object", properties, "hello", ODD_KEY, who="ada", **{"tag.kind": "a b"}))
    digest = hashlib.md5(b"hello").hexdigest()
    has(put, {"s3.key": ODD_KEY, "s3.etag": digest, "s3.apimethod": "putobject", "s3.usermetadata": "by=ada"})
    assert bucket.names() == [ODD_KEY]
    assert bucket.client.get_object_tagging(Bucket=bucket.name, Key=ODD_KEY)["TagSet"] == [
        {"Key": "kind", "Value": "a b"}
    ]
    fetched = only(bucket.run("FetchS3Object", key=ODD_KEY))
    assert fetched.text == "hello"
    has(fetched, {"path": "in box", "filename": "a+b&c=ü?#%41.txt", "mime.type": "text/plain", "by": "ada"})


@pytest.mark.parametrize("chunked", ["true", "false"])
def test_large_content_goes_in_parts(bucket, chunked):
    content = random.Random(1).randbytes(1 << 20) * 50 + b"end"
    properties = {"Multipart Threshold": "50 MB", "Multipart Part Size": "50 MB", "Use Chunked Encoding": chunked}
    put = only(bucket.run("PutS3Object", properties, content))
    assert put.attributes["s3.apimethod"] == "multipartupload"
    assert put.attributes["s3.etag"].endswith("-2")
    assert hashlib.md5(only(bucket.run("FetchS3Object")).content).digest() == hashlib.md5(content).digest()


def test_a_range_is_fetched_and_an_empty_object_too(bucket):
    bucket.put("a.txt", b"0123456789")
    assert only(bucket.run("FetchS3Object", {"Range Start": "2 B", "Range Length": "3 B"})).text == "234"
    only(bucket.run("PutS3Object"))
    assert only(bucket.run("FetchS3Object", content="old")).content == b""


def test_a_missing_object_fails_with_the_reason_and_keeps_the_content(bucket):
    runner = bucket.run("FetchS3Object", content="kept")
    has(only(runner, "failure"), {"s3.statusCode": "404", "s3.errorCode": "NoSuchKey"})
    assert [file.text for file in runner.penalized] == ["kept"]


def test_a_wrong_secret_fails(bucket, seaweed):
    runner = bucket.run("PutS3Object", at(seaweed, **{"Secret Access Key": "wrong"}))
    has(only(runner, "failure"), {"s3.statusCode": "403", "s3.errorCode": "SignatureDoesNotMatch"})


def test_a_line_break_in_metadata_makes_no_header(bucket):
    only(bucket.run("PutS3Object", {"by": "${who}"}, who="a\r\nx-amz-acl: public-read"), "failure")
    assert bucket.names() == []


def test_a_download_that_is_cut_short_fails():
    with Mock(lambda request: (200, {"Content-Length": 10}, b"half")) as server:
        assert only(run("FetchS3Object", at(server) | {"Bucket": "b"}, "kept"), "failure").text == "kept"


def test_the_keys_and_names_of_nifi_1_work(bucket, seaweed, tmp_path):
    (tmp_path / "keys").write_text(f"\ufeff# Mine\r\naccessKey = {ACCESS_KEY}\r\nsecretKey:{SECRET_KEY}\r\n")
    old = {
        "Bucket": bucket.name,
        "Endpoint Override URL": seaweed.url,
        "Storage Class": "Standard",
        "Owner": "${s3.owner}",
    }
    old |= {"Signer Override": "Default Signature", "use-path-style-access": "true", "server-side-encryption": "None"}
    ways = {
        "a": {"Access Key": ACCESS_KEY, "Secret Key": SECRET_KEY},
        "b": {"Credentials File": str(tmp_path / "keys")},
    }
    for key, keys in ways.items():
        has(only(run("PutS3Object", old | keys, ("", {"filename": key}))), {"s3.usermetadata": None})
    assert bucket.names() == ["a", "b"]


def test_an_object_is_tagged_asked_about_copied_and_deleted(bucket, seaweed):
    bucket.put("a.txt", b"hello", Tagging="old=1", Metadata={"by": "ada"})
    has(only(bucket.run("TagS3Object", {"Tag Key": "new", "Tag Value": "2"})), {"s3.tag.old": "1", "s3.tag.new": "2"})
    tags = only(bucket.run("GetS3ObjectTags", {"Tags Target": "FLOWFILE_BODY"}), "found")
    assert tags.json() == {"old": "1", "new": "2"}
    found = only(bucket.run("GetS3ObjectMetadata", {"Metadata Attribute Include Pattern": "Length|^by"}), "found")
    has(found, {"s3.Content-Length": "5", "s3.by": "ada", "s3.ETag": None})
    places = {"Source Bucket": bucket.name, "Source Key": "a.txt", "Destination Bucket": bucket.name}
    only(run("CopyS3Object", at(seaweed) | places | {"Destination Key": "b.txt"}, ""))
    only(bucket.run("DeleteS3Object"))
    only(bucket.run("GetS3ObjectMetadata"), "not found")
    assert (bucket.names(), bucket.get("b.txt")["Body"].read()) == (["b.txt"], b"hello")


def test_an_object_under_a_customers_key_needs_it(bucket):
    key = {"Encryption Strategy": "SSE_C", "Key Material": base64.b64encode(bytes(range(32))).decode()}
    encrypted = {"Encryption Service": hr.Service("StandardS3EncryptionService", key)}
    only(bucket.run("PutS3Object", encrypted, "secret"))
    only(bucket.run("FetchS3Object"), "failure")
    fetched = only(bucket.run("FetchS3Object", encrypted))
    assert (fetched.text, fetched.attributes["s3.encryptionStrategy"]) == ("secret", "SSE_C")


def test_what_is_not_implemented_is_refused_by_name():
    service = hr.Service("StandardS3EncryptionService", {"Encryption Strategy": "CSE_C"})
    assert ("unsupported", "Encryption Strategy") in problems("PutS3Object", {"Encryption Service": service})


def test_two_kinds_of_credentials_are_a_mistake():
    service = hr.Service(AWS_CREDENTIALS, {"Profile Name": "mine", "Use Anonymous Credentials": "true"})
    assert ("invalid", "Use Anonymous Credentials") in problems(
        "DeleteS3Object", {"AWS Credentials Provider Service": service}
    )


def names(runner):
    return [file.attributes["filename"] for file in runner["success"]]


@pytest.mark.parametrize("properties", [{}, {"List Type": "2"}, {"Listing Strategy": "entities"}])
def test_each_object_is_listed_once(bucket, properties):
    for key in ("in/a", "in/b c+", "out/c"):
        bucket.put(key, b"hello", Tagging="kind=x", Metadata={"by": "ada"})
    properties = properties | {"Prefix": "in/", "Write Object Tags": "true", "Write User Metadata": "true"}
    with Runner("ListS3", bucket.properties | properties) as runner:
        runner.run(2)
        bucket.put("in/0")
        runner.run(2)
    assert names(runner) == ["in/a", "in/b c+", "in/0"]
    has(
        runner["success"][0],
        {"s3.bucket": bucket.name, "s3.length": "5", "s3.tag.kind": "x", "s3.user.metadata.by": "ada"},
    )


def test_a_listing_goes_on_from_nifis_state_and_begins_again_for_another_prefix(bucket):
    bucket.put("a")
    bucket.put("b")
    first = run("ListS3", bucket.properties)["success"][0].attributes
    with Runner("ListS3", bucket.properties) as runner:
        runner.set_state({"currentTimestamp": first["s3.lastModified"], "key-0": "a"}, "cluster")
        runner.run()
        state = runner.state("cluster")
    assert names(runner) == ["b"]
    with Runner("ListS3", bucket.properties | {"Prefix": "a"}) as runner:
        runner.set_state(state, "cluster")
        runner.run()
    assert names(runner) == ["a"]


def test_versions_are_listed_as_records(moto):
    bucket = Bucket(moto)
    bucket.client.put_bucket_versioning(Bucket=bucket.name, VersioningConfiguration={"Status": "Enabled"})
    old, new = (bucket.put("a.txt", body)["VersionId"] for body in (b"1", b"22"))
    properties = {"Use Versions": "true", "Record Writer": hr.Service("JsonRecordSetWriter")}
    rows = only(run("ListS3", bucket.properties | properties)).json()
    assert {(row["versionId"], row["size"], row["latest"]) for row in rows} == {(old, 1, False), (new, 2, True)}
    assert only(bucket.run("FetchS3Object", {"Version": old})).text == "1"


def test_every_page_is_listed():
    def answer(request):
        key, more = ("b", "false") if "marker=a" in request.path else ("a", "true")
        item = f"<Key>{key}</Key><LastModified>2024-01-01T00:00:00.000Z</LastModified><Size>1</Size>"
        page = f"<ListBucketResult><IsTruncated>{more}</IsTruncated><Contents>{item}</Contents></ListBucketResult>"
        return 200, {}, page.encode()

    with Mock(answer) as server:
        assert names(run("ListS3", at(server) | {"Bucket": "b"})) == ["a", "b"]


def test_a_role_is_assumed(moto):
    role = {"Assume Role ARN": "arn:aws:iam::123456789012:role/r", "Assume Role Session Name": "mine"}
    with Mock(lambda request: (204, {}, b"")) as server:
        properties = at(server, **role, **{"Assume Role STS Endpoint Override": moto.url})
        only(run("DeleteS3Object", properties | {"Bucket": "b"}, ""))
    [request] = server.requests
    assert "Credential=ASIA" in request.headers["Authorization"]
    assert request.headers["X-Amz-Security-Token"]


class S3Connector(AwsConnector):
    @pytest.fixture(autouse=True)
    def place(self, seaweed, bucket):
        self.system, self.bucket, self.own = seaweed, bucket, {"Bucket": bucket.name}
        # The first object waits for a volume.
        bucket.put("first", b"1")
        bucket.client.delete_object(Bucket=bucket.name, Key="first")


class TestPutS3Object(S3Connector, delivery.Sink):
    type = "PutS3Object"

    def received(self):
        return [self.bucket.get(key)["Body"].read().decode() for key in self.bucket.names()]


class TestListS3(S3Connector, delivery.Source):
    type, most_at_once = "ListS3", 40

    def publish(self, texts):
        for text in texts:
            self.bucket.put(text)

    def texts_in(self, file):
        return [file.attributes["filename"]]

    def properties(self):
        # By timestamps, a listing that overlaps the writes may pass an object over, here as in NiFi.
        return super().properties() | {"Listing Strategy": "entities"}


class TestFetchS3Object(S3Connector, delivery.Fetcher):
    type = "FetchS3Object"

    def publish(self, texts):
        for text in texts:
            self.bucket.put(text, text.encode())

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from headrace._shipped.api import Failure, FlowFile, Output, Processor, validators
from headrace._shipped.kinds import OWN_TIMEOUT, Charset, PerFile, PerFlow, Period, Size
from headrace._shipped.plain import compact

_ERROR, _QUERY = "influxdb.error.message", "influxdb.executed.query"
_UNITS = {"NANOSECONDS": "n", "MICROSECONDS": "u", "MILLISECONDS": "ms", "SECONDS": "s", "MINUTES": "m", "HOURS": "h"}
_KEPT = ("results", "series", "name", "tags", "columns", "values", "error")


class _Influx(Processor):
    package = "org.apache.nifi.processors.influxdb"
    bundle = "nifi-influxdb-nar"
    requires = ("urllib3==2.*",)
    relationships = {"success": "It is done.", "failure": "It is not.", "retry": "The server did not answer in time."}
    writes = {_ERROR: "Why it failed."}

    database = PerFile("influxdb-dbname", "The database.", required=True)
    url = PerFlow("influxdb-url", "The server.", default="http://localhost:8086")
    connect_timeout = Period(
        "InfluxDB Max Connection Time Out (seconds)", "With 0, as long as for an answer.", default="0 seconds"
    )
    read_timeout = OWN_TIMEOUT
    user = PerFlow("influxdb-username", "The user.")
    password = PerFlow("influxdb-password", "The user's password.", sensitive=True)
    charset = Charset("influxdb-charset", "That of the content.", expressions="attributes")

    def start(self) -> None:
        import urllib3

        user, password, reading = self.text(self.user), self.text(self.password), self.seconds(self.read_timeout) or 30
        login = f"{user}:{password}" if user and password else None
        self._headers = urllib3.make_headers(basic_auth=login and login.encode().decode("latin-1"))
        timeout = urllib3.Timeout(connect=self.seconds(self.connect_timeout) or reading, read=reading)
        self._pool = urllib3.PoolManager(maxsize=16, timeout=timeout, retries=False)

    def stop(self) -> None:
        self._pool.clear()

    def _uri(self, file: FlowFile | None) -> str:
        return f"influxdb://{self.text(self.url)}/{self.text(self.database, file)}"

    def _content(self, file: FlowFile) -> str:
        return file.content.decode(str(self.text(self.charset, file))).removeprefix("\ufeff")

    def _post(self, path: str, parameters: Mapping[str, Any], body: str, kind: str, about: Mapping[str, str]) -> str:
        from urllib3 import exceptions

        url = f"{str(self.text(self.url)).rstrip('/')}/{path}?{urlencode(parameters)}"
        try:
            reply = self._pool.request("POST", url, body=body.encode(), headers={**self._headers, "Content-Type": kind})
        except exceptions.HTTPError as error:
            is_late = isinstance(error, exceptions.TimeoutError) and not isinstance(
                error, exceptions.NewConnectionError
            )
            raise _failure(str(error), about, "retry" if is_late else "failure") from None
        text = str(reply.data.decode(errors="replace"))
        if reply.status >= 300:
            raise _failure(text.strip() or f"the status is {reply.status}", about)
        return text


def _failure(message: str, about: Mapping[str, str], relationship: str = "failure") -> Failure:
    return Failure(f"InfluxDB: {message}", {**about, _ERROR: message}, relationship, penalize=True)


class PutInfluxDB(_Influx):
    """Writes the content's line protocol through InfluxDB's version 1 interface. NiFi 2 has dropped it."""

    relationships = {**_Influx.relationships, "failure-max-size": "It is too large."}

    level = PerFile(
        "influxdb-consistency-level",
        "How many nodes must have it.",
        default="ONE",
        choices=("ONE", "ANY", "ALL", "QUORUM"),
    )
    policy = PerFile("influxdb-retention-policy", "The retention policy.", default="autogen")
    most = Size("influxdb-max-records-size", "The largest content.", default="1 MB", expressions="environment")

    def process(self, file: FlowFile) -> Output:
        if not file.size:
            raise _failure("Empty measurement size 0", {})
        if file.size > (self.size(self.most) or 0):
            raise _failure(f"Max records size exceeded {file.size}", {}, "failure-max-size")
        parameters = {"db": self.text(self.database, file), "rp": self.text(self.policy, file), "precision": "n"}
        parameters["consistency"] = str(self.text(self.level, file)).lower()
        self._post("write", parameters, self._content(file).replace("\r\n", "\n"), "text/plain", {})
        return Output(sent_to=self._uri(file))


class ExecuteInfluxDBQuery(_Influx):
    """Runs the content, or else the property, as InfluxQL, and puts out the answer as JSON. NiFi 2 has dropped it.

    A whole number stays one, where NiFi makes it a double. As in NiFi, a statement's error is part of the answer.
    """

    input_is_optional = True
    writes = {**_Influx.writes, _QUERY: "The query."}

    unit = PerFile(
        "influxdb-query-result-time-unit",
        "That of the times, unless the answer is in chunks.",
        default="NANOSECONDS",
        choices=(*_UNITS, "DAYS"),
        unsupported=["DAYS"],
    )
    query = PerFile("influxdb-query", "The query, if there is no content.")
    chunk_size = PerFile(
        "influxdb-query-chunk-size",
        "If not 0, the answer is an array of chunks with this many points.",
        default="0",
        validator=validators.NON_NEGATIVE_INTEGER_VALIDATOR,
    )

    def poll(self) -> Output:
        return self.process(None)

    def process(self, file: FlowFile | None) -> Output:
        if not (query := self._content(file) if file is not None and file.size else self.text(self.query, file)):
            raise _failure("there is no query", {})
        about, parameters = {_QUERY: query}, {"db": self.text(self.database, file)}
        if size := self.number(self.chunk_size, file):
            parameters |= {"chunked": "true", "chunk_size": str(size)}
        else:
            parameters["epoch"] = _UNITS[str(self.text(self.unit, file))]
        text = self._post("query", parameters, urlencode({"q": query}), "application/x-www-form-urlencoded", about)
        chunks = [_trimmed(json.loads(line)) for line in text.split("\n") if line]
        if errors := [chunk["error"] for chunk in chunks if "error" in chunk]:
            raise _failure("\n".join(errors), about)
        content = compact(chunks[0] if len(chunks) == 1 else chunks).encode(
            str(self.text(self.charset, file)), "replace"
        )
        return Output(content, about, sent_to=self._uri(file))


def _trimmed(part: Mapping[str, Any]) -> dict[str, Any]:
    """With the fields that Java's client keeps."""
    return {
        name: [_trimmed(it) for it in part[name]] if name in ("results", "series") else part[name]
        for name in _KEPT
        if name in part
    }

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import datetime, timezone
from typing import Any

from headrace._core import PropertyValue
from headrace._shipped.api import Dynamic, FlowFile, Output, Problem, Property, validators
from headrace._shipped.aws._base import Aws
from headrace._shipped.clouds import given

_MOST_DIMENSIONS = 10
_AMOUNTS = "Bytes Kilobytes Megabytes Gigabytes Terabytes Bits Kilobits Megabits Gigabits Terabits Count"
_UNITS = {"Seconds", "Microseconds", "Milliseconds", "Percent", "None"}
_UNITS |= {amount + rate for amount in _AMOUNTS.split() for rate in ("", "/Second")}


def _number(key: str, description: str, formerly: Sequence[str] = ()) -> Property:
    validator = validators.Validator("a number", lambda text: [float(text)])
    return Property(key, description, expressions="attributes", validator=validator, formerly=formerly)


class PutCloudWatchMetric(Aws):
    """Publishes one value of a metric, or the statistics of several. Tested against moto."""

    package, api = "org.apache.nifi.processors.aws.cloudwatch", "cloudwatch"

    namespace = Property("Namespace", "The metric's namespace.", required=True, expressions="attributes")
    metric = Property("Metric Name", "Its name.", required=True, expressions="attributes", formerly=["MetricName"])
    value = _number("Value", "The one value. Without it, the next four are needed.")
    maximum = _number("Maximum", "The largest of several.", ["maximum"])
    minimum = _number("Minimum", "The smallest.", ["minimum"])
    count = _number("Sample Count", "How many there are.", ["sampleCount"])
    total = _number("Sum", "Their sum.", ["sum"])
    timestamp = Property(
        "Timestamp",
        "In milliseconds since 1970, if not now.",
        expressions="attributes",
        validator=validators.LONG_VALIDATOR,
    )
    unit = Property(
        "Unit",
        "Such as `Count` or `Bytes/Second`.",
        expressions="attributes",
        validator=validators.Validator("one of CloudWatch's units", _UNITS.__contains__),
    )
    dimensions = Dynamic("The dimension of that name. A blank one is left out.", expressions="attributes")

    def check(self) -> Iterator[Problem]:
        if any(each.isSet() == self.value.isSet() for each in self._statistics().values()):
            fix = "set Value alone, or all of Maximum, Minimum, Sample Count and Sum"
            yield Problem("invalid", "it is neither one value nor a full set of statistics", fix, "Value")
        if len(self.dimensions) > _MOST_DIMENSIONS:
            yield Problem("invalid", f"there are more than {_MOST_DIMENSIONS} dimensions", "remove some")

    def process(self, file: FlowFile) -> Output:
        namespace, metric = self.text(self.namespace, file), self.text(self.metric, file)
        dimensions = {name: self.text(value, file) or "" for name, value in self.dimensions.items()}
        datum: dict[str, Any] = {
            "MetricName": metric,
            "Unit": self.text(self.unit, file),
            "Dimensions": [{"Name": name, "Value": value} for name, value in dimensions.items() if value.strip()],
        }
        with self.failing():
            if self.value.isSet():
                datum["Value"] = float(self.text(self.value, file) or "")
            else:
                statistics = self._statistics().items()
                datum["StatisticValues"] = {name: float(self.text(value, file) or "") for name, value in statistics}
            if self.timestamp.isSet():
                datum["Timestamp"] = datetime.fromtimestamp(
                    int(self.text(self.timestamp, file) or "") / 1000, timezone.utc
                )
            self.client().put_metric_data(Namespace=namespace, MetricData=[given(datum)])
        return Output(sent_to=f"cloudwatch://{namespace}/{metric}")

    def _statistics(self) -> dict[str, PropertyValue]:
        return {"Maximum": self.maximum, "Minimum": self.minimum, "SampleCount": self.count, "Sum": self.total}

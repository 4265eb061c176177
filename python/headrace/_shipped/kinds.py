"""Properties of the commonest kinds."""

import codecs
from functools import partial

from headrace._shipped.api import BOOLEAN, Property, validators


def _is_charset(name: str) -> bool:
    try:
        return bool(codecs.lookup(name))
    except LookupError:
        return False


Switch = partial(Property, choices=BOOLEAN)
Flag = partial(Property, validator=validators.BOOLEAN_VALIDATOR)
"""A switch that may be an expression."""
Count = partial(Property, validator=validators.POSITIVE_INTEGER_VALIDATOR)
Period = partial(Property, validator=validators.TIME_PERIOD_VALIDATOR)
Size = partial(Property, validator=validators.DATA_SIZE_VALIDATOR)
Port = partial(Property, validator=validators.PORT_VALIDATOR)
Pattern = partial(Property, validator=validators.REGULAR_EXPRESSION_VALIDATOR)
CHARSET = validators.Validator("a character set such as UTF-8", _is_charset)
Charset = partial(Property, default="UTF-8", validator=CHARSET)
PerFile = partial(Property, expressions="attributes")
PerFlow = partial(Property, expressions="environment")
Unused = partial(Property, description="Has no effect.")

OWN_TIMEOUT = Period(
    "Communication Timeout", "How long to wait for an answer, if not 30 seconds. NiFi lacks this property."
)
SINK_WRITER = Property(
    "Record Writer",
    "Writes the text.",
    required=True,
    service="RecordSetWriterFactory",
    formerly=["record-sink-record-writer"],
)

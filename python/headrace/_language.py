"""NiFi's small languages, tried on their own."""

from collections.abc import Mapping

from headrace import _core
from headrace._values import Setting, parameter_texts


def evaluate(
    expression: str, attributes: Mapping[str, str] | None = None, *, parameters: Mapping[str, Setting] | None = None
) -> str:
    """Evaluate a property's value as NiFi's Expression Language. Null gives the empty string.

    >>> evaluate("${name:toUpper()}-#{Region}", {"name": "ada"}, parameters={"Region": "eu"})
    'ADA-eu'
    """
    return _core.evaluate(expression, attributes or {}, parameter_texts(parameters))

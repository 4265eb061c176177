"""Where NiFi keeps its way into Java. There is no JVM here, only stand-ins for the classes that processors use."""

from collections.abc import Iterable
from typing import Any

from headrace._host import java


class JvmHolder:
    """The roots from which Java's classes are reached."""

    jvm: Any = java.JVM
    gateway: Any = java.GATEWAY
    java_gateway: Any = java.GATEWAY


def ArrayList(list: Iterable[Any]) -> java.ArrayList:
    """A Java list of the items."""
    return java.ArrayList(list)

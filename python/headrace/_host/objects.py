"""Processors that are handed over as objects, to run in the caller's interpreter."""

from typing import Any

from headrace._host.discovery import INTERFACE, KINDS, NO_VERSION, Declaration
from headrace._host.host import Host


def adopt(definition: Any) -> tuple[dict[str, Any], Host]:
    """What the class or decorated function declares, and a host for its instances."""
    declaration = getattr(definition, "_declaration", None) or _declare(definition)
    return declaration._asdict(), Host(declaration.kind, lambda: definition)


def _declare(definition: Any) -> Declaration:
    # NiFi goes by the `Java` block alone. A class that is only being tried out may go by its base.
    interfaces = list(getattr(getattr(definition, "Java", None), "implements", ()))
    interfaces += [INTERFACE + base.__name__ for base in getattr(definition, "__mro__", ())]
    kind = next((kind for interface in interfaces for kind in KINDS if interface == INTERFACE + kind), None)
    if kind is None or not isinstance(definition, type):
        raise TypeError(
            f"{definition!r} is no processor: give a subclass of FlowFileTransform, RecordTransform or FlowFileSource, "
            "or a function decorated with headrace.processor"
        )
    details = getattr(definition, "ProcessorDetails", None)
    version, description = getattr(details, "version", NO_VERSION), getattr(details, "description", "")
    return Declaration(definition.__name__, kind, str(version), str(description), [])

"""Notes for NiFi's documentation pages. They change nothing about how a processor runs."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

_Class = TypeVar("_Class")


class _Bean:
    """Gives each field a Java getter: `getDisplayName()` for `display_name`."""

    def __getattr__(self, getter: str) -> Callable[[], Any]:
        field = re.sub(r"(?=[A-Z])", "_", getter).lower().partition("_")[2]
        if not getter.startswith(("get", "is")) or field not in vars(self):
            raise AttributeError(getter)
        return lambda: getattr(self, field)


@dataclass
class ProcessorConfiguration(_Bean):
    """How one processor of a use case is set up."""

    processor_type: str
    configuration: str


@dataclass
class UseCaseDetails(_Bean):
    description: str
    notes: str | None
    keywords: Sequence[str]
    configuration: str | None


@dataclass
class MultiProcessorUseCaseDetails(_Bean):
    description: str
    notes: str | None
    keywords: Sequence[str]
    configurations: Sequence[ProcessorConfiguration]


@dataclass
class PropertyDependency(_Bean):
    name: str
    display_name: str
    dependent_values: Sequence[str]


@dataclass
class PropertyDescription(_Bean):
    name: str
    description: str
    display_name: str | None = None
    required: bool = False
    sensitive: bool = True
    default_value: str | None = None
    expression_language_scope: str | None = None
    controller_service_definition: str | None = None
    allowable_values: Sequence[str] = ()
    dependencies: Sequence[PropertyDependency] = ()


def use_case(
    description: str, configuration: str | None = None, notes: str | None = None, keywords: Sequence[str] | None = None
) -> Callable[[_Class], _Class]:
    """Describes a job that the processor does."""
    return lambda processor: processor


def multi_processor_use_case(
    description: str,
    configurations: Sequence[ProcessorConfiguration],
    notes: str | None = None,
    keywords: Sequence[str] | None = None,
) -> Callable[[_Class], _Class]:
    """Describes a job that the processor does together with others."""
    return lambda processor: processor

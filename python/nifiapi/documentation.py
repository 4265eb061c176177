"""Notes for NiFi's documentation pages. They change nothing about how a processor runs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

_Class = TypeVar("_Class")


@dataclass
class ProcessorConfiguration:
    """How one processor of a use case is set up."""

    processor_type: str
    configuration: str

    def getProcessorType(self) -> str:
        return self.processor_type

    def getConfiguration(self) -> str:
        return self.configuration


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

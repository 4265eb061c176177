"""One processor, triggered by hand."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from headrace import _core, _logs
from headrace._core import FlowFile, Problem
from headrace._errors import InvalidFlow
from headrace._service import Service
from headrace._values import Setting, StrPath, folders, parameter_texts, set_texts

if TYPE_CHECKING:
    from typing_extensions import Self


class Runner:
    """Runs one processor on the real engine.

    `processor` is a type's name, or a Python class, which then runs in this interpreter. An unknown type raises
    `InvalidFlow` here; what is wrong with a property is left for `validate` and `run` to say.

    >>> with Runner("UpdateAttribute", {"shout": "${word:toUpper()}"}) as runner:
    ...     runner.enqueue("", {"word": "hi"})
    ...     runner.run()
    >>> runner["success"][0].attributes["shout"]
    'HI'
    """

    def __init__(
        self,
        processor: str | Callable[..., object],
        properties: Mapping[str, Setting | Service] | None = None,
        *,
        services: Iterable[Service] = (),
        extensions: StrPath | Iterable[StrPath] = (),
        annotation_data: str | None = None,
        parameters: Mapping[str, Setting] | None = None,
        host_environment: bool = False,
    ) -> None:
        self._setup = _core.Setup(
            folders(extensions), _logs.emit, host_environment=host_environment, processes={}, manual_clock=False
        )
        listed: dict[Service, tuple[str, str, list[tuple[str, str]]]] = {}

        def enlist(service: Service) -> str:
            if service not in listed:
                settings = texts(service.properties)
                taken = any(identifier == service.id for _, identifier, _ in listed.values())
                listed[service] = (service.type, f"{service.id} {len(listed)}" if taken else service.id, settings)
            return listed[service][1]

        def texts(settings: Mapping[str, Setting | Service]) -> list[tuple[str, str]]:
            return set_texts({key: enlist(it) if isinstance(it, Service) else it for key, it in settings.items()})

        for service in services:
            enlist(service)
        own = texts(properties or {})
        self._core = _core.Runner(
            self._setup,
            processor if isinstance(processor, str) else self._setup.add_class(processor),
            own,
            list(listed.values()),
            parameter_texts(parameters),
            annotation_data,
            1,
        )
        self.outputs: dict[str, list[FlowFile]] = {}
        """What each relationship has received, over all runs."""

    def validate(self) -> list[Problem]:
        """Every reason that the processor or one of its services cannot start."""
        relationships, problems = self._core.validate()
        for name in relationships:
            self.outputs.setdefault(name, [])
        return problems

    def enqueue(
        self, content: str | bytes | os.PathLike[str] | FlowFile = b"", attributes: Mapping[str, str] | None = None
    ) -> None:
        """Queue one FlowFile."""
        self._core.enqueue(FlowFile(content, attributes))

    def run(self, triggers: int | None = None) -> None:
        """Trigger until the input is used up, and at least once; or exactly `triggers` times.

        A FlowFile that the processor holds counts as used. The first run starts the processor.

        Raises:
            InvalidFlow: It cannot start.
            FlowFailed: It rolled back with an error. What it had taken is queued again.
        """
        if problems := self.validate():
            raise InvalidFlow(problems)
        if triggers is not None:
            for _ in range(triggers):
                self._trigger()
            return
        waiting = len(self.queued)
        while 0 < (left := self._trigger()) < waiting:
            waiting = left

    @property
    def queued(self) -> list[FlowFile]:
        """The input that has not been taken."""
        return self._core.queued()

    def stop(self) -> None:
        """Stop the processor. The next run starts it again."""
        self._core.stop()

    def close(self) -> None:
        """Stop and remove the processor. Its outputs stay readable."""
        self._core.close()

    def _trigger(self) -> int:
        routed, left = self._core.trigger(False)
        for relationship, flowfile in routed:
            self.outputs[relationship].append(flowfile)
        return left

    def __getitem__(self, relationship: str) -> list[FlowFile]:
        if relationship not in self.outputs:
            raise KeyError(f"there is no relationship {relationship!r}, only {sorted(self.outputs)}")
        return self.outputs[relationship]

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

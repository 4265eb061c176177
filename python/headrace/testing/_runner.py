"""One processor, triggered by hand."""

from collections.abc import Callable, Iterable, Mapping

from headrace import _core
from headrace._core import FlowFile, Problem
from headrace._errors import FlowFailed, InvalidFlow
from headrace._report import Sent, Step
from headrace._service import Service
from headrace._values import Setting, StrPath, folders, parameter_texts, require, require_strings
from headrace.testing._base import Content, Observed, Properties, Scope, property_texts
from headrace.testing._clock import Clock
from headrace.testing._recording import Recording

__tracebackhide__ = True


class Runner(Observed):
    """Runs one processor on the real engine.

    `processor` is a type's name, or a Python class, which then runs in this interpreter. An unknown type raises
    `InvalidFlow` here; what is wrong with a property is left for `validate` and `run` to say. Without a `clock`,
    time is the system's.

    >>> with Runner("UpdateAttribute", {"shout": "${word:toUpper()}"}) as runner:
    ...     runner.enqueue("", {"word": "hi"})
    ...     runner.run()
    >>> runner["success"][0].attributes["shout"]
    'HI'
    """

    def __init__(
        self,
        processor: str | Callable[..., object],
        properties: Properties | None = None,
        *,
        services: Iterable[Service] = (),
        extensions: StrPath | Iterable[StrPath] = (),
        annotation_data: str | None = None,
        parameters: Mapping[str, Setting] | None = None,
        host_environment: bool = False,
        clock: Clock | None = None,
        raise_errors: bool = False,
    ) -> None:
        require(clock, Clock | None, "`clock` takes a headrace.testing.Clock")
        recording = Recording(processor if isinstance(processor, str) else getattr(processor, "__name__", ""))
        setup = _core.Setup(
            folders(extensions),
            recording.log_handler(),
            host_environment=host_environment,
            processes={},
            clock=clock._core if clock else None,
        )
        listed: dict[Service, tuple[str, str, list[tuple[str, str]]]] = {}

        def enlist(service: Service) -> str:
            if service not in listed:
                settings = property_texts(service.properties, enlist)
                taken = any(identifier == service.id for _, identifier, _ in listed.values())
                listed[service] = (service.type, f"{service.id} {len(listed)}" if taken else service.id, settings)
            return listed[service][1]

        require(services, Iterable, "`services` takes a list")
        for service in services:
            require(service, Service, "each of `services` is a headrace.Service")
            enlist(service)
        own = property_texts(properties, enlist)
        self._core = _core.Runner(
            setup,
            processor if isinstance(processor, str) else setup.add_class(processor),
            own,
            list(listed.values()),
            parameter_texts(parameters),
            annotation_data,
            1,
        )
        self._counters: dict[str, int] = {}
        super().__init__(recording, raise_errors)

    def validate(self) -> list[Problem]:
        """Every reason that the processor or one of its services cannot start."""
        relationships, problems = self._core.validate()
        for name in relationships:
            self.outputs.setdefault(name, [])
        return problems

    def enqueue(self, content: Content = b"", attributes: Mapping[str, str] | None = None) -> None:
        """Queue one FlowFile."""
        self._core.enqueue(FlowFile(content, attributes))

    def run(self, triggers: int | None = None, *, end_input: bool = False) -> None:
        """Trigger until the input is used up, and at least once; or exactly `triggers` times.

        A FlowFile that the processor holds counts as used. With `end_input` it is told that no more will come, so that
        part-filled bins leave. The first run starts the processor.

        Raises:
            InvalidFlow: It cannot start.
            FlowFailed: It rolled back with an error. What it had taken is queued again.
        """
        if triggers is not None and (not isinstance(triggers, int) or triggers < 0):
            raise TypeError("run takes a number of triggers, or nothing; input goes to `enqueue`")
        recording = self._recording
        recording.announce()
        if problems := self.validate():
            raise InvalidFlow(problems)
        try:
            if triggers is None:
                waiting = len(self.queued)
                while 0 < (left := self._trigger(end_input)) < waiting:
                    waiting = left
            for _ in range(triggers or 0):
                self._trigger(end_input)
        except FlowFailed as failure:
            if not any(failure is exception for exception in recording.exceptions(0)):
                recording.failures.append(str(failure))
            raise
        finally:
            recording.queued, self._counters = self.queued, self._core.counters()

    @property
    def queued(self) -> list[FlowFile]:
        """The input that has not been taken."""
        return self._core.queued()

    @property
    def penalized(self) -> list[FlowFile]:
        """The outputs that the next processor would get only after a penalty."""
        return [sent.flowfile for _, step in self._recording.steps for sent in step.sent if sent.penalized]

    @property
    def counters(self) -> dict[str, int]:
        """Each counter's total."""
        return dict(self._counters)

    def state(self, scope: Scope = "local") -> dict[str, str]:
        """The processor's state."""
        return self._core.state(scope)

    def set_state(self, state: Mapping[str, str], scope: Scope = "local") -> None:
        """Give the processor the state that an earlier run would have left."""
        require_strings(state, "the state")
        self._core.set_state(scope, dict(state))

    def stop(self) -> None:
        """Stop the processor. The next run starts it again."""
        logged = len(self._recording.logs)
        self._core.stop()
        self._raise_errors(logged)

    def close(self) -> None:
        """Stop and remove the processor. What has happened stays readable."""
        self._core.close()

    def _trigger(self, end_input: bool) -> int:
        logged = len(self._recording.logs)
        (node, taken, rows, removed, transits), at, left = self._core.trigger(end_input)
        step = Step(node, taken, [Sent(*row) for row in rows], removed, transits)
        self._recording.steps.append((at, step))
        for sent in step.sent:
            self.outputs[sent.relationship].append(sent.flowfile)
        self._raise_errors(logged)
        return left

    def _raise_errors(self, logged: int) -> None:
        for exception in self._recording.exceptions(logged) if self.raise_errors else ():
            raise exception

    def __getitem__(self, relationship: str) -> list[FlowFile]:
        if not self.outputs:
            self.validate()  # It learns the relationships.
        if relationship not in self.outputs:
            raise KeyError(f"there is no relationship {relationship!r}, only {sorted(self.outputs)}")
        return self.outputs[relationship]

    def __repr__(self) -> str:
        return f"<Runner {self._recording.title}{self._totals()}>"

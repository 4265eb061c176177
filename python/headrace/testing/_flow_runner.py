"""A whole flow under test."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from typing import Any

from headrace import _core
from headrace._core import FlowFile, Problem
from headrace._display.outline import outline as drawn
from headrace._errors import FlowFailed, HeadraceError
from headrace._flow import Flow
from headrace._report import Report, Sent
from headrace._service import Service
from headrace._values import StrPath, require, require_strings, time_limit
from headrace.testing import _stand_ins
from headrace.testing._base import Content, Observed, Properties, Scope, property_texts
from headrace.testing._clock import Clock
from headrace.testing._outline import Edge, Outline, Part, find, unknown
from headrace.testing._recording import Recording
from headrace.testing._services import Imitation

__tracebackhide__ = True

_LIMIT_AFTER_ERROR = 1000
"""A run that is going to raise goes on to its end, unless it is this long: the error may well cause a loop."""


class FlowRunner(Observed):
    """Runs a flow on the real engine and a fake clock, with any of its parts replaced.

    A part is named as on the canvas; as `Group/Name` where that is needed; or by its identifier.

    Args:
        flow: A `Flow`, which is left as it is, or what `Flow.load` takes, with `options`.
        in_process: Python classes that run in this interpreter, wherever a loaded flow has a type of their name.
        raise_errors: Make `run` raise what a Python processor or a stand-in raised.
    """

    def __init__(
        self,
        flow: Flow | StrPath | Mapping[str, Any],
        *,
        in_process: Callable[..., object] | Iterable[Callable[..., object]] = (),
        clock: Clock | None = None,
        raise_errors: bool = False,
        **options: Any,
    ) -> None:
        require(clock, Clock | None, "`clock` takes a headrace.testing.Clock")
        if isinstance(flow, Flow) and (options or in_process):
            raise TypeError("a Flow has its options already; give a path, or give them to the Flow")
        self._flow = flow if isinstance(flow, Flow) else Flow.load(flow, **options)
        for processor in [in_process] if callable(in_process) else in_process:
            _require_type(self._flow, self._flow._adopt(processor))
        # A URL is no title, since it may carry a token.
        file = os.path.abspath(flow) if isinstance(flow, str | os.PathLike) and os.path.isfile(flow) else None
        recording = Recording(file or f"flow {self._flow.name!r}")
        self.clock = clock or Clock()
        self._rig: _core.Rig | None = _core.Rig(self._flow._engine(), _setup(recording, self.clock))
        self._outline = outline = Outline(self._rig.outline())
        # After the flow's own nodes and connections, the engine has a feeder for each connection.
        recording.nodes = [node.label for node in outline.nodes] + [
            f"fed after {e.source.label}" for e in outline.edges
        ]
        recording.names = [node.name for node in outline.nodes] + [""] * len(outline.edges)
        recording.destinations = [edge.destination.label for edge in outline.edges]
        self._inputs: dict[int, list[FlowFile]] = {}
        self._replaced: set[int] = set()
        self._relationships: dict[int, list[str]] = {}
        self._states: dict[tuple[int, str], dict[str, str]] = {}
        self._service_ids: dict[Service, str] = {}
        self._alarms: list[BaseException] = []
        self._service_errors: list[BaseException] = []
        self._counters: Counter[str] = Counter()
        super().__init__(recording, raise_errors)
        self.outputs.update((port.name, []) for port in outline.having("output"))

    def replace(
        self,
        name: str,
        stand_in: object = None,
        *,
        to: str | None = None,
        type: str | None = None,
        properties: Properties | None = None,
    ) -> None:
        """Put something else in the place of a processor or a service, whose own type Headrace need not have.

        Args:
            stand_in: For a processor: nothing, to pass FlowFiles on; canned output; a function; or a processor class.
                For a service: a `Service`, a function, or a canned answer.
            to: The relationship that takes the place of `success`.
            type: The name of another type, instead of a `stand_in`.
            properties: Those of that type or class.
        """
        rig, outline = self._open(), self._outline
        part = find(name, outline.having("processor") + outline.services, "processor or service")
        is_service = part.role != "processor"
        if type is not None and stand_in is not None:
            raise TypeError("give a stand-in or a `type`, not both")
        is_configured = type is not None or _stand_ins.is_processor(stand_in)
        if properties is not None and not is_configured:
            raise TypeError("`properties` go with a `type` or a processor class")
        if to is not None and (is_configured or is_service):
            raise TypeError("`to` goes with a function or canned output in the place of a processor")
        if is_service:
            return self._replace_service(part, stand_in if type is None else Service(type, properties))

        home = self._flow._setup
        if type is None:
            if not is_configured:
                stand_in = _stand_ins.as_processor(stand_in, part, outline, to, self._alarms.append)
            # A setup of its own keeps the class from replacing every type of its name.
            home = _setup(self._recording, self.clock)
            type = home.add_class(stand_in)
        # A Python processor has these whether it uses them or not. A function's `success` has been led elsewhere.
        spare = ["failure", "original"] if is_configured else ["failure", "original", "success"]
        rig.replace_processor(part.index, home, type, property_texts(properties, self._add_service), spare)
        self._replaced.add(part.index)

    def validate(self) -> list[Problem]:
        """Every reason that the flow, with its stand-ins, cannot run. It contacts and installs nothing."""
        return self._open().validate()

    def enqueue(
        self, content: Content = b"", attributes: Mapping[str, str] | None = None, *, port: str | None = None
    ) -> None:
        """Queue one FlowFile at an input port, which needs naming only if there are several."""
        ports = self._outline.having("input")
        if port is None and len(ports) != 1:
            choice = f"name one of {[port.name for port in ports]} with `port=`" if ports else "it has no input port"
            raise HeadraceError(f"the flow has no one way in: {choice}; or enqueue on a `connection`")
        node = ports[0] if port is None else find(port, ports, "input port")
        self._inputs.setdefault(node.index, []).append(FlowFile(content, attributes))

    def connection(
        self, source: str, destination: str | None = None, *, relationship: str | None = None
    ) -> "Connection":
        """A connection, by its own name or identifier, or by enough of its two ends and its relationship."""
        return Connection(self, self._outline.edge(source, destination, relationship))

    def run(
        self,
        duration: timedelta | float | None = None,
        *,
        timeout: timedelta | float | None = None,
        limit: int = 100_000,
    ) -> None:
        """Run the flow as one transaction: on what is queued, and on what its sources have.

        Whenever all that is left is to wait, the clock jumps ahead. At the end, part-filled bins leave.

        Args:
            duration: Let this much of the clock's time pass, while sources follow their timers and bins age.
            timeout: Real seconds after which the run is rolled back.
            limit: How often FlowFiles may be taken in all, before they are thought to circle for ever.

        Raises:
            InvalidFlow: It cannot start.
            FlowFailed: It was rolled back. What was queued is not queued again.
        """
        if not isinstance(duration, timedelta | int | float | None):
            raise TypeError("run takes a length of time, or nothing; input goes to `enqueue`")
        self._recording.announce()
        states = [(node, scope, state) for (node, scope), state in self._states.items()]
        logged, rig = len(self._recording.logs), self._open()
        self._alarms.clear()
        self._service_errors.clear()
        run = rig.start(states, time_limit(duration), time_limit(timeout))
        outputs: list[tuple[str, FlowFile]] = []
        try:
            run.draw_from([(node, iter(files)) for node, files in self._inputs.items()])
            self._inputs = {}
            while (pairs := run.poll()) is not None:
                outputs += pairs
                if not all(isinstance(alarm, Exception) for alarm in self._alarms):
                    break
                if (taken := run.taken()) > (
                    limit if self._error_to_raise(logged) is None else min(limit, _LIMIT_AFTER_ERROR)
                ):
                    raise FlowFailed(f"FlowFiles were taken {taken} times; if they do not circle, raise `limit`")
            else:
                for port, flowfile in outputs:
                    self.outputs[port].append(flowfile)
        except FlowFailed as failure:
            self._recording.failures.append(str(failure))
            if self._error_to_raise(logged) is None:
                raise
        finally:
            self._record(Report(run.finish()))
            self._states = {(node, scope): state for node, scope, state in rig.states()}
        if (error := self._error_to_raise(logged)) is not None:
            raise error

    def received(self, name: str) -> list[FlowFile]:
        """What has been sent to a processor, port or funnel, over all runs."""
        node = find(name, self._outline.nodes, "processor, port or funnel")
        return self._carried({edge.index for edge in self._outline.edges if edge.destination is node})

    def sent(self, name: str, relationship: str) -> list[FlowFile]:
        """What a processor has routed to a relationship, connected or not, over all runs."""
        node = self._processor(name)
        known = self._relationships.get(node.index) or self._outline.relationships(node)
        if relationship not in known:
            raise unknown(f"relationship of {node.label!r} called", relationship, known)
        # Each further connection of the relationship gets a copy.
        edges = (edge for edge in self._outline.edges if edge.source is node and relationship in edge.relationships)
        first = next((edge.index for edge in edges), None)
        steps = (step for _, step in self._recording.steps if step.node == node.index)
        routed = (sent for step in steps for sent in step.sent if sent.relationship == relationship)
        return [sent.flowfile for sent in routed if sent.connection == first]

    @property
    def counters(self) -> dict[str, int]:
        """Each counter's total over the runs that committed."""
        return dict(self._counters)

    def state(self, name: str, scope: Scope = "local") -> dict[str, str]:
        """A processor's state."""
        return dict(self._states.get(self._state_key(name, scope), {}))

    def set_state(self, name: str, state: Mapping[str, str], scope: Scope = "local") -> None:
        """Give a processor the state that an earlier run would have left."""
        require_strings(state, "the state")
        self._states[self._state_key(name, scope)] = dict(state)

    def close(self) -> None:
        """Remove the processors, with their workers. What has happened stays readable."""
        rig, self._rig = self._rig, None
        if rig:
            rig.reset()

    def __getitem__(self, port: str) -> list[FlowFile]:
        if port not in self.outputs:
            raise KeyError(f"there is no output port {port!r}, only {sorted(self.outputs)}")
        return self.outputs[port]

    def __repr__(self) -> str:
        return f"<FlowRunner {self._flow.name!r}{self._totals()}>"

    def _open(self) -> _core.Rig:
        if self._rig is None:
            raise HeadraceError("the runner is closed")
        return self._rig

    def _processor(self, name: str) -> Part:
        return find(name, self._outline.having("processor"), "processor")

    def _state_key(self, name: str, scope: str) -> tuple[int, str]:
        if scope not in ("local", "cluster"):
            raise ValueError(f'a scope is "local" or "cluster", not "{scope}"')
        return self._processor(name).index, scope

    def _replace_service(self, part: Part, stand_in: object) -> None:
        rig = self._open()
        if part.role == "external service":
            rig.add_service(part.id)
        if isinstance(stand_in, Service):
            rig.replace_service(part.id, stand_in.type, property_texts(stand_in.properties, self._add_service))
        else:
            imitation = Imitation(part.label, stand_in, self._alarms.append, self._service_errors.append)
            rig.imitate_service(part.id, part.name, imitation, imitation.looks_up_by_key)

    def _add_service(self, service: Service) -> str:
        if service not in self._service_ids:
            identifier = self._service_ids[service] = f"{service.id} {len(self._service_ids) + 1}"
            self._open().add_service(identifier)
            self._open().replace_service(
                identifier, service.type, property_texts(service.properties, self._add_service)
            )
        return self._service_ids[service]

    def _error_to_raise(self, logged: int) -> BaseException | None:
        others = [*self._service_errors, *self._recording.exceptions(logged)] if self.raise_errors else []
        return next(iter(self._alarms + others), None)

    def _carried(self, connections: set[int]) -> list[FlowFile]:
        steps = self._recording.steps
        return [sent.flowfile for _, step in steps for sent in step.sent if sent.connection in connections]

    def _record(self, report: Report) -> None:
        outline, recording = self._outline, self._recording
        self._counters.update(report.counters)
        coverage: Counter[tuple[str, str]] = Counter()
        for node in outline.having("processor"):
            routed = report.nodes[node.index].routed
            # A stand-in has relationships of its own, and a disabled processor has none.
            is_itself = node.index not in self._replaced and "" not in routed
            self._relationships[node.index] = list(routed) if is_itself else outline.relationships(node)
            coverage.update({(node.label, name): routed.get(name, 0) for name in self._relationships[node.index]})
        recording.cover(coverage)

        def own(sent: Sent) -> Sent:
            """A feeder's connection counts as the one that it feeds."""
            return sent if sent.connection is None else sent._replace(connection=sent.connection % len(outline.edges))

        for at, step in zip(report.moments, report.steps, strict=True):
            known = self._relationships.get(step.node, [""])
            sent = [own(sent) for sent in step.sent if sent.relationship in known or sent.origin != "clone"]
            recording.steps.append((at, step._replace(sent=sent)))


class Connection:
    """A connection of a flow under test. `FlowRunner.connection` gives one."""

    def __init__(self, runner: FlowRunner, edge: Edge) -> None:
        self._runner, self._edge = runner, edge

    def enqueue(self, content: Content = b"", attributes: Mapping[str, str] | None = None) -> None:
        """Queue one FlowFile for the next run, as if the source had sent it."""
        feeder = len(self._runner._outline.nodes) + self._edge.index
        self._runner._inputs.setdefault(feeder, []).append(FlowFile(content, attributes))

    @property
    def flowfiles(self) -> list[FlowFile]:
        """What it has carried over all runs, each as it was at that moment."""
        return self._runner._carried({self._edge.index})

    def __repr__(self) -> str:
        return f"<Connection {self._edge}>"


def _require_type(flow: Flow, name: str) -> None:
    """A class that the flow does not use would leave the test running other code than it means to."""
    types = {node.type for group in drawn(flow._definition()).walk() for node in group.nodes if node.type}
    if name not in types:
        raise unknown("processor in the flow of the type", name, types)


def _setup(recording: Recording, clock: Clock) -> _core.Setup:
    return _core.Setup([], recording.log_handler(), host_environment=False, processes={}, clock=clock._core)

"""A flow definition, ready to run."""

import json
import os
import sys
from collections.abc import Generator, Iterable, Mapping
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from headrace import _core, _logs
from headrace._builder import Builder, Component, ProcessorType, Properties
from headrace._closing import close_at_exit
from headrace._core import FlowFile, Problem
from headrace._errors import FlowFailed, HeadraceError
from headrace._feeding import Inputs, Pumps, by_port, may_block
from headrace._progress import Progress
from headrace._report import Report
from headrace._result import Result
from headrace._service import Service
from headrace._values import (
    Setting,
    StrPath,
    as_dict,
    as_list,
    folders,
    process_counts,
    require,
    require_count,
    set_texts,
    text_of,
    time_limit,
)

if TYPE_CHECKING:
    from typing_extensions import Self

_BATCH_SIZE = 256
_FILE_ENDINGS = (".json", ".xml", ".gz", ".snapshot")


class Flow:
    """A NiFi flow definition.

    Between runs it keeps its processors' state and its Python workers. Closing it, or leaving its `with` block, removes
    them.
    """

    def __init__(
        self,
        name: str,
        *,
        parameters: Mapping[str, Setting] | None = None,
        parameter_file: StrPath | None = None,
        extensions: StrPath | Iterable[StrPath] = (),
        failure_ports: Iterable[str] = (),
        host_environment: bool = False,
        processes: Mapping[str, int] | None = None,
    ) -> None:
        """Start an empty flow, to build in code. The arguments are those of `load`.

        >>> flow = Flow("shout")
        >>> upper = flow.add("ReplaceText", {"Replacement Value": "${'$1':toUpper()}"}, terminate=["failure"])
        >>> _ = flow.input("in") >> upper >> flow.output("out")
        >>> flow.run(["hi"])["out"][0].text
        'HI'
        """
        require(name, str | os.PathLike, "Flow.load reads a flow; Flow(name) starts an empty one, and takes text")
        require(parameter_file or "", str | os.PathLike, "`parameter_file` takes a path")
        if isinstance(name, os.PathLike) or (name.endswith(_FILE_ENDINGS) and os.path.isfile(name)):
            raise HeadraceError(f"Flow(name) starts an empty flow; to read a file, write Flow.load({str(name)!r})")
        self._parameters = dict(set_texts(parameters))
        self._parameter_file = parameter_file and os.path.abspath(parameter_file)
        self._failure_ports = as_list(failure_ports, "`failure_ports`")
        self._folders = folders(extensions)
        self._host_environment, self._processes = host_environment, process_counts(processes)
        self._setup = _core.Setup(
            self._folders, _logs.emit, host_environment=host_environment, processes=self._processes
        )
        for warning in self._setup.warnings():
            _logs.logger.warning(warning)
        self._source: Builder | _core.Definition = Builder(name, self._setup, self._parameters)
        self._classes: dict[str, Any] = {}
        self._compiled: tuple[int, _core.Flow] | None = None
        close_at_exit(self)

    @classmethod
    def load(
        cls,
        source: StrPath | Mapping[str, Any],
        *,
        parameters: Mapping[str, Setting] | None = None,
        parameter_file: StrPath | None = None,
        extensions: StrPath | Iterable[StrPath] = (),
        failure_ports: Iterable[str] = (),
        host_environment: bool = False,
        processes: Mapping[str, int] | None = None,
    ) -> "Self":
        """Read a flow from a path, a URL or a parsed JSON document.

        Args:
            parameters: Values that go before those of `parameter_file`, the environment and the flow.
            parameter_file: A JSON object, or `name=value` lines.
            extensions: Folders of Python processors and NARs.
            failure_ports: Output ports that fail the run when a FlowFile reaches one.
            host_environment: Let Python processors import this interpreter's packages, and install nothing.
            processes: How many worker processes a CPU-bound Python type gets, by the type's name.

        Raises:
            InvalidFlow: It is not a flow. Every other problem is left for `validate` and `run` to say.
        """
        require(source, str | os.PathLike | Mapping, "a flow is loaded from a path, a URL or a dict")
        flow = cls(
            "",
            parameters=parameters,
            parameter_file=parameter_file,
            extensions=extensions,
            failure_ports=failure_ports,
            host_environment=host_environment,
            processes=processes,
        )
        if isinstance(source, Mapping):
            flow._source = _core.Definition.parse(json.dumps(source))
        elif isinstance(source, str) and source.lstrip().startswith(("{", "<")) and not os.path.exists(source):
            # The usual message would repeat the whole text as the path, with any secret in it.
            raise HeadraceError("Flow.load takes a path, a URL or a dict, not a flow's text; try json.loads on it")
        else:
            flow._source = _core.Definition.load(os.fspath(source))
        return flow

    @property
    def name(self) -> str:
        return self._definition().name

    def add(
        self,
        processor: ProcessorType,
        properties: Properties | None = None,
        *,
        name: str | None = None,
        terminate: Iterable[str] = (),
        retry: Iterable[str] = (),
        retries: int = 10,
        penalty: str | timedelta = "30 sec",
        every: str | timedelta = "1 min",
        concurrent_tasks: int = 1,
    ) -> Component:
        """Add a processor: a type's name, or a class or decorated function, which runs in this interpreter.

        Args:
            properties: A value may be a `Service`, which joins the flow with it.
            terminate: The relationships where FlowFiles end.
            retry: The relationships that a FlowFile takes only after `retries` further tries.
            penalty: How long a penalized FlowFile waits, and the first pause between tries.
            every: How often it is triggered in a continuous run, if nothing is connected to it.

        Raises:
            HeadraceError: There is no such type, property or relationship.
        """
        require(name, str | None, "`name` takes text")
        type_name = processor if isinstance(processor, str) else self._adopt(processor)
        settings = {
            "retriedRelationships": as_list(retry, "`retry`"),
            "retryCount": retries,
            "penaltyDuration": text_of("penalty", penalty),
            "schedulingPeriod": text_of("every", every),
            "concurrentlySchedulableTaskCount": concurrent_tasks,
        }
        properties, terminate = as_dict(properties, "`properties`"), as_list(terminate, "`terminate`")
        return self._builder().processor(type_name, properties, name, terminate, settings)

    def add_service(self, service: Service) -> None:
        """Add a controller service that no property names, such as a cache server."""
        require(service, Service, "add_service takes a headrace.Service")
        self._builder().service(service)

    def input(self, name: str) -> Component:
        """The input port with this name, which is added if it is new."""
        return self._builder().port("INPUT_PORT", name, "STANDARD")

    def output(self, name: str, *, failure: bool = False) -> Component:
        """The output port with this name, which is added if it is new. Reaching a `failure` port fails the run."""
        return self._builder().port("OUTPUT_PORT", name, "FAILURE" if failure else "STANDARD")

    def save(self, path: StrPath) -> None:
        """Write the definition as JSON that NiFi imports. It has all that was loaded, except sensitive values.

        A flow that was built in code is laid out for NiFi's canvas.

        Raises:
            InvalidFlow: Only a Python type can tell which values are sensitive, and it cannot be loaded.
        """
        require(path, str | os.PathLike, "a flow is saved to a path")
        document = self._definition().document(self._setup)
        if isinstance(self._source, Builder):
            from headrace._layout.canvas import arrange

            arrange(document["flowContents"])
        Path(path).write_text(json.dumps(document, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")

    def draw(self, format: Literal["svg", "mermaid", "dot"] = "svg") -> str:
        """The flow as a picture, or as the source of one. It need not be valid."""
        from headrace._display import notations, outline, svg

        if format not in ("svg", "mermaid", "dot"):
            raise ValueError(f"the format is 'svg', 'mermaid' or 'dot', not {format!r}")
        top = outline.outline(self._definition())
        return svg.svg(top) if format == "svg" else notations.dot(top) if format == "dot" else notations.mermaid(top)

    def validate(self) -> list[Problem]:
        """Every reason that the flow cannot run. It contacts and installs nothing."""
        return self._engine().validate()

    def run(self, inputs: Inputs = (), *, timeout: timedelta | float | None = None, trace: bool = False) -> Result:
        """Run the flow once, as one transaction: on these inputs, and on what is waiting at its sources.

        Args:
            inputs: Text, bytes, paths, FlowFiles or DataFrames; or, if there are several input ports, those by port.
            timeout: The time, or the seconds, after which the run is rolled back.
            trace: Keep every FlowFile as it was at every step, for `Result.trace`.

        Raises:
            InvalidFlow: It cannot start.
            FlowFailed: It was rolled back, and no source was acknowledged.
        """
        feeds = by_port(inputs)
        run = self._start(timeout, one_transaction=True, trace=trace)
        definition = self._definition()
        progress = Progress(run, definition)
        try:
            outputs: dict[str, list[FlowFile]] = {port: [] for port in run.output_ports()}
            run.draw_from([(run.input_port(port), iter(items)) for port, items in feeds])
            while (pairs := run.poll()) is not None:
                for port, flowfile in pairs:
                    outputs[port].append(flowfile)
                progress.update()
        except BaseException as error:
            report = Report(run.finish())
            if isinstance(error, FlowFailed):
                error.result = Result({port: [] for port in outputs}, report, definition, error.component_id)
            raise
        finally:
            progress.clear()
        return Result(outputs, Report(run.finish()), definition)

    def stream(
        self, inputs: Inputs = (), *, timeout: timedelta | float | None = None, batch_size: int = _BATCH_SIZE
    ) -> Generator[tuple[str, FlowFile], None, None]:
        """Run the flow in bounded memory, and yield each output with its port, in the order of the inputs.

        Batches of at most `batch_size` inputs commit one after another, each once its outputs have been consumed. A
        `FlowFailed` keeps the earlier commits, and carries the inputs that were not acknowledged.

        Anything but a list or a tuple is iterated on another thread. What it raises is raised here, after the outputs
        of the inputs before it.
        """
        require_count(batch_size, "batch_size")
        feeds, pumps = by_port(inputs), None
        run = self._start(timeout, one_transaction=False, live_feed=may_block(feeds), batch_size=batch_size)
        progress = Progress(run, self._definition())
        try:
            sources = [(run.input_port(port), iter(items)) for port, items in feeds]
            if may_block(feeds):
                pumps = Pumps(run.feed(), sources)
            else:
                run.draw_from(sources)
            while (pairs := run.poll()) is not None:
                yield from pairs
                progress.update()
        finally:
            progress.clear()
            run.finish()
        if pumps and pumps.error:
            raise pumps.error

    def close(self) -> None:
        """Remove the flow's processors, with their state, workers and environments. A later run makes new ones."""
        if self._compiled:
            self._compiled[1].close()

    def _builder(self) -> Builder:
        if not isinstance(self._source, Builder):
            raise HeadraceError("a loaded flow cannot be added to; start one with Flow(name)")
        return self._source

    def _definition(self) -> _core.Definition:
        return self._source.definition() if isinstance(self._source, Builder) else self._source

    def _adopt(self, processor: Any) -> str:
        name = self._setup.add_class(processor)
        if self._classes.setdefault(name, processor) is not processor:
            self._classes[name], self._compiled = processor, None
        return name

    def _engine(self) -> _core.Flow:
        """The engine's side of the flow as it is now."""
        for processor in list(self._classes.values()):
            # A notebook's cell may have been run again since.
            if processor.__module__ == "__main__":
                latest = getattr(sys.modules["__main__"], processor.__qualname__, processor)
                if latest is not processor and type(latest) is type(processor):
                    self._adopt(latest)
        revision = self._source.revision if isinstance(self._source, Builder) else 0
        if not self._compiled or self._compiled[0] != revision:
            core = _core.Flow(
                self._definition(), self._setup, self._parameters, self._parameter_file, self._failure_ports
            )
            self._compiled = (revision, core)
        return self._compiled[1]

    def _start(
        self,
        timeout: timedelta | float | None,
        *,
        one_transaction: bool,
        live_feed: bool = False,
        batch_size: int = _BATCH_SIZE,
        trace: bool = False,
    ) -> _core.Run:
        self._setup.set_log_level(_logs.logger.getEffectiveLevel())
        return self._engine().start(
            one_transaction=one_transaction,
            live_feed=live_feed,
            batch_size=batch_size,
            timeout=time_limit(timeout),
            trace=trace,
        )

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Flow {self.name!r}>"

    def _repr_html_(self) -> str:
        from headrace._display import outline, svg

        return svg.svg(outline.outline(self._definition()), in_page=True)

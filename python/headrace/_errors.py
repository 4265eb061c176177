"""The exceptions that Headrace raises."""

from headrace._core import FlowFile, Problem

TYPE_CHECKING = False
if TYPE_CHECKING:
    from headrace._result import Result


class HeadraceError(Exception):
    """The base of every error that Headrace raises."""


class ExpressionError(HeadraceError):
    """An expression or a RecordPath cannot be compiled or evaluated."""


class InvalidFlow(HeadraceError):
    """A flow or a processor cannot be read or cannot start. `problems` has every reason."""

    def __init__(self, problems: list[Problem]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(problem.message for problem in self.problems)


class FlowFailed(HeadraceError):
    """A run was rolled back.

    Attributes:
        cause: What went wrong.
        component: The name of the processor or port where it did, if there is one.
        component_id: Its identifier.
        port: The name of the failure port that a FlowFile reached, if that is the cause.
        flowfile: The FlowFile that reached it.
        acknowledged: How many inputs were committed before the failure. They are the first ones.
        unacknowledged: The inputs that were taken after those. Feed them again, and nothing is lost.
        result: From `Flow.run`, how far it came: no outputs, but a picture and traces.
    """

    # A slot is left out when the exception is pickled.
    __slots__ = ("result",)

    def __init__(
        self,
        message: str,
        cause: str = "",
        component: str | None = None,
        port: str | None = None,
        flowfile: FlowFile | None = None,
        acknowledged: int = 0,
        unacknowledged: list[FlowFile] | None = None,
        component_id: str | None = None,
    ) -> None:
        super().__init__(message)
        self.cause = cause
        self.component = component
        self.component_id = component_id
        self.port = port
        self.flowfile = flowfile
        self.acknowledged = acknowledged
        self.unacknowledged = unacknowledged or []
        self.result: Result | None = None

    def __str__(self) -> str:
        return str(self.args[0])

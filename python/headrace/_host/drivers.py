"""How each kind of processor is triggered. A driver gives the batch one outcome for each FlowFile."""

from collections.abc import Mapping, Sequence
from typing import Any

from headrace._core import Batch
from headrace._host.problems import USER_ERRORS, Problem, explain
from nifiapi.flowfilesource import FlowFileSource, FlowFileSourceResult
from nifiapi.flowfiletransform import FlowFileTransform, FlowFileTransformResult
from nifiapi.properties import ProcessContext, PropertyDescriptor


class Driver:
    is_source = False
    batch_size: int | None = None
    """How many FlowFiles the processor wants at once, where it cares."""
    is_stateful = False
    """Whether a trigger is given the state and returns it, to be committed with the FlowFiles."""
    records: str | dict[str, int] | None = None
    """The form in which it takes records, if it does not take FlowFiles."""
    descriptors: Sequence[PropertyDescriptor] = ()
    """The properties that every processor of the kind has."""

    def __init__(self, processor: Any) -> None:
        self.processor = processor

    def trigger(self, context: ProcessContext, batch: Batch, request: Mapping[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def settle(self, receipt: int, committed: bool) -> None:
        """Hears what became of a trigger that returned a receipt."""


class TransformDriver(Driver):
    def trigger(self, context: ProcessContext, batch: Batch, request: Mapping[str, Any]) -> dict[str, Any]:
        processor, put = self.processor, batch.put
        if overrides(processor, FlowFileTransform, "transformFlowFile"):

            def transform(context: ProcessContext, file: object) -> Any:
                return processor.transformFlowFile(file)
        else:
            transform = processor.transform

        for file in batch:
            try:
                result = transform(context, file)
                if type(result) is not FlowFileTransformResult and result is not None:
                    result = _convert(result, FlowFileTransformResult)
            except USER_ERRORS as error:
                fail(batch, error)
                continue
            if result is None:
                raise refusal(file, "transform returned None", "return a FlowFileTransformResult")
            relationship = result.relationship
            try:
                put(relationship, result.attributes, None if relationship == "failure" else result.contents)
            except TypeError as error:
                raise refusal(file, str(error), "correct the result") from None
        return {}


class SourceDriver(Driver):
    is_source = True

    def trigger(self, context: ProcessContext, batch: Batch, request: Mapping[str, Any]) -> dict[str, Any]:
        processor = self.processor
        try:
            overridden = overrides(processor, FlowFileSource, "createFlowFile")
            made = processor.createFlowFile() if overridden else processor.create(context)
            results = [] if made is None else [_convert(made, FlowFileSourceResult)]
        except USER_ERRORS as error:
            fail(batch, error)
        else:
            batch.put_all([(result.relationship, result.attributes, result.contents) for result in results])
        return {}


def fail(batch: Batch, error: BaseException) -> None:
    # Quitting the debugger ends the run. Naming the class would import `bdb`.
    if type(error).__name__ == "BdbQuit":
        raise error
    batch.fail(explain(error), error)


def refusal(file: Any, problem: str, fix: str) -> Problem:
    """A result that cannot be followed. The FlowFile is rolled back."""
    return Problem("invalid", f'FlowFile "{file.getAttribute("filename")}": {problem}', fix)


def overrides(processor: object, base: type, method: str) -> bool:
    return getattr(type(processor), method, None) not in (None, getattr(base, method))


def _convert(result: Any, kind: type[Any]) -> Any:
    """NiFi takes any object that has a result's getters."""
    if not hasattr(result, "getRelationship"):
        raise TypeError(f"the processor returned a {type(result).__name__}, not a {kind.__name__}")
    return kind(result.getRelationship(), result.getAttributes(), result.getContents())

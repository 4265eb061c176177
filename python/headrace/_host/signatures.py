"""Reads a function processor's properties off its signature."""

import inspect
import types
import typing
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from headrace._host import validators
from headrace._host.validators import Validator
from nifiapi.properties import ExpressionLanguageScope, ProcessContext, PropertyDescriptor
from nifiapi.relationship import Relationship

_STATE = "state"


def _to_bool(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ValueError(f"{text!r} is neither true nor false")
    return text.lower() == "true"


_TYPES: dict[object, tuple[Callable[[str], object], Validator]] = {
    str: (str, validators.VALID),
    int: (int, Validator("a whole number", lambda text: int(text) is not None)),
    float: (float, Validator("a number", lambda text: float(text) is not None)),
    bool: (_to_bool, validators.BOOLEAN_VALIDATOR),
    Path: (Path, validators.NON_EMPTY_VALIDATOR),
}


class Argument(NamedTuple):
    descriptor: PropertyDescriptor
    convert: Callable[[str], object]


class Signature:
    """What a function declares, behind the methods that a processor's class would have."""

    def __init__(
        self,
        function: Callable[..., Any],
        relationships: Sequence[str],
        batch: int | None,
        sensitive: Sequence[str],
        arrow: bool,
    ) -> None:
        parameters = inspect.signature(function).parameters.values()
        keywords = {each.name: each for each in parameters if each.kind is each.KEYWORD_ONLY}
        inputs = len(parameters) - len(keywords)
        self.is_source, self.batch_size, self.takes_arrow = inputs == 0, batch, arrow
        self.is_stateful = keywords.pop(_STATE, None) is not None

        name = function.__name__
        if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError(f"{name} is async, and a processor is not")
        if inputs > 1:
            raise TypeError(f"{name} must take one FlowFile or none; put its properties after a `*`")
        if batch is not None and (batch < 1 or self.is_source):
            raise ValueError(f"{name} needs a batch size of at least 1, and an argument for the list of FlowFiles")
        if arrow and (self.is_source or self.is_stateful):
            raise TypeError(f"{name} needs an argument for its Arrow batch, and cannot keep `state`")
        if strangers := sorted(set(sensitive) - keywords.keys()):
            raise ValueError(f"`sensitive` names {strangers}, but the properties of {name} are {list(keywords)}")

        scopes = ExpressionLanguageScope
        scope = scopes.ENVIRONMENT if self.is_source or (batch and not arrow) else scopes.FLOWFILE_ATTRIBUTES
        self.arguments = [_argument(function, each, scope, each.name in sensitive) for each in keywords.values()]
        self._relationships = [Relationship(relationship, "") for relationship in relationships]

    def evaluate(self, context: ProcessContext, subject: object) -> dict[str, object]:
        """The function's keyword arguments, for a FlowFile or for none."""
        keywords = {}
        for descriptor, convert in self.arguments:
            text = context.getProperty(descriptor).evaluateAttributeExpressions(subject).getValue()
            try:
                keywords[descriptor.name] = None if text is None else convert(text)
            except ValueError as error:
                raise ValueError(f"property {descriptor.name!r}: {error}") from None
        return keywords

    def getPropertyDescriptors(self) -> list[PropertyDescriptor]:
        return [argument.descriptor for argument in self.arguments]

    def getRelationships(self) -> list[Relationship]:
        return self._relationships


def _argument(
    function: Callable[..., Any], parameter: inspect.Parameter, scope: ExpressionLanguageScope, sensitive: bool
) -> Argument:
    required = parameter.default is parameter.empty
    default = None if required else parameter.default
    kind = _declared_type(function, parameter) or (str if default is None else type(default))
    choices = {_to_text(each): each for each in typing.get_args(kind) if typing.get_origin(kind) is typing.Literal}
    if not choices and kind not in _TYPES:
        raise TypeError(f"the property {parameter.name} must be a str, int, float, bool, Path or Literal, not {kind}")
    convert, validator = (choices.__getitem__, validators.VALID) if choices else _TYPES[kind]
    descriptor = PropertyDescriptor(
        parameter.name,
        "",
        required=required,
        sensitive=sensitive,
        default_value=None if default is None else _to_text(default),
        allowable_values=list(choices) or None,
        # A password may well hold `${`.
        expression_language_scope=ExpressionLanguageScope.NONE if sensitive or choices else scope,
        validators=[validator],
    )
    return Argument(descriptor, convert)


def _declared_type(function: Callable[..., Any], parameter: inspect.Parameter) -> Any:
    """The annotation without its `| None`. The others are not evaluated, as they may name what is not imported."""
    if parameter.annotation is parameter.empty:
        return None
    holder = types.SimpleNamespace(__annotations__={"it": parameter.annotation})
    kind = typing.get_type_hints(holder, inspect.unwrap(function).__globals__)["it"]
    options = [option for option in typing.get_args(kind) if option is not type(None)]
    is_optional = typing.get_origin(kind) in (typing.Union, types.UnionType) and len(options) == 1
    return options[0] if is_optional else kind


def _to_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)

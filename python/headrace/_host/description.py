"""Asks a processor for its properties and relationships, and checks values against them."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from headrace._core import PropertyValue
from headrace._host import java, resources
from headrace._host.context import JavaContext, has_expressions
from headrace._host.problems import USER_ERRORS, Problem, explain
from nifiapi.properties import ExpressionLanguageScope, PropertyDescriptor, ValidationContext
from nifiapi.relationship import Relationship

_SUCCESS = Relationship("success", "The result.")
_FAILURE = Relationship("failure", "The input, when it could not be transformed.")
_ORIGINAL = Relationship("original", "The input as it was, once it has been transformed.", auto_terminated=True)


def ask(processor: object, method: str, *arguments: object, otherwise: Any = None) -> Any:
    """Calls one of the methods that a processor need not have."""
    function = getattr(processor, method, None)
    return function(*arguments) if callable(function) else otherwise


def descriptors(
    processor: object, keys: Iterable[str], given: Iterable[PropertyDescriptor]
) -> dict[str, PropertyDescriptor]:
    """The given properties, the declared ones, then the keys that the processor accepts as dynamic ones."""
    declared = [*given, *(ask(processor, "getPropertyDescriptors") or [])]
    found = {native.name: native for native in (each.to_java_descriptor(java.GATEWAY, None) for each in declared)}
    for key in keys:
        if key not in found and (dynamic := ask(processor, "getDynamicPropertyDescriptor", key)):
            descriptor = found[key] = copy.copy(dynamic.to_java_descriptor(java.GATEWAY, None))
            descriptor.name, descriptor.dynamic = key, True
    for name in found:
        _refuse_cycle(found, [name])
    return found


def _refuse_cycle(found: Mapping[str, PropertyDescriptor], trail: list[str]) -> None:
    for dependency in found[trail[-1]].dependencies or ():
        name = dependency.property_descriptor.name
        if name in trail:
            raise Problem("invalid", f"the property {name!r} depends on itself", "correct its dependencies")
        if name in found:
            _refuse_cycle(found, [*trail, name])


def property_spec(descriptor: PropertyDescriptor) -> dict[str, Any]:
    default, service = descriptor.defaultValue, descriptor.controllerServiceDefinition
    return {
        "name": str(descriptor.name),
        "description": str(descriptor.description or ""),
        "default": None if default is None else str(default),
        "required": bool(descriptor.required),
        "sensitive": bool(descriptor.sensitive),
        "expressions": descriptor.expressionLanguageScope.name,
        "choices": [str(value) for value in descriptor.allowableValues or ()],
        "service": None if service is None else str(service),
        "dependencies": [
            [dependency.property_descriptor.name, [str(value) for value in dependency.dependent_values]]
            for dependency in descriptor.dependencies or ()
        ],
    }


def relationship_specs(processor: object, is_source: bool) -> list[dict[str, Any]]:
    own = ask(processor, "getRelationships", otherwise=[_SUCCESS])
    named: dict[str, Relationship] = {}
    for each in (*own, *([_SUCCESS] if is_source else [_FAILURE, _ORIGINAL])):
        relationship = each.to_java_relationship(java.GATEWAY)
        named.setdefault(relationship.name, relationship)
    return [
        {"name": name, "description": str(each.description or ""), "auto_terminated": bool(each.auto_terminated)}
        for name, each in named.items()
    ]


def check_values(context: JavaContext) -> Iterator[Problem]:
    """Runs each property's validators. The engine has checked the rest: presence, choices and expressions."""
    for name, descriptor in context.descriptors.items():
        value = context.getProperty(name)
        if value.isSet() and (problem := _check_value(descriptor, value)):
            problem.property = name
            yield problem


def _check_value(descriptor: PropertyDescriptor, value: PropertyValue) -> Problem | None:
    is_expression = has_expressions(descriptor) and value.isExpressionLanguagePresent()
    is_known = not is_expression or descriptor.expressionLanguageScope is ExpressionLanguageScope.ENVIRONMENT
    if descriptor.resourceDefinition and is_known:
        text = value.evaluateAttributeExpressions().getValue() or ""
        if problem := resources.objection(text, descriptor.resourceDefinition):
            return problem
    validators = list(descriptor.validators)
    constraints = (descriptor.allowableValues, descriptor.resourceDefinition, descriptor.controllerServiceDefinition)
    if not validators and not any(constraints):
        return Problem("invalid", "its list of validators is empty, so it takes no value", "leave `validators` out")
    for validator in validators:
        if not hasattr(validator, "passes"):
            return Problem("unsupported", f"{validator!r} is not a standard validator", "check it in customValidate")
        if not (is_expression and validator.trusts_expressions) and not validator.passes(value):
            return Problem(validator.kind, f"the value is not {validator.expected}", f"give {validator.expected}")
    return None


def check_together(processor: object, context: JavaContext) -> list[Problem]:
    """Runs the processor's own `customValidate`."""
    try:
        results = ask(processor, "customValidate", ValidationContext(context)) or ()
        refusals = [result for result in results if not result.valid]
    except USER_ERRORS as error:
        return [Problem("invalid", f"customValidate raised {explain(error)}", "correct the configuration or the code")]
    problems = []
    for refusal in refusals:
        subject = refusal.subject if refusal.subject in context.descriptors else None
        words = [refusal.explanation] if subject else [refusal.subject, refusal.explanation]
        text = ": ".join(str(word) for word in words if word) or "customValidate refuses the configuration"
        problems.append(Problem("invalid", text, "correct the configuration", subject))
    return problems

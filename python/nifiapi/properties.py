"""How a processor declares its properties, and reads their values."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from typing import TYPE_CHECKING, Any

from headrace._core import PropertyValue
from headrace._host import validators as _checks
from nifiapi.componentstate import StateManager

if TYPE_CHECKING:
    from headrace._host.context import JavaContext

PythonPropertyValue = PropertyValue


class ExpressionLanguageScope(Enum):
    """What a property's expressions may refer to. With `NONE`, they are plain text."""

    NONE = 1
    ENVIRONMENT = 2
    FLOWFILE_ATTRIBUTES = 3


class TimeUnit(Enum):
    NANOSECONDS = "NANOSECONDS"
    MICROSECONDS = "MICROSECONDS"
    MILLISECONDS = "MILLISECONDS"
    SECONDS = "SECONDS"
    MINUTES = "MINUTES"
    HOURS = "HOURS"
    DAYS = "DAYS"


class DataUnit(Enum):
    B = "B"
    KB = "KB"
    MB = "MB"
    GB = "GB"
    TB = "TB"


class StandardValidators:
    """Checks of a property's value. Most accept any expression, where the property's scope allows one."""

    _standard_validators = _checks

    ALWAYS_VALID = _checks.VALID
    BOOLEAN_VALIDATOR = _checks.BOOLEAN_VALIDATOR
    DATA_SIZE_VALIDATOR = _checks.DATA_SIZE_VALIDATOR
    FILE_EXISTS_VALIDATOR = _checks.FILE_EXISTS_VALIDATOR
    HOSTNAME_PORT_LIST_VALIDATOR = _checks.HOSTNAME_PORT_LIST_VALIDATOR
    INTEGER_VALIDATOR = _checks.INTEGER_VALIDATOR
    LONG_VALIDATOR = _checks.LONG_VALIDATOR
    NON_EMPTY_EL_VALIDATOR = _checks.NON_EMPTY_EL_VALIDATOR
    NON_EMPTY_VALIDATOR = _checks.NON_EMPTY_VALIDATOR
    NON_NEGATIVE_INTEGER_VALIDATOR = _checks.NON_NEGATIVE_INTEGER_VALIDATOR
    NUMBER_VALIDATOR = _checks.NUMBER_VALIDATOR
    PORT_VALIDATOR = _checks.PORT_VALIDATOR
    POSITIVE_INTEGER_VALIDATOR = _checks.POSITIVE_INTEGER_VALIDATOR
    POSITIVE_LONG_VALIDATOR = _checks.POSITIVE_LONG_VALIDATOR
    REGULAR_EXPRESSION_VALIDATOR = _checks.REGULAR_EXPRESSION_VALIDATOR
    REGULAR_EXPRESSION_WITH_EL_VALIDATOR = _checks.REGULAR_EXPRESSION_WITH_EL_VALIDATOR
    TIME_PERIOD_VALIDATOR = _checks.TIME_PERIOD_VALIDATOR
    URI_VALIDATOR = _checks.URI_VALIDATOR
    URL_VALIDATOR = _checks.URL_VALIDATOR


class PropertyDependency:
    """Makes a property count only while another is set, or is set to one of the given values."""

    def __init__(self, property_descriptor: PropertyDescriptor, *dependent_values: str) -> None:
        self.property_descriptor = property_descriptor
        self.dependent_values = dependent_values


class ResourceDefinition:
    """Says that a property names files, folders or URLs, or holds the text itself."""

    def __init__(
        self,
        allow_multiple: bool = False,
        allow_file: bool = True,
        allow_url: bool = False,
        allow_directory: bool = False,
        allow_text: bool = False,
    ) -> None:
        self.allow_multiple = allow_multiple
        self.allow_file = allow_file
        self.allow_url = allow_url
        self.allow_directory = allow_directory
        self.allow_text = allow_text


class PropertyDescriptor:
    """A property. A flow sets it by `name`; without `validators`, any value is accepted."""

    def __init__(
        self,
        name: str,
        description: str,
        required: bool = False,
        sensitive: bool = False,
        display_name: str | None = None,
        default_value: object = None,
        allowable_values: Iterable[str] | None = None,
        dependencies: Iterable[PropertyDependency] | None = None,
        expression_language_scope: ExpressionLanguageScope = ExpressionLanguageScope.NONE,
        dynamic: bool = False,
        validators: Iterable[_checks.Validator] | None = None,
        resource_definition: ResourceDefinition | None = None,
        controller_service_definition: str | None = None,
    ) -> None:
        self.name = name
        self.description = description
        self.required = required
        self.sensitive = sensitive
        self.displayName = display_name
        self.defaultValue = None if default_value is None else str(default_value)
        self.allowableValues = allowable_values
        self.dependencies = dependencies
        self.expressionLanguageScope = expression_language_scope
        self.dynamic = dynamic
        self.validators = [_checks.VALID] if validators is None else validators
        self.resourceDefinition = resource_definition
        self.controllerServiceDefinition = controller_service_definition

    def to_java_descriptor(self, gateway: Any, cs_type_lookup: Any) -> PropertyDescriptor:
        return self

    def __repr__(self) -> str:
        return f"PropertyDescriptor({self.name!r})"


class ValidationResult:
    """One finding of `customValidate`."""

    def __init__(self, subject: str = "", explanation: str = "", valid: bool = False, input: str | None = None) -> None:
        self.subject = subject
        self.explanation = explanation
        self.valid = valid
        self.input = input

    def to_java_validation_result(self) -> ValidationResult:
        return self


class PropertyContext:
    """A processor's configuration, with parameters substituted and defaults applied."""

    def __init__(self, java_context: JavaContext) -> None:
        self.java_context = java_context
        self.property_values = java_context.active_values()
        self.descriptor_value_map = java_context.active_descriptors()

    # Not typed as optional, or every reading of a declared property would need a check.
    def getProperty(self, descriptor: PropertyDescriptor | str) -> PropertyValue:
        """The value; `None` for an unknown property, and for one whose dependencies are not met."""
        return self.property_values.get(descriptor if isinstance(descriptor, str) else descriptor.name)  # type: ignore[return-value]

    def getProperties(self) -> dict[PropertyDescriptor, str | None]:
        """The text of each property, dynamic ones included. The keys are copies of the processor's descriptors."""
        return self.descriptor_value_map

    def newPropertyValue(self, value: str | None) -> PropertyValue:
        """Any text as a value, so that its expressions can be evaluated."""
        return self.java_context.newPropertyValue(value)


class ValidationContext(PropertyContext):
    """What `customValidate` is given."""


class ProcessContext(PropertyContext):
    """What a scheduled processor is given."""

    def __init__(self, java_context: JavaContext) -> None:
        super().__init__(java_context)
        self.name = java_context.getName()

    def getName(self) -> str:
        """The processor's name in the flow."""
        return self.name

    def getStateManager(self) -> StateManager:
        return StateManager(self.java_context.state)

    def yield_resources(self) -> None:
        """Asks not to be triggered again until the processor's yield duration has passed."""
        self.java_context.yield_resources()

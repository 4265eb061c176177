"""Which configurations a Python processor takes. The validators' answers are those of NiFi's StandardValidators."""

import pytest

import headrace as hr
from headrace._core import PropertyValue
from nifiapi.properties import StandardValidators

TRANSFORM = "\ndef transform(self, context, file):\n    return Result('success')\n"


def problems(extensions, declared, properties, more=""):
    body = f"def getPropertyDescriptors(self):\n    return [{declared}]\n{more}{TRANSFORM}"
    return extensions.runner(body, properties).validate()


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("NON_EMPTY", [" "], [""]),
        ("INTEGER", ["+7", "-2147483648"], ["2147483648", " 1", "1_0", "1.0", "", "9" * 5000]),
        ("POSITIVE_INTEGER", ["1"], ["0"]),
        ("NON_NEGATIVE_INTEGER", ["0"], ["-1"]),
        ("LONG", ["2147483648"], ["9223372036854775808"]),
        ("POSITIVE_LONG", ["2147483648"], ["0"]),
        ("NUMBER", ["-1.5", ".5", "12abc"], ["abc", "+1", ""]),
        ("PORT", ["0", "65535"], ["65536"]),
        ("HOSTNAME_PORT_LIST", ["a:1, b:2"], ["a", "a:0", "http://a:1", ""]),
        ("BOOLEAN", ["True"], ["1"]),
        ("URL", ["https://example.org/a b?c", "file:///tmp"], ["example.org", "kafka://a:1"]),
        ("URI", ["kafka://a:1", "relative/path", ""], ["a b", "1a:b", "%zz", "http://"]),
        ("REGULAR_EXPRESSION", [r"\p{Alpha}++"], ["(", "(?P<name>a)"]),
        ("TIME_PERIOD", ["30 sec", "1.5 Mins"], ["30"]),
        ("DATA_SIZE", ["1 kb"], ["1"]),
        ("FILE_EXISTS", [__file__], [__file__ + "x"]),
    ],
)
def test_standard_validators(name, good, bad):
    validator = getattr(StandardValidators, f"{name}_VALIDATOR")
    assert [text for text in good + bad if validator.passes(PropertyValue(text))] == good


INTEGER = "validators=[StandardValidators.INTEGER_VALIDATOR]"
EL = "expression_language_scope=ExpressionLanguageScope.FLOWFILE_ATTRIBUTES"


@pytest.mark.parametrize(
    ("options", "value", "kind"),
    [
        ("required=True", None, "invalid"),
        ("required=True, sensitive=True", None, "environment"),
        ("required=True", "", None),
        ("allowable_values=['a']", "b", "invalid"),
        (INTEGER, "${n}", "invalid"),
        (f"{INTEGER}, {EL}", "${n}", None),
        (f"{INTEGER}, default_value='x'", None, "invalid"),
        (EL, "${n:nope()}", "invalid"),
        ("validators=[]", "x", "invalid"),
        ("validators=[len]", "x", "unsupported"),
        ("", "#{unknown}", "environment"),
        ("resource_definition=ResourceDefinition()", "no-such-file", "environment"),
        ("resource_definition=ResourceDefinition()", ".", "invalid"),
        ("resource_definition=ResourceDefinition(allow_text=True)", "any, text", None),
    ],
)
def test_one_property(both, options, value, kind):
    found = problems(both, f"PropertyDescriptor('p', '', {options})", {"p": value})
    assert [(problem.property, problem.kind) for problem in found] == ([("p", kind)] if kind else [])


def test_every_problem_is_listed_at_once(both):
    declared = f"PropertyDescriptor('Size', '', {INTEGER}), PropertyDescriptor('Name', '', required=True)"
    found = {problem.property: problem for problem in problems(both, declared, {"Size": "big", "Nmae": "x"})}
    assert sorted(found) == ["Name", "Nmae", "Size"]
    assert found["Nmae"].fix == 'did you mean "Name"?'


def test_a_dynamic_property_is_the_processors_to_refuse(both):
    answer = f"None if name == 'no' else PropertyDescriptor(name, '', {INTEGER})"
    more = f"def getDynamicPropertyDescriptor(self, name):\n    return {answer}"
    found = problems(both, "", {"no": "1", "good": "1", "bad": "x"}, more)
    assert sorted(problem.property for problem in found) == ["bad", "no"]


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ("[ValidationResult(valid=True)]", []),
        ("[ValidationResult('p', 'not ' + context.getProperty('p').value)]", [("p", "not x")]),
        ("{}['gone']", [(None, "customValidate raised KeyError: 'gone'")]),
    ],
)
def test_custom_validation(both, result, expected):
    found = problems(
        both, "PropertyDescriptor('p', '')", {"p": "x"}, f"def customValidate(self, context):\n    return {result}"
    )
    assert [(problem.property, problem.cause.splitlines()[0]) for problem in found] == expected


def test_a_property_that_depends_on_itself_is_refused(both):
    declared = "PropertyDescriptor('p', '', dependencies=[PropertyDependency(PropertyDescriptor('p', ''))])"
    assert "depends on itself" in problems(both, declared, {"p": "x"})[0].cause


def test_a_fault_in_listing_properties_matters_only_if_one_is_set(both, caplog):
    assert problems(both, "self.never_set", {}) == []
    assert caplog.text.count("taken to have no properties") == 1
    assert "has no attribute 'never_set'" in problems(both, "self.never_set", {"p": "x"})[0].cause


def test_an_invalid_processor_is_never_scheduled(both):
    runner = both.runner("def onScheduled(self, context):\n    note('scheduled')" + TRANSFORM, {"unknown": "x"})
    with pytest.raises(hr.InvalidFlow):
        runner.run()
    assert both.events() == []


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("class Probe(FlowFileTransform): pass", 'implements = ["org.apache.nifi.python.processor.FlowFileTransform"]'),
        ("class Probe(RecordTransform):\n class Java: implements = ['Record']", 'processor.RecordTransform"]'),
        ("def Probe(file): pass", "@headrace.processor"),
    ],
)
def test_a_processor_that_does_not_declare_itself_is_told_how(workers, source, words):
    workers.module("Probe.py", source)
    with pytest.raises(hr.InvalidFlow) as caught:
        workers.open()
    assert words in str(caught.value) and "Probe.py" in str(caught.value)

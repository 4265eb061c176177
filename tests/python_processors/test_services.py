"""`asControllerService()`, over both transports."""

import pytest

import headrace as hr

CITIES = [hr.Service("SimpleKeyValueLookupService", {"ada": "London"}, id="cities")]
SERVICE = "context.getProperty('Lookup').asControllerService()"


def declared(interface):
    return f"PropertyDescriptor('Lookup', '', controller_service_definition={interface!r})"


def evaluate(extensions, expression, interface="StringLookupService"):
    return extensions.evaluate(expression, {"Lookup": "cities"}, declared(interface), services=CITIES)


@pytest.mark.parametrize("interface", ["StringLookupService", "org.apache.nifi.lookup.LookupService"])
def test_a_lookup_gives_an_optional(both, interface):
    found = f"[{SERVICE}.lookup({{'key': name}}) for name in ('ada', 'bob')]"
    answers = evaluate(both, f"[(it.isPresent(), it.orElse('?')) for it in {found}]", interface)
    assert answers == [(True, "London"), (False, "?")]


def test_the_service_describes_itself(both):
    assert evaluate(both, f"{SERVICE}.getIdentifier(), list({SERVICE}.getRequiredKeys())") == ("cities", ["key"])


def test_an_unset_property_gives_none(both):
    assert both.evaluate(SERVICE, declared=declared("StringLookupService")) is None


def test_a_service_answers_on_schedule_and_on_the_processors_own_threads(both):
    body = f"""
        def __init__(self, jvm):
            self.coordinates = jvm.java.util.HashMap()
            self.coordinates.put("key", "ada")

        def getPropertyDescriptors(self):
            return [{declared("StringLookupService")}]

        def onScheduled(self, context):
            self.ask = lambda: note({SERVICE}.lookup(self.coordinates).get())
            self.ask()

        def transform(self, context, file):
            thread = threading.Thread(target=self.ask)
            thread.start()
            thread.join()
            return Result("success")
    """
    runner = both.runner(body, {"Lookup": "cities"}, services=CITIES)
    runner.enqueue()
    runner.run()
    assert both.events() == ["London", "London"]


@pytest.mark.parametrize(
    ("interface", "identifier", "kind", "cause"),
    [
        ("RecordLookupService", "cities", "invalid", "is not a RecordLookupService"),
        ("StringLookupService", "towns", "invalid", "towns"),
        ("com.example.Oracle", "cities", "unsupported", "com.example.Oracle"),
    ],
)
def test_a_service_that_cannot_be_had_is_a_problem(both, interface, identifier, kind, cause):
    body = f"def getPropertyDescriptors(self): return [{declared(interface)}]\ndef transform(self, context, file): ..."
    [problem] = both.runner(body, {"Lookup": identifier}, services=CITIES).validate()
    assert (problem.kind, problem.property) == (kind, "Lookup")
    assert cause in problem.cause

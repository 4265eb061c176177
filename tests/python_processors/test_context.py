"""What a processor can reach: its FlowFile, properties, log and state."""

import logging

import pytest

EL = "PropertyDescriptor('p', '', expression_language_scope=ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)"
PLAIN = "PropertyDescriptor('p', '')"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (
            "file.getSize(), file.getContentsAsBytes(), file.getContentsAsBytes()",
            (7, b"a\r\nb\r\xffc", b"a\r\nb\r\xffc"),
        ),
        ("file.getAttribute('k'), file.getAttribute('none')", ("v", None)),
        (
            "(r := file.getContentsAsReader()).read(), [r.readLine() for _ in range(4)]",
            (97, ["", "b", "\ufffdc", None]),
        ),
        ("(m := file.getAttributes())['none'], 'none' in m, m.get('none', 'd'), {**m}['k']", (None, False, "d", "v")),
        ("(m := file.getAttributes()).containsKey('k'), m.size(), isinstance(m, dict)", (True, 4, False)),
        ("hasattr(file.getAttributes(), '__setitem__')", False),
    ],
)
@pytest.mark.parametrize("on_disk", [False, True])
def test_the_flowfile(both, tmp_path, on_disk, expression, expected):
    (path := tmp_path / "content").write_bytes(b"a\r\nb\r\xffc")
    assert both.evaluate(expression, content=path if on_disk else path.read_bytes(), attributes={"k": "v"}) == expected


@pytest.mark.parametrize(
    ("text", "getter", "expected"),
    [
        ("12", "asInteger()", 12),
        ("1e3", "asFloat()", 1000.0),
        ("TRUE", "asBoolean()", True),
        ("yes", "asBoolean()", False),
        ("90 sec", "asTimePeriod(TimeUnit.MINUTES)", 1),
        ("1536 B", "asDataSize(DataUnit.KB)", 1.5),
        ("${a}", "evaluateAttributeExpressions(file).value", "${a}"),
        ("#{who}!", "getValue()", "Ada!"),
    ],
)
def test_getters(both, text, getter, expected):
    got = both.evaluate(f"context.getProperty('p').{getter}", {"p": text}, PLAIN, parameters={"who": "Ada"})
    assert (got, type(got)) == (expected, type(expected))


def test_an_unset_property_gives_none_from_every_getter(both):
    getters = "p.getValue(), p.asInteger(), p.asBoolean(), p.asTimePeriod(TimeUnit.DAYS), p.asResource()"
    assert both.evaluate(f"(p := context.getProperty('p')).isSet(), {getters}", {}, PLAIN) == (False, *[None] * 5)


@pytest.mark.parametrize(
    ("text", "argument", "expected"),
    [
        ("${a:toUpper()}", "file", "X"),
        ("${missing}", "file", ""),
        ("${a:append(#{who})}", "file", "xAda"),
        # NiFi gets these wrong.
        ("${a}-${a}.txt", "file", "x-x.txt"),
        ("${HEADRACE_TEST_VALUE}", "", "outside"),
        ("${a}", "{'a': 'given'}", "given"),
    ],
)
def test_expressions(both, monkeypatch, text, argument, expected):
    monkeypatch.setenv("HEADRACE_TEST_VALUE", "outside")
    code = f"context.getProperty('p').evaluateAttributeExpressions({argument}).getValue()"
    assert both.evaluate(code, {"p": text}, EL, attributes={"a": "x"}, parameters={"who": "Ada"}) == expected


def test_any_text_can_become_a_value(both):
    code = "context.newPropertyValue('${a}!').evaluateAttributeExpressions(file).getValue()"
    assert both.evaluate(code, attributes={"a": "x"}) == "x!"


def test_hidden_and_unknown_properties_are_none(both):
    declared = """mode := PropertyDescriptor("mode", "", default_value=True), \
        PropertyDescriptor("shown", "", dependencies=[PropertyDependency(mode, "True")]), \
        PropertyDescriptor("hidden", "", required=True, dependencies=[PropertyDependency(mode, "other")])"""
    code = "[context.getProperty(name) is None for name in ('shown', 'hidden', 'unknown')]"
    assert both.evaluate(code, {}, declared) == [False, True, True]


def test_get_properties_lists_dynamic_ones_under_fresh_descriptors(both):
    runner = both.runner(
        """
        FIXED = PropertyDescriptor("fixed", "")

        def getPropertyDescriptors(self):
            return {self.FIXED}

        def getDynamicPropertyDescriptor(self, name):
            return PropertyDescriptor(name, "", expression_language_scope=ExpressionLanguageScope.ENVIRONMENT)

        def transform(self, context, file):
            found = context.getProperties()
            assert self.FIXED not in found
            rows = [[d.name, d.dynamic, d.expressionLanguageScope, found[d]] for d in found]
            return Result("success", contents=json.dumps(rows))
        """,
        {"mine": "${x}"},
    )
    runner.enqueue("")
    runner.run()
    assert runner["success"][0].json() == [["fixed", False, "NONE", None], ["mine", True, "ENVIRONMENT", "${x}"]]


def test_resources(both, tmp_path):
    (path := tmp_path / "words").write_text("hello")
    declared = "PropertyDescriptor('p', '', resource_definition=ResourceDefinition(allow_multiple=True))"
    code = """(found := context.getProperty('p').asResources()).getCount(), list(found.asLocations()), \
        found.asList().get(0).read().readAllBytes()"""
    assert both.evaluate(code, {"p": f"{path}, {path}"}, declared) == (2, [str(path)] * 2, b"hello")


def test_the_logger(both, caplog):
    caplog.set_level(logging.INFO)
    calls = "log.debug('no'), log.info('a'), log.warn(7), log.warning('%s', 'b'), log.error('{} and', 'c', 'd')"
    assert both.evaluate(f"((log := self.logger).isInfoEnabled(), {calls})[0]")
    assert [(record.levelname, record.getMessage()) for record in caplog.records] == [
        ("INFO", "Probe: a"),
        ("WARNING", "Probe: 7"),
        ("WARNING", "Probe: b"),
        ("ERROR", "Probe: c and d"),
    ]


def test_pythons_own_logging_is_heard(both, caplog):
    both.evaluate("logging.getLogger('library').warning('careful')")
    assert "careful" in caplog.text


def test_secrets_stay_out_of_tracebacks(both, caplog):
    runner = both.runner(
        """
        def getPropertyDescriptors(self):
            return [PropertyDescriptor("key", "", sensitive=True)]

        def transform(self, context, file):
            context.getProperty("key").asInteger()
        """,
        {"key": "hunter2"},
    )
    runner.enqueue("")
    runner.run()
    assert "invalid literal" in caplog.text
    assert "hunter2" not in caplog.text


def test_state(both):
    runner = both.runner("""
        def create(self, context):
            store, seen = context.getStateManager(), []
            empty = store.getState(Scope.LOCAL)
            store.setState({"n": "1"}, Scope.LOCAL)
            first = store.getState(Scope.LOCAL)
            for old, new in [(empty, "stale"), (first, "2")]:
                assert store.replace(old, {"n": new}, Scope.LOCAL) is None
                seen.append(store.getState(Scope.LOCAL).get("n"))
            seen += [empty.getStateVersion(), first.toMap(), store.getState(Scope.CLUSTER).toMap()]
            store.clear(Scope.LOCAL)
            return FlowFileSourceResult("success", contents=json.dumps([*seen, store.getState(Scope.LOCAL).toMap()]))
    """)
    runner.run()
    assert runner["success"][0].json() == ["1", "2", None, {"n": "1"}, {}, {}]


def test_state_is_written_at_once_and_from_any_thread(both):
    runner = both.runner("""
        def transform(self, context, file):
            store = context.getStateManager()
            count = int(store.getState(Scope.CLUSTER).get("n") or 0) + 1
            thread = threading.Thread(target=store.setState, args=[{"n": str(count)}, Scope.CLUSTER])
            thread.start()
            thread.join()
            return Result("success", {"n": str(count)}, 1 / (count - 1) and None)
    """)
    runner.enqueue("")
    runner.enqueue("")
    runner.run()
    assert (len(runner["failure"]), runner["success"][0].attributes["n"]) == (1, "2")


def test_the_stand_ins_for_java(both, caplog):
    runner = both.runner(
        """
        class Wrapper:
            def to_java_descriptor(self, gateway, lookup):
                nifi = gateway.jvm.org.apache.nifi
                builder = nifi.components.PropertyDescriptor.Builder().name("p").defaultValue("d")
                return builder.addValidator(nifi.processor.util.StandardValidators.NON_BLANK_VALIDATOR).build()

        def __init__(self, jvm):
            self.jvm = jvm

        def getPropertyDescriptors(self):
            return {self.Wrapper()}

        def transform(self, context, file):
            if file.getSize():
                self.jvm.java.lang.System.nanoTime()
            attributes = self.jvm.java.util.HashMap()
            attributes.put("p", context.getProperty("p").getValue())
            return Result("success", attributes)
        """
    )
    runner.enqueue("")
    runner.enqueue("x")
    runner.run()
    assert runner["success"][0].attributes["p"] == "d"
    assert "no stand-in for java.lang.System.nanoTime" in caplog.text

//! NiFi types that Headrace does not run, and what to use in their place.

const USE_PYTHON: &str = "its script needs a JVM; write it as a Python processor, which `headrace new NAME` starts";
const SCRIPT_IN_A_SERVICE: &str =
    "its script needs a JVM; do that work in a Python processor, which `headrace new NAME` starts";

/// By class, after `org.apache.nifi.`.
const ABSENT: &[(&str, &str)] = &[
    ("lookup.script.ScriptedLookupService", SCRIPT_IN_A_SERVICE),
    ("lookup.script.SimpleScriptedLookupService", SCRIPT_IN_A_SERVICE),
    ("processors.groovyx.ExecuteGroovyScript", USE_PYTHON),
    ("processors.kite.InferAvroSchema", "NiFi 2 has removed it; use ExtractRecordSchema, with a reader that infers"),
    ("processors.script.InvokeScriptedProcessor", USE_PYTHON),
    ("processors.script.ScriptedFilterRecord", USE_PYTHON),
    ("processors.script.ScriptedPartitionRecord", USE_PYTHON),
    ("processors.script.ScriptedTransformRecord", USE_PYTHON),
    ("processors.script.ScriptedValidateRecord", USE_PYTHON),
    ("processors.standard.ListenRELP", "NiFi 2 has removed it; send syslog over TCP to ListenSyslog"),
    (
        "processors.standard.ListenTCPRecord",
        "NiFi 2 has removed it; use ListenTCP with a batch size, and ConvertRecord",
    ),
    (
        "processors.standard.UpdateGauge",
        "Headrace keeps no gauges; use UpdateCounter, or log the value with LogMessage",
    ),
    ("record.script.ScriptedReader", SCRIPT_IN_A_SERVICE),
    ("record.script.ScriptedRecordSetWriter", SCRIPT_IN_A_SERVICE),
    ("record.sink.script.ScriptedRecordSink", SCRIPT_IN_A_SERVICE),
    ("rules.engine.script.ScriptedRulesEngine", SCRIPT_IN_A_SERVICE),
    ("rules.handlers.script.ScriptedActionHandler", SCRIPT_IN_A_SERVICE),
];

/// What to do about the type with this simple or full name, if there is anything particular to say.
pub(super) fn advice(class: &str) -> Option<&'static str> {
    let is_named =
        |known: &str| class.strip_prefix("org.apache.nifi.") == Some(known) || known.rsplit('.').next() == Some(class);
    ABSENT.iter().find(|(known, _)| is_named(known)).map(|&(_, advice)| advice)
}

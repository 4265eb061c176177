from headrace._shipped.api import Dynamic, Processor, Property, validators


class ExecuteScript(Processor):
    """Runs a Python script that takes, changes and routes FlowFiles through `session`.

    The script is Jython, as in NiFi 1, and runs on CPython. `docs/execute-script.md` says what it can use, and where
    the two differ. An exception rolls the session back. A script in Groovy or any other JVM language is refused.
    """

    package = "org.apache.nifi.processors.script"
    bundle = "nifi-scripting-nar"
    is_script = True
    keeps = "Whatever the script stores, in either scope."
    state_scope = "local"
    relationships = {
        "success": "What the script transfers to `REL_SUCCESS`.",
        "failure": "What the script transfers to `REL_FAILURE`.",
    }

    engine = Property("Script Engine", "The script's language, which must be `python`.", formerly=["Script Language"])
    file = Property("Script File", "The path of the script, if there is no Script Body.", expressions="environment")
    body = Property("Script Body", "The script, if there is no Script File.")
    modules = Property(
        "Module Directory", "Folders and zip files to import from, between commas.", expressions="environment"
    )
    variables = Dynamic(
        "A variable of the script, with the methods of a property value.",
        expressions="attributes",
        validator=validators.NON_EMPTY_VALIDATOR,
    )

"""One processor, run once."""

from headrace.testing import Runner


def run(kind, properties, *inputs, attributes=None, services=()):
    """The relationships that received anything. An input is content, a FlowFile, or content and its own attributes."""
    with Runner(kind, properties, services=services) as runner:
        for item in inputs:
            runner.enqueue(*item if isinstance(item, tuple) else (item, attributes))
        runner.run()
    return {name: files for name, files in runner.outputs.items() if files}


def texts(outputs):
    return {name: [file.text for file in files] for name, files in outputs.items()}

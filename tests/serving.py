"""What the tests of the durable engine share."""

import time

from definitions import download

import headrace as hr

PATIENCE = 30


def load(group, *contexts, **options):
    return hr.Flow.load(download(group, *contexts), **options)


def drain(group, count, port=None):
    """The next `count` FlowFiles at a port."""
    files = []
    while len(files) < count:
        with group.receive(port, most=count - len(files), timeout=PATIENCE) as batch:
            assert batch, f"only {len(files)} of {count} FlowFiles came"
            files += batch
    return files


def texts(files):
    return [file.text for file in files]


def numbers(count):
    return [str(number) for number in range(count)]


def eventually(condition, patience=PATIENCE, pause=0.01):
    deadline = time.monotonic() + patience
    while not (answer := condition()):
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(pause)
    return answer


def nothing_comes(group, port=None):
    with group.receive(port, timeout=0.3) as files:
        return files == []

"""How tests wait, and what those of the durable engine share."""

import time

from definitions import download

import headrace as hr

PATIENCE = 90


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


def eventually(condition, otherwise="it never came about", *, patience=PATIENCE, pause=0.01):
    """The first true answer."""
    deadline = time.monotonic() + patience
    while not (answer := condition()):
        assert time.monotonic() < deadline, otherwise
        time.sleep(pause)
    return answer


def nothing_comes(group, port=None):
    with group.receive(port, timeout=0.3) as files:
        return files == []

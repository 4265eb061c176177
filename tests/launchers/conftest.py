import itertools
import subprocess
from pathlib import Path

import pytest
from launching import COMMAND
from mocks import Registry


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NO_PROXY", "*")


@pytest.fixture
def registry():
    with Registry() as mock:
        yield mock


@pytest.fixture
def start():
    """Starts the command in the background. `out()` and `log()` give what it has written so far."""
    processes, numbers = [], itertools.count()

    def start(*arguments, **options):
        out, log = (Path(f"stream-{next(numbers)}") for _ in range(2))
        with out.open("w") as stdout, log.open("w") as stderr:
            process = subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=stdout, stderr=stderr, **options)
        process.out, process.log = out.read_text, log.read_text
        processes.append(process)
        return process

    yield start
    for process in processes:
        process.kill()
        process.wait()

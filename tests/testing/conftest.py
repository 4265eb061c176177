import os
import subprocess
import sys

import pytest


@pytest.fixture
def run_pytest(tmp_path):
    """Runs pytest on one file, in a project of its own. `-p` does no harm where the entry point is installed."""

    def run(source, *arguments):
        (tmp_path / "test_it.py").write_text(source)
        (tmp_path / "pytest.ini").write_text("[pytest]\nfilterwarnings = error\n")
        command = [sys.executable, "-m", "pytest", "-p", "pytest_headrace", *arguments]
        environment = {key: value for key, value in os.environ.items() if not key.startswith("PYTEST_")}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout

    return run

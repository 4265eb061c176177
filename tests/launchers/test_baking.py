"""Python environments that are made once, for starts with no network."""

import os
import zipfile
from pathlib import Path

from definitions import chain, download
from launching import once, outputs, python_processor, refusal, saved, stateless


def test_a_baked_environment_serves_when_its_packages_are_out_of_reach(monkeypatch):
    wheel = Path("greeting-1-py3-none-any.whl").absolute()
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("greeting.py", "WORD = 'hello'")
        archive.writestr("greeting-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: greeting\nVersion: 1\n")
        archive.writestr("greeting-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr("greeting-1.dist-info/RECORD", "")
    greet = python_processor("Greet", "import greeting; return Result('success', contents=greeting.WORD)", [str(wheel)])
    configuration = saved(download(chain(greet))) | {"flowFiles": [{}]}
    monkeypatch.setenv("UV_NO_CACHE", "1")
    monkeypatch.setenv("UV_OFFLINE", "1")
    assert "HEADRACE_ENVIRONMENTS" in refusal(stateless("BakeEnvironments", "-e", "extensions"))

    baked = os.environ | {"HEADRACE_ENVIRONMENTS": "baked"}
    assert stateless("BakeEnvironments", "-e", "extensions", env=baked).returncode == 0
    wheel.unlink()
    for _ in range(2):
        assert [output["content"] for output in outputs(once(configuration, "-e", "extensions", env=baked))] == [
            "hello"
        ]
    assert "cannot be installed" in once(configuration, "-e", "extensions").stderr

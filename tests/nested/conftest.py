import pytest

import headrace as hr


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NO_PROXY", "*")


@pytest.fixture
def engine(tmp_path):
    with hr.Engine(tmp_path / "data") as engine:
        yield engine

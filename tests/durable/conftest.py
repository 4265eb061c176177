import pytest

import headrace as hr


@pytest.fixture
def engine(tmp_path):
    with hr.Engine(tmp_path / "data") as engine:
        yield engine

import itertools

import pytest
from connectors.databases import MariaDB, PostgreSQL, SQLite

_NUMBERS = itertools.count()


@pytest.fixture(scope="session")
def postgres():
    with PostgreSQL() as server:
        yield server


@pytest.fixture(scope="session")
def mariadb():
    with MariaDB() as server:
        yield server


@pytest.fixture
def sqlite(tmp_path):
    return SQLite(tmp_path / "shop.db")


@pytest.fixture(params=["postgres", "mariadb", "sqlite"])
def database(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def table():
    """A name that no other test uses."""
    return f"orders_{next(_NUMBERS)}"

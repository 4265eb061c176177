import pytest
from connectors.clouds.stand_ins import Moto, SeaweedS3, SeaweedStore
from mocks import STORES


@pytest.fixture(scope="package")
def seaweed():
    with SeaweedStore() as store, SeaweedS3(store) as gateway:
        gateway.warm_up()
        yield gateway


@pytest.fixture(scope="package")
def moto():
    with Moto() as server:
        yield server


@pytest.fixture
def trusting(monkeypatch):
    """Has the clients that are built on `requests` trust the tests' authority."""
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(STORES / "authority.pem"))

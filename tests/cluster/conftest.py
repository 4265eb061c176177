import pytest
from clusters import Cluster, Etcd


@pytest.fixture(scope="session")
def etcd():
    with Etcd() as etcd:
        yield etcd


@pytest.fixture
def cluster(etcd, tmp_path):
    """It has no nodes yet."""
    with Cluster(etcd, tmp_path) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def three(etcd, tmp_path_factory):
    """Nodes that tests share, and leave connected."""
    with Cluster(etcd, tmp_path_factory.mktemp("three"), "60 sec") as cluster:
        yield cluster.grow(3)

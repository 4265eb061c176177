import pytest
from connectors.kafka_broker import Kafka


@pytest.fixture(scope="session")
def kafka():
    with Kafka() as broker:
        # The first group and the first transaction make the broker create a topic of its own.
        broker.committed("first", broker.topic())
        broker.producer(**{"transactional.id": "first"}).init_transactions(broker.patience)
        yield broker


@pytest.fixture
def topic(kafka):
    return kafka.topic()

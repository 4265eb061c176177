"""PutSQL with many transactions that wait for their fragments at once."""

import datetime

from headrace.testing import Clock, Runner


def waiting(sqlite, clock):
    properties = {"SQL Statement": "SELECT 1", "Transaction Timeout": "1 min"}
    return Runner("PutSQL", {"JDBC Connection Pool": sqlite.service()} | properties, clock=clock)


def enqueue(runner, name, index, count):
    runner.enqueue("", {"fragment.identifier": str(name), "fragment.index": str(index), "fragment.count": str(count)})


def test_thousands_of_transactions_wait_side_by_side(sqlite):
    with waiting(sqlite, Clock()) as runner:
        for index in range(2):
            for name in range(2000):
                enqueue(runner, name, index, 2)
        runner.run()
        names = [int(file.attributes["fragment.identifier"]) for file in runner["success"]]
    assert names == sorted([*range(2000)] * 2)


def test_each_fragment_renews_only_its_own_transactions_time(sqlite):
    with waiting(sqlite, clock := Clock()) as runner:

        def failed_after(seconds):
            runner.run()
            clock.advance(datetime.timedelta(seconds=seconds))
            runner.run()
            return [file.attributes["fragment.identifier"] for file in runner["failure"]]

        enqueue(runner, "a", 0, 3)
        enqueue(runner, "b", 0, 3)
        assert failed_after(40) == []
        enqueue(runner, "a", 1, 3)
        assert failed_after(40) == ["b"]
        assert failed_after(40) == ["b", "a", "a"]

"""`RunFromRegistry Continuous`: it goes on after failures, and loses nothing when it is killed."""

import json
import os
import random
import time
from pathlib import Path

from definitions import download, processor
from launching import guarded, marking, put_file, saved, sourced
from serving import eventually

KILLS = int(os.environ.get("HEADRACE_KILLS", "8"))


def mover(*steps, **properties):
    Path("inbox").mkdir()
    source = {"Input Directory": "inbox", "Batch Size": "3", "Polling Interval": "10 millis"}
    get = processor("get", source, "GetFile", yieldDuration="10 millis")
    return saved(download(sourced(guarded(get, *steps, put_file("outbox", **properties))))) | {
        "failurePortIds": ["failed"]
    }


def arrive(name):
    Path("arriving").write_text(f"content of {name}")
    os.rename("arriving", f"inbox/{name}")


def continuous(start, configuration):
    return start("RunFromRegistry", "CONTINUOUS", "--json", json.dumps(configuration))


def test_a_destination_that_fails_leaves_the_source_unacknowledged_until_it_recovers(start):
    run = continuous(start, mover(**{"Create Missing Directories": "false"}))
    arrive("a")
    eventually(lambda: "trying again in 500ms" in run.log())
    assert (os.listdir("inbox"), run.out()) == (["a"], "")

    os.mkdir("outbox")
    eventually(lambda: not os.listdir("inbox"))
    arrive("b")
    eventually(lambda: not os.listdir("inbox"))
    run.terminate()
    assert (run.wait(30), sorted(os.listdir("outbox"))) == (0, ["a", "b"])


def test_it_waits_for_the_registry(start, registry):
    registry.is_down = True
    run = continuous(start, registry.add("f", marking("1")) | {"flowFiles": [{}]})
    eventually(lambda: "503 Service Unavailable; trying again in 500ms" in run.log())
    registry.is_down = False
    eventually(lambda: "nothing more to do" in run.log())
    assert (json.loads(run.out())["attributes"]["mark"], run.poll()) == ("1", None)


def test_flowfiles_that_were_rolled_back_are_fed_again(start):
    flow = download(guarded(put_file("outbox", **{"Create Missing Directories": "false"})))
    run = continuous(start, saved(flow) | {"failurePortIds": ["failed"], "flowFiles": [{"filename": "a"}]})
    eventually(lambda: "trying again" in run.log())
    os.mkdir("outbox")
    eventually(lambda: "nothing more to do" in run.log())
    assert (os.listdir("outbox"), len(run.out().splitlines())) == (["a"], 1)


def test_a_run_that_is_killed_at_seeded_moments_loses_no_item(start):
    """`HEADRACE_KILLS=100` is the long form."""
    configuration, moments = mover(processor("mark", {"seen": "yes"})), random.Random(7)
    names, cut_short = set(), 0

    def assert_whole():
        for name in names - {*os.listdir("inbox")}:
            assert Path("outbox", name).read_text() == f"content of {name}"

    for kill in range(KILLS):
        for name in (f"{kill}-{item}" for item in range(120 - len(os.listdir("inbox")))):
            arrive(name)
            names.add(name)
        run, left = continuous(start, configuration), moments.randrange(60, 120)
        while len(os.listdir("inbox")) > left:
            assert run.poll() is None, run.log()
        time.sleep(moments.random() / 1000)
        run.kill()
        run.wait()
        cut_short += bool(os.listdir("inbox"))
        assert_whole()

    continuous(start, configuration)
    eventually(lambda: not os.listdir("inbox"))
    assert_whole()
    assert cut_short, "no kill came while there was work"

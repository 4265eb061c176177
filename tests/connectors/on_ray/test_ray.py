"""Flows on a real Ray cluster: a head that runs no work, and two worker nodes."""

import json
import os
import secrets
import textwrap
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest
from connectors.systems import require_module

import headrace as hr

SIGN = """
    import os, time
    from pathlib import Path

    import six
    from nifiapi.flowfiletransform import FlowFileTransform, FlowFileTransformResult
    from nifiapi.properties import PropertyDescriptor

    class Sign(FlowFileTransform):
        class Java:
            implements = ["org.apache.nifi.python.processor.FlowFileTransform"]

        class ProcessorDetails:
            version = "1"
            dependencies = ["six==1.15.0"]

        def __init__(self, **_):
            pass

        def getPropertyDescriptors(self):
            return [PropertyDescriptor("Key", "", sensitive=True), PropertyDescriptor("Notes", "")]

        def transform(self, context, file):
            text, notes = file.getContentsAsBytes().decode(), Path(context.getProperty("Notes").getValue())
            (notes / f"process-{os.getpid()}").touch()
            if text == "order 25" and (notes / "armed").exists():
                (notes / "armed").write_text(str(os.getppid()))
                (notes / "armed").rename(notes / "stuck")
                time.sleep(60)
            signed = f"{text} {context.getProperty('Key').getValue()} {six.__version__}"
            return FlowFileTransformResult("success", contents=signed)
"""


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    # Without this file, Ray asks the clouds' metadata services where it runs, even with its statistics off.
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_AUTH_MODE", "token")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        patch.setenv("RAY_worker_niceness", "0")  # Other tests would starve the workers.
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Keeps it on loopback.
        ray, cluster = require_module("ray"), require_module("ray.cluster_utils").Cluster()
        small = {"object_store_memory": 100 << 20, "node_ip_address": "127.0.0.1"}
        try:
            with pytest.MonkeyPatch.context() as head:
                head.setenv("HOME", str(home))
                checks = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 1000}
                cluster.add_node(num_cpus=0, include_dashboard=False, _system_config=checks, **small)
            for _ in range(2):
                cluster.add_node(num_cpus=2, **small)
            ray.init(address=cluster.address, log_to_driver=False, _node_ip_address="127.0.0.1")
            yield cluster
        finally:
            ray.shutdown()
            cluster.shutdown()


def map_flow(*arguments, **options):
    return require_module("headrace.ray").map_flow(*arguments, **options)


def parent_of(process):
    return int(Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[1])


def test_a_table_goes_through_a_function_as_records_and_on_to_another_flow(cluster):
    @hr.processor
    def double(file):
        return json.dumps([{"n": row["n"] and 2 * row["n"]} for row in file.json()])

    first, second = hr.Flow("first"), hr.Flow("second")
    first.input("in") >> first.add(double, terminate=["failure"]) >> first.output("out")
    second.input("in") >> second.add("UpdateAttribute", {"seen": "${port} ${record.count}"}) >> second.output("end")
    table = require_module("ray.data").from_arrow(require_module("pyarrow").table({"n": [2**53 + 1, None]}))

    [row] = map_flow(second, map_flow(first, table, workers=1), content="content", workers=1).take_all()
    assert (row["port"], json.loads(row["content"])) == ("end", [{"n": 2**54 + 2}, {"n": None}])
    assert dict(row["attributes"])["seen"] == "out 2"


def test_an_invalid_flow_is_refused_before_any_worker_starts(cluster):
    flow = hr.Flow("loose")
    flow.input("in") >> flow.add("ReplaceText") >> flow.output("out")
    with pytest.raises(hr.InvalidFlow, match="failure"):
        map_flow(flow, [__file__])


def test_the_output_is_the_same_as_alone_though_a_node_is_killed(cluster, tmp_path):
    extensions, notes, orders = (tmp_path / name for name in ("extensions", "notes", "orders"))
    for folder in (extensions, notes, orders):
        folder.mkdir()
    (extensions / "Sign.py").write_text(textwrap.dedent(SIGN))
    files = [orders / f"{number}.txt" for number in range(40)]
    for file in files:
        file.write_text(f"order {file.stem}")
    with hr.Flow("sign", extensions=extensions) as flow:
        sign = flow.add("Sign", {"Key": "secret", "Notes": str(notes)}, terminate=["failure", "original"])
        flow.input("in") >> sign >> flow.output("out")
        alone = sorted((file.attributes["filename"], file.content) for file in flow.run(files)["out"])
        assert alone[0] == ("0.txt", b"order 0 secret 1.15.0")
        outputs = map_flow(flow, files, workers=2, batch_size=4)

    # The workers must have their own copy.
    (extensions / "Sign.py").unlink()
    (notes / "armed").touch()
    with ThreadPoolExecutor() as pool:
        rows = pool.submit(outputs.take_all)
        while not (notes / "stuck").exists():
            assert not wait([rows], 0.1).done, rows.result()
        raylet = parent_of(int((notes / "stuck").read_text()))
        [node] = [it for it in cluster.worker_nodes if it.all_processes["raylet"][0].process.pid == raylet]
        os.kill(int((notes / "stuck").read_text()), 9)
        cluster.remove_node(node, allow_graceful=False)

    assert sorted((dict(row["attributes"])["filename"], row["content"]) for row in rows.result()) == alone
    # One alone, two workers and at most two after the loss, for ten batches.
    assert len(list(notes.glob("process-*"))) <= 5

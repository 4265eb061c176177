"""Offloading, from the canvas, a node that takes a while to disconnect."""

from browsing import Canvas, expect
from clusters import SOURCE, Cluster, Etcd
from definitions import connection, download, processor
from serving import eventually

SLOW = """\
        folder = pathlib.Path({folder!r})
        (folder / "waiting").touch()
        while not (folder / "go").exists():
            time.sleep(0.02)
"""


def test_the_page_offloads_a_primary_whose_processor_is_still_at_work(browser, tmp_path):
    (types := tmp_path / "types").mkdir()
    (types / "Slow.py").write_text(SOURCE.format(name="Slow", body=SLOW.format(folder=str(tmp_path))))
    slow = processor("slow", {}, "Slow", schedulingPeriod="1 hour", executionNode="PRIMARY")
    group = {"name": "slow", "processors": [slow], "funnels": [{"identifier": "end"}]}
    group["connections"] = [connection("slow", "end", "success")]
    with Etcd() as etcd, Cluster(etcd, tmp_path, "60 sec") as cluster:
        nodes = cluster.grow(2, "--extensions", types, "--host-environment")
        primary = cluster.primary(nodes[0])
        [here] = [node for node in nodes if node is not primary]
        ids = here.upload(download(group))
        here.schedule(ids["group"], "RUNNING")
        eventually((tmp_path / "waiting").exists)
        with Canvas(browser, here) as canvas:
            canvas.log_in(ids["group"]).click("Cluster")
            row = canvas.panel.locator(".nodes tr", has_text=primary.url.removeprefix("http://"))
            canvas.click("Offload", row)
            canvas.click("Offload", canvas.dialog)
            expect(row).to_contain_text("Disconnecting")
            (tmp_path / "go").touch()
            expect(row).to_contain_text("Offloaded")
        assert primary.queued(ids["slow-end"]) == 0

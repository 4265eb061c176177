"""The canvas on a node of a cluster."""

from browsing import Canvas, expect
from clusters import Cluster, Etcd, generating


def test_the_page_shows_partitions_and_offloads_a_node(browser, tmp_path):
    with Etcd() as etcd, Cluster(etcd, tmp_path, "60 sec") as cluster:
        here, there = cluster.grow(2)
        flow = generating(4)
        flow["flowContents"]["connections"][0]["loadBalanceStrategy"] = "ROUND_ROBIN"
        flow["flowContents"]["funnels"][0]["position"] = {"x": 152, "y": 300}
        ids = here.upload(flow)
        with Canvas(browser, here) as canvas:
            canvas.log_in(ids["group"]).click("Start")
            expect(canvas.tag("success")).to_contain_text("8 · 40 B")
            canvas.click("Cluster")
            partitions = canvas.panel.get_by_role("region", name="make → Funnel").locator("td")
            names = [node.url.removeprefix("http://") for node in (here, there)]
            expect(partitions).to_have_text([names[0], "4", "0", "0", names[1], "0", "4", "0"])

            canvas.tag("success").click()
            canvas.panel.locator("table", has_text="Queued for").get_by_role("button").last.click()
            expect(canvas.dialog.locator("pre")).to_have_text("hello")
            canvas.tab("Lineage")
            expect(canvas.dialog.get_by_role("listitem").first).to_be_visible()
            canvas.click("Close", canvas.dialog)

            canvas.click("Cluster")
            row = canvas.panel.locator(".nodes tr", has_text=names[1])
            canvas.click("Offload", row)
            canvas.click("Offload", canvas.dialog)
            expect(row).to_contain_text("Offloaded")
        assert here.queued(ids["make-end"]) == 8

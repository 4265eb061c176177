"""Drives the web canvas in Chromium, as a user would."""

import contextlib
import json
import re

from connectors.systems import require, require_module
from servers import PASSWORD

PATIENCE_MILLIS = 60_000

playwright = require_module("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=PATIENCE_MILLIS)


@contextlib.contextmanager
def chromium():
    program = require("chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=["--no-proxy-server"])


class Canvas:
    """A browser's window on a server. As a context manager, it fails if the page complains or looks elsewhere."""

    def __init__(self, browser, server, **options):
        self.server, self.complaints = server, []
        self.page = page = browser.new_page(
            viewport={"width": 1600, "height": 1000}, reduced_motion="reduce", **options
        )
        page.set_default_timeout(PATIENCE_MILLIS)
        page.on("console", lambda it: it.type in ("error", "warning") and self.complaints.append(it.text))
        page.on("pageerror", lambda error: self.complaints.append(str(error)))
        page.on("request", lambda it: server.url not in it.url and self.complaints.append(it.url))
        self.panel, self.dialog = page.get_by_role("complementary"), page.get_by_role("dialog")

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        complaints = list(self.complaints)
        if failure:
            print(complaints)
        self.page.close()
        assert failure or complaints == [], complaints

    def log_in(self, group="root"):
        self.page.goto(f"{self.server.url}/#{group}")
        self.page.get_by_label("Password").fill(PASSWORD)
        self.page.keyboard.press("Enter")
        expect(self.page.locator(".react-flow")).to_be_visible()
        return self

    def box(self, name):
        return self.page.get_by_label(
            re.compile(f"^(processor|group|funnel|label|(in|out)put port) {re.escape(name)}$")
        )

    def tag(self, words):
        return self.page.locator(".tag", has_text=words)

    def click(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()

    def tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()

    def field(self, label):
        return self.panel.get_by_label(label, exact=True)

    def open(self, name):
        self.box(name).click()
        expect(self.panel.get_by_role("heading", level=2)).to_have_text(name)

    def pick(self, words):
        self.dialog.get_by_role("searchbox").fill(words)
        self.page.keyboard.press("Enter")

    def add(self, name):
        self.click("Add a processor")
        self.pick(name)
        expect(self.panel.get_by_role("heading", level=2)).to_have_text(name)

    def add_property(self, name, value):
        self.field("New property").fill(name)
        self.page.keyboard.press("Enter")
        self.field(name).fill(value)

    def apply(self):
        self.click("Apply", self.panel)
        expect(self.panel.get_by_role("button", name="Discard")).to_be_hidden()

    def fit(self):
        self.click("Fit to the window")

    def connect(self, source, destination):
        self.box(source).hover()
        self.box(source).locator(".react-flow__handle").hover()
        self.page.mouse.down()
        self.page.mouse.move(400, 500)
        self.box(destination).hover()
        self.page.mouse.up()

    def drop(self, name, content):
        make = """([name, text]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], name));
            return transfer;
        }"""
        transfer = self.page.evaluate_handle(make, [name, content])
        self.page.dispatch_event("main", "drop", {"dataTransfer": transfer, "clientX": 800, "clientY": 500})


def upload(server, flow):
    """The ids of the new group, as `group`, and of what is drawn in it, by identifier."""
    made = server.call("POST", "/process-groups/root/process-groups/import", {"flowSnapshot": flow})
    assert made.status == 201, made.text
    group = json.loads(made.text)["id"]
    drawn = server.get(f"/flow/process-groups/{group}")["processGroupFlow"]["flow"]
    return {"group": group} | {
        it["component"]["versionedComponentId"]: it["id"] for each in drawn.values() for it in each
    }

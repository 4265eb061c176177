from pathlib import Path

import pytest
from servers import STAMP, Server

FAULTY = STAMP.replace("Stamp(", "Faulty(").replace(
    "        stamp, key =", "        int('<b>ten</b>')\n        stamp, key ="
)
NEEDY = STAMP.replace("Stamp(", "Needy(").replace('version = "1.2"', 'version = "1.2"\n        dependencies = ["!!"]')


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.xdist_group("canvas"))


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running on this thread, so it must not outlive the tests that use it."""
    from browsing import chromium

    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    extensions = tmp_path_factory.mktemp("extensions")
    for name, source in {"Stamp": STAMP, "Faulty": FAULTY, "Needy": NEEDY}.items():
        (extensions / f"{name}.py").write_text(source)
    with Server(tmp_path_factory.mktemp("server"), "--extensions", extensions) as server:
        yield server


@pytest.fixture
def canvas(browser, server):
    from browsing import Canvas

    with Canvas(browser, server) as canvas:
        yield canvas

"""A context that is being watched, and a real browser to watch it with."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


@pytest.fixture
def watched(make_context, tmp_path):
    """Starts a context with the pages on any free port, and a log."""

    def make(conf=None, master="local[2]"):
        settings = {
            "spark.ui.port": 0,
            "spark.eventLog.enabled": True,
            "spark.eventLog.dir": tmp_path / "events",
        }
        return make_context(master, settings | (conf or {}))

    return make


@pytest.fixture(scope="module")
def browser():
    if not (path := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield (launched := playwright.chromium.launch(executable_path=path, args=quiet))
        launched.close()


@pytest.fixture
def page(browser):
    """Fails the test if a page asks anything of another host, or a script fails or is blocked."""
    page, faults = browser.new_page(), []

    def only_loopback(route):
        if route.request.url.startswith("http://127.0.0.1:"):
            route.continue_()
        else:
            faults.append(route.request.url)
            route.abort()

    page.route("**/*", only_loopback)
    page.on("pageerror", faults.append)
    page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    yield page
    page.close()
    assert not faults

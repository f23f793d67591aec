"""A headless Chromium that makes no requests of its own."""

import shutil
from contextlib import contextmanager

import pytest

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-first-run",
    "--no-pings",
    "--no-proxy-server",
    # No name resolves, so a page can reach only files and this machine.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
]


@contextmanager
def chromium_page(width=1280, height=900):
    """Yield a Playwright page, or skip the test where there is no browser."""
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright for Python is not installed")
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if not executable:
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=executable, args=QUIET) as app:
        yield app.new_page(viewport={"width": width, "height": height})

import shutil

import pytest
from landed import Landing


@pytest.fixture
def project(template, tmp_path):
    """An initialised project with no feeds yet."""
    return template.copy(tmp_path / "project")


@pytest.fixture
def landing(tmp_path):
    """A project with no feeds yet, which lands files and never starts dbt."""
    return Landing.new(tmp_path / "project")


@pytest.fixture(scope="module")
def browser():
    """The Chromium on PATH, under Playwright."""
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    flags = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
    flags += ["--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as driver:
        yield (chromium := driver.chromium.launch(executable_path=program, args=flags))
        chromium.close()

"""Shared runs, and a Chromium that fails a test on any console error or outside request."""

import shutil
from pathlib import Path

import pytest
from hypothesis import settings

import notes2clusters
from notes2clusters.demo import synthetic_export

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="module")
def browser():
    # One for each module: Playwright holds the thread's event loop, which Dask and Jupyter need.
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        program = shutil.which("chromium") or playwright.chromium.executable_path
        if not Path(program).exists():
            pytest.skip("needs Chromium")
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_page(browser):
    """`open_page(path)` opens a file, scrolls to every figure until it is drawn, and returns it."""
    context = browser.new_context(viewport={"width": 1280, "height": 900}, offline=True)
    problems = []

    def open_file(path):
        page = context.new_page()
        allowed = (path.parent.as_uri(), "data:", "blob:")
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(allowed) or problems.append(sent.url))
        page.on("requestfailed", lambda sent: problems.append(sent.url))
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        for plot in page.locator("figure .plot").all():
            plot.evaluate("plot => plot.scrollIntoView()")
            plot.locator(".main-svg").first.wait_for()
        return page

    yield open_file
    context.close()
    assert problems == []


@pytest.fixture(scope="session")
def export():
    """A small synthetic export in Polish. Copy it before changing it."""
    return synthetic_export(700, "pl", seed=1)


@pytest.fixture(scope="session")
def cardiology():
    """One English specialty, for tests that run several times."""
    frame = synthetic_export(900, "en", seed=2)
    return frame[frame["specialty"] == "Cardiology"].reset_index(drop=True)


@pytest.fixture(scope="session")
def saved_run(export, tmp_path_factory):
    return notes2clusters.run(export, tmp_path_factory.mktemp("run") / "run")

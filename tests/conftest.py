"""A headless Chromium that fails a test on any console error or request outside the report."""

import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    # One for each module: Playwright holds the thread's event loop, which Dask and Jupyter need.
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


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

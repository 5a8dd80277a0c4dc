import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    """Chromium. It lasts for one module, because papermill cannot run beside Playwright's event loop."""
    program = shutil.which("chromium") or pytest.skip("the browser tests need `chromium` on the PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as chromium:
        yield chromium


@pytest.fixture
def page(browser):
    """A tab with no network. The test fails on a request to any host, a missing file or a script's error."""
    faults = []

    def watch(request):
        if not request.url.startswith(("file:", "data:", "blob:")):
            faults.append(f"asked for {request.url}")

    def note_failure(request):
        if request.failure != "net::ERR_ABORTED":  # the test went on to another page
            faults.append(f"could not load {request.url}")

    with browser.new_context(offline=True, viewport={"width": 1280, "height": 900}) as context:
        context.on("request", watch)
        context.on("requestfailed", note_failure)
        context.on("weberror", lambda event: faults.append(f"script error: {event.error}"))
        yield context.new_page()
    assert faults == []


@pytest.fixture
def ledger_causes():
    """The cause that each kind of error in the ledger should be given."""
    return {
        "total times 10": "power of ten",
        "total plus 20%": "broken relation",
        "grams for kilograms": "power of ten",
        "pounds for kilograms": "broken relation",
        "negative quantity": "sign",
        "another product's price": "broken relation",
        "shipped before ordered": "dates out of order",
        "misspelt store": "misspelt category",
        "repeated row": "repeated row",
    }

import shutil

import pytest

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def visit(marked_up):
    """The report open in Chromium, with everything it requested and all that went wrong."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("there is no chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        page, requests, faults = browser.new_page(offline=True), [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
        page.goto((marked_up.folder / "report.html").as_uri())
        yield page, requests, faults
        browser.close()


def test_it_opens_with_no_error_and_no_request(visit):
    page, requests, faults = visit
    assert faults == []
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    widths = page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth)")
    assert len(widths) == 3 and all(widths)


def test_markup_is_shown_as_text(visit, marked_up):
    page = visit[0]
    text = page.inner_text("body")
    assert all(str(name) in text for name in marked_up.model.classes_)
    assert "<i>machine-" in text and "&lt;target.csv" in page.title()
    assert page.locator("script, i, u, img:not([src^='data:'])").count() == 0


def test_sections_come_in_order_and_fit_a_phone(visit, marked_up):
    page = visit[0]
    order = page.eval_on_selector_all("section", "sections => sections.map(section => section.id)")
    assert order == ["verdict", "data", "shift", "projection", "model", "doubtful", "scores", "repeat"]
    assert page.inner_text(".sentence") == marked_up.summary["verdict"]
    assert page.inner_text("pre") == marked_up.summary["command"]
    assert page.locator("#candidates tr").count() == 1 + len(marked_up.summary["candidates"])
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

import pytest


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def context(request):
    """It ends with its browser. Firefox would never close one that has printed a frame."""
    browser = request.getfixturevalue(request.param)
    return browser.new_context(viewport={"width": 1280, "height": 760})


@pytest.fixture
def visit(context, tmp_path):
    """Opens HTML from a file. The test fails on any console error, or any request beyond it."""
    faults, opened = [], []

    def open_page(html, address=""):
        path = tmp_path / f"page{len(opened)}.html"
        path.write_text(html, encoding="utf-8")
        opened.append(page := context.new_page())
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        own = path.as_uri(), "data:"
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.goto(path.as_uri() + address)
        return page

    yield open_page
    # Not the context's pages: Firefox lists a printed frame among them, which never closes.
    for page in opened:
        page.close()
    assert faults == []

import pytest


@pytest.fixture(scope="module")
def context(chromium):
    return chromium.new_context(viewport={"width": 1280, "height": 760})


@pytest.fixture
def visit(context, tmp_path):
    """Opens HTML from a file. The test fails on any console error, or any request beyond it."""
    faults = []

    def open_page(html):
        path = tmp_path / f"page{len(context.pages)}.html"
        path.write_text(html, encoding="utf-8")
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda sent: sent.url == path.as_uri() or faults.append(sent.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in context.pages:
        page.close()
    assert faults == []

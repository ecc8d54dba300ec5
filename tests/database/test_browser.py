from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import lonscope
from lonscope import cypher


@pytest.fixture
def page(chromium, database, patients):
    """Neo4j Browser, logged in, on a study that has rows for every query."""
    study = lonscope.run(patients, target="outcome", name="browsed", metric="accuracy", decimals=2)
    study.baselines(runs=2)
    server = database.address.server
    page = chromium.new_page(viewport={"width": 1280, "height": 900})
    page.set_default_timeout(60_000)
    asked = []
    page.on("request", lambda request: asked.append(request))
    page.goto(server.status()["browser"])
    page.fill("input[data-testid=password]", server.home.password())
    page.click("button[data-testid=connect]")
    yield page
    # Browser tries for fonts and tracking scripts, which the server's policy stops in the page.
    sent = {urlsplit(request.url).hostname for request in asked if request.failure != "csp"}
    page.close()
    assert sent - {None} == {"localhost"}


@pytest.mark.slow
def test_each_query_of_the_guide_runs_with_a_click(page, tmp_path):
    frames = page.locator("[data-testid=frame]")
    guide = frames.filter(has_text="guide.html")
    expect(guide).to_contain_text("answers one question", timeout=60_000)
    page.screenshot(path=tmp_path / "guide.png")
    for name in cypher.library():
        guide.locator("[data-testid=nextSlide]").first.click()
        expect(guide.locator("h3")).to_have_text(name)
        guide.locator("pre.runnable").click()
        page.click("[data-testid=editor-Run]")
        result = frames.first
        expect(result).to_contain_text(cypher.body(f"explore/{name}")[:20])
        shown = result.locator("g.node" if name == "network" else "tbody tr")
        expect(shown.first).to_be_visible(timeout=60_000)
        if name == "network":
            expect(result.locator("circle[fill='#C8321E']").first).to_be_visible()
            page.screenshot(path=tmp_path / "network.png")
        result.locator("[title=Close]").click()

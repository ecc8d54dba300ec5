from urllib.parse import urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect
from stored import ask, batch, store

import lonscope
from lonscope import cypher
from lonscope.database.browser import TOUR

PATIENCE = 60_000
#: What a page's picture must show of the study of ``select``: captions, and the colour of a part.
PICTURES = {
    "browser/subsets": (["recommended", "+w", "−w"], "#007A59"),
    "browser/substitutes": (["age", "weight", "waist"], "#D55E00"),
    "browser/bans": (["no age", "−age"], "#D55E00"),
    "browser/asked": (["#1 without"], "#A9D8F3"),
    "explore/network": (["#1", "#2", "recommended"], "#C8321E"),
}


def test_the_tour_has_every_library_query():
    assert {f"explore/{name}" for name in cypher.library()} <= TOUR.keys()


def test_the_study_that_was_opened_stays_open_until_it_is_deleted(cli, database, name):
    for each in (name, f"{name} too"):
        store(database, each, [batch(0, {"0001": 3}, {})])
    assert "Did you mean" in cli("db", "browser", "--study", name[:-1], code=2).err
    for each in (f"{name} too", name):
        cli("db", "browser", "--study", each)
        assert database.read("browser/opened") == [{"study": each}]
    lonscope.load(name).delete()
    assert database.read("browser/opened")[0]["study"] in set(lonscope.studies().study)
    assert not ask(database, "MATCH (o:Opened) RETURN o")


@pytest.fixture
def page(chromium, cli, database, patients):
    """Neo4j Browser on a study of ``select``. A newer one of ``run`` has baselines."""
    panels = pd.DataFrame({"feature": ["age", "pulse"], "panel": "visit", "cost": 0.001})
    panels.to_csv("panels.csv", index=False)
    cli("select", patients, "--target", "outcome", "--name", "toured", "--panels", "panels.csv")
    cli("best", "toured", "--exclude", "age")
    settings = {"metric": "accuracy", "decimals": 2, "explain": 1}
    lonscope.run(patients, target="outcome", name="browsed", **settings).baselines(runs=2)
    cli("db", "browser", "--study", "toured")
    server = database.address.server
    page = chromium.new_page(viewport={"width": 1280, "height": 900})
    page.set_default_timeout(PATIENCE)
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


def shows(part, text):
    expect(part).to_contain_text(text, timeout=PATIENCE)


def run(page, command):
    page.locator("[data-testid=activeEditor] textarea").first.focus()
    page.keyboard.insert_text(command)
    page.click("[data-testid=editor-Run]")
    return page.locator("[data-testid=frame]").first


@pytest.mark.slow
def test_the_whole_tour_runs_in_one_login(page, database, tmp_path):
    guide, result = page.locator("#guide-drawer"), page.locator("[data-testid=frame]").first
    shows(page.locator("[data-testid=stream]"), '"study": "toured"')
    opening = guide.locator("pre").nth(1).text_content()
    guide.locator("[data-testid=guideNextSlide]").click()
    for statement, title in TOUR.items():
        if statement == "explore/baselines":
            shows(run(page, opening.replace("NAME", "Browsed")), "There is no study Browsed")
            shows(run(page, opening.replace("NAME", "browsed")), '"study": "browsed"')
        guide.locator("[data-testid=guideNextSlide]").click()
        expect(guide.locator("h3")).to_have_text(title)
        expect(guide).not_to_contain_text("wdbc")
        guide.locator("pre i").first.click()
        shows(result, " ".join(cypher.body(statement).split())[:30])
        if statement in PICTURES:
            captions, colour = PICTURES[statement]
            for caption in captions:
                shows(result.locator("svg.neod3viz"), caption)
            expect(result.locator(f"svg [fill='{colour}']").first).to_be_attached()
            page.screenshot(path=tmp_path / f"{statement.replace('/', '-')}.png")
        else:
            expect(result.locator("tbody tr").first).to_be_visible(timeout=PATIENCE)
        if statement == "explore/presence":
            guide.locator("pre:has-text(':param beta') i").click()
            shows(result, '"beta": null')

    shows(run(page, ":param exclude => ['Weight']"), "Successfully")
    shows(run(page, cypher.body("explore/best-with")), "There is no feature 'Weight'")

    # More neighbours than Browser would show by itself, beside the optima that have no link.
    crowd = """MATCH (f:Feature {study: 'browsed', name: 'age'}) UNWIND range(1, 120) AS rank
        CREATE (:Crowd:Lonscope {study: 'browsed'})-[:INCLUDES]->(f)"""
    ask(database, crowd, write=True)
    optima = lonscope.load("browsed").lon().ranked()
    run(page, "MATCH (f:Feature {study: $study, name: 'age'}) RETURN f")
    result.locator("g.node").dblclick()
    shows(result, "Node properties")
    unlinked = sum(bits[0] == "1" for bits in optima.bits[1:])
    shows(result.locator("g.node:has([fill='#1B1F24'].b-outline)"), f"{unlinked} optima")
    assert result.locator("g.node").count() > 120

    lonscope.run(objective=lambda bits: float(bits.sum()), features=["a", "b"], name="newest")
    page.reload()
    shows(page.locator("[data-testid=stream]"), '"study": "browsed"')
    shows(guide, "A tour of your study")

import re
from urllib.parse import urlsplit

import pandas as pd
import pytest
import requests
from playwright.sync_api import expect
from stored import ask, batch, store

import lonscope
from lonscope import cypher
from lonscope.database.browser import TOUR, command_of
from lonscope.loader import analyses

PATIENCE = 60_000
#: What a page's picture must show of the study of ``select``: captions, and the colour of a part.
PICTURES = {
    "browser/subsets": (["recommended", "+w", "−w"], "#007A59"),
    "browser/substitutes": (["replaced by", "weight", "waist"], "#D55E00"),
    "browser/bans": (["no age", "−age"], "#D55E00"),
    "browser/asked": (["#1 without"], "#A9D8F3"),
    "browser/network": (["#1", "#2", "recommended"], "#C8321E"),
}


def test_the_tour_has_every_library_query():
    assert cypher.library().keys() <= {statement.split("/")[1] for statement in TOUR}


def titles(database):
    """Of the pages that a login would now get."""
    address = database.address.server.status()["browser"].split("?")[0]
    return re.findall("<h3>(.*?)</h3>", requests.get(f"{address}guide.html", timeout=60).text)


def test_a_study_gets_only_its_own_pages_and_no_page_is_bare(cli, database, name, patients):
    lonscope.select(patients, target=["outcome", "pulse"], name=name)
    store(database, f"{name} raw", [batch(0, {"0001": 3}, {})])
    defaults = {"include": [], "exclude": [], "limit": 25, "beta": None, "bits": "", "other": ""}
    for study, has, lacks in (
        (name, {"explore/targets", "browser/bans"}, {"explore/baselines", "explore/panels"}),
        (f"{name} raw", {"explore/best"}, {"explore/verdicts", "browser/network"}),
    ):
        cli("db", "browser", "--study", study)
        shown = {statement for statement, (title, _) in TOUR.items() if title in titles(database)}
        assert has <= shown and not lacks & shown
        for statement in TOUR:
            rows = ask(database, cypher.body(statement), study=study, **defaults)
            page = ask(database, command_of(statement), study=study, **defaults)
            first = cypher.columns(statement)[0]
            assert page == rows if rows else page[0][first] == cypher.described(statement).if_empty
            assert rows or statement not in shown or statement.endswith("asked"), statement
            assert list(page[0]) == cypher.columns(statement)
            assert first not in ("bits", "source", "funnel")
    assert "has no panels" in cli("query", "panels", "--study", name).err
    found = lonscope.load(name).query("targets").set_index(["feature", "target"]).loss
    assert found["age", "outcome"] > 0.05


def test_every_optimum_is_linked_to_its_features_as_far_as_there_is_room(
    database, name, monkeypatch
):
    links = """MATCH (f:Feature {study: $s}) OPTIONAL MATCH (f)<-[:ALSO_INCLUDE]-(rest)
        RETURN COUNT { (f)<-[:INCLUDES]-() } AS linked, rest.optima AS rest ORDER BY f.index"""
    for most, wanted in ((4, [(1, None), (2, None), (1, None)]), (3, [(1, None), (1, 1), (0, 1)])):
        monkeypatch.setattr(analyses, "MOST_LINKS", most)
        peaks = {(1, 1, 0): 2.0, (0, 1, 1): 1.0}
        study = lonscope.run(
            objective=lambda bits, peaks=peaks: peaks.get(tuple(bits), 0.1 * bits[1]),
            features=list("abc"),
            name=f"{name} {most}",
        )
        assert [tuple(row.values()) for row in ask(database, links, s=study.name)] == wanted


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
    guide.get_by_text("Show all pages").click()
    expect(guide).not_to_contain_text("Show all pages")
    guide.locator("[data-testid=guideNextSlide]").click()
    for statement, (title, _) in TOUR.items():
        if statement == "explore/baselines":
            shows(run(page, opening.replace("NAME", "Browsed")), "There is no study Browsed")
            shows(result, '"study": "toured"')
            shows(run(page, opening.replace("NAME", "browsed")), '"study": "browsed"')
        guide.locator("[data-testid=guideNextSlide]").click()
        expect(guide.locator("h3")).to_have_text(title)
        expect(guide).not_to_contain_text("wdbc")
        guide.locator("pre i").last.click()
        shows(result, " ".join(command_of(statement).split())[:50])
        if statement in PICTURES:
            captions, colour = PICTURES[statement]
            for caption in captions:
                shows(result.locator("svg.neod3viz"), caption)
            expect(result.locator(f"svg [fill='{colour}']").first).to_be_attached()
            sizes = "all => all.map(text => 10 * text.getScreenCTM().a)"
            assert min(result.locator("g.node text").evaluate_all(sizes)) >= 8
            page.screenshot(path=tmp_path / f"{statement.replace('/', '-')}.png")
        else:
            expect(result.locator("tbody tr").first).to_be_visible(timeout=PATIENCE)
        if statement == "explore/presence":
            guide.locator("pre:has-text(':param beta') i").click()
            shows(result, '"beta": null')

    shows(run(page, ":param exclude => ['Weight']"), "Successfully")
    shows(run(page, cypher.body("explore/best-with")), "There is no feature 'Weight'")

    # More neighbours than Browser would show by itself.
    crowd = """MATCH (f:Feature {study: 'browsed', name: 'age'}) UNWIND range(1, 120) AS rank
        CREATE (:Crowd:Lonscope {study: 'browsed'})-[:INCLUDES]->(f)"""
    ask(database, crowd, write=True)
    optima = lonscope.load("browsed").lon().ranked()
    run(page, "MATCH (f:Feature {study: $study, name: 'age'}) RETURN f")
    result.locator("g.node").dblclick()
    shows(result, "Node properties")
    holders = result.locator("g.node").filter(has_text=re.compile(r"#\d"))
    expect(holders).to_have_count(sum(bits[0] == "1" for bits in optima.bits), timeout=PATIENCE)
    expect(result).not_to_contain_text("not shown")
    assert result.locator("g.node").count() > 120

    lonscope.run(objective=lambda bits: float(bits.sum()), features=["a", "b"], name="newest")
    page.reload()
    shows(page.locator("[data-testid=stream]"), '"study": "browsed"')
    shows(guide, "A tour of your study")

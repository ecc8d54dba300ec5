"""The page's answers against those of ``best``, on real selections."""

import shlex
from functools import cache

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from report.scripts import inside

import lonscope
from lonscope import report

NAMES = ["a", "b", "c", "d", "twin", "p1", "p2", "site", "noise", "more noise"]
COSTS = {"costs": {"a": 30, "twin": 2, "c": 4, "p1": 1}}
COSTS["panels"] = {"lab": {"features": ["b", "d"], "cost": 9}, "x": {"features": ["p2"], "cost": 3}}


@cache
def studied(kind):
    """twin is a copy of b, p1 and p2 stand in for a, and c and d work as a pair."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(700, len(NAMES))), columns=NAMES)
    X = X.assign(twin=X.b + X.twin / 50, p1=X.a + X.p1, p2=X.a + X.p2)
    X["site"] = ["alone", *random.choice(list("uvw"), len(X) - 1)]
    signal = X.a + np.abs(X.b) + X.c * X.d + (X.site == "u")
    y = (signal + random.normal(0, 0.5, len(X))).rename("y")
    ys = {
        "classes": pd.qcut(y, 3, list("lmh")),
        "targets": pd.concat([y, (X.p1 + y / 9).rename("z") > 0], axis=1),
    }
    options = {"costs": COSTS, "bounded": {"keep": ["noise"], "max_features": 5, "model": "ridge"}}
    study = lonscope.select(X, ys.get(kind, y), store=False, jobs=1, **options.get(kind, {}))
    return study, report.graph_page(study._contents.results())


def questions(study, count):
    random, kept = np.random.default_rng(1), study.summary()["recommended"]
    for number in range(count):
        ruled = random.permutation([name for name in NAMES if name != "noise"]).tolist()
        yield {
            "exclude": ruled[: 1 + number % 4],
            "include": ruled[-1:] * (number % 3 == 0),
            "max_features": int(random.integers(2, 5)) if number % 2 else None,
            "max_cost": int(random.integers(30, 42)) if kept["cost"] and number % 5 < 2 else None,
        }


@cache
def answers(kind):
    study = studied(kind)[0]
    return [(asked, study.best(**asked).features[0]) for asked in questions(study, 20)]


@pytest.mark.parametrize("kind", ["values", "classes", "targets", "costs", "bounded"])
def test_the_page_climbs_to_the_first_subset_of_best(visit, kind):
    page, sources = visit(studied(kind)[1]), []
    code = """({include, exclude, max_features, max_cost}) => {
        const columns = (names) => names.map((name) => features.indexOf(name)).sort();
        const limits = {maxFeatures: max_features ?? Infinity, maxCost: max_cost ?? Infinity};
        const question = {include: columns(include), exclude: columns(exclude), ...limits};
        const {source, subset} = adviserOf(answer).reply(question);
        return [source, namesOf(subset.columns)];
    }"""
    for asked, wanted in answers(kind):
        source, found = inside(page, code, asked, ["draw/study", "logic/questions"])
        assert found == wanted, asked
        sources.append(source)
    assert sources.count("climb") >= 12


def test_a_reader_gets_the_subset_its_cost_an_estimate_and_the_command(visit):
    study, html = studied("costs")
    page = visit(html)
    status = page.get_by_role("status")
    assert page.get_by_role("checkbox").count() == len(NAMES)
    for name in ("a", "twin"):
        page.get_by_role("checkbox", name=name, exact=True).uncheck()
    page.locator("li:has-text('more noise') .pin").click()
    page.get_by_label("Most features").fill("6")
    row = study.best(["more noise"], ["a", "twin"], max_features=6).iloc[0]
    expect(status.locator("b")).to_have_text(f"{', '.join(row.features[:-1])} and more noise")
    expect(status).to_contain_text(f"cost {row.cost:g} (−")
    estimate = float(status.inner_text().split("R² about ")[1].split(" (an estimate)")[0])
    assert estimate == pytest.approx(row.score, abs=0.05)
    assert "tolerance" not in status.inner_text()
    command = [
        "--include",
        "more noise",
        "--exclude",
        "a",
        "--exclude",
        "twin",
        "--max-features",
        "6",
    ]
    assert shlex.split(status.locator("code").inner_text()) == [
        "lonscope",
        "best",
        "study.json",
        *command,
    ]

    said = status.inner_text()
    page.reload()
    expect(status).to_have_text(said, use_inner_text=True)
    expect(page.get_by_label("twin")).not_to_be_checked()


def test_one_untick_is_measured_and_held_against_the_tolerance(visit):
    study, html = studied("values")
    status = visit(html, "#exclude=a&exclude=unheard").get_by_role("status")
    expect(status).to_contain_text(f"R² {study.best(exclude='a').score[0]:.4f} (−")
    expect(status).to_contain_text("It loses more than the tolerance")
    expect(status).to_contain_text("The address names unheard, which this study lacks.")


def test_the_report_keeps_the_question_in_its_own_address(visit):
    page = visit(report.page(studied("values")[0]._contents.results()))
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#graph")).to_be_in_viewport()
    page.frame_locator("#graph").get_by_label("site").uncheck()
    assert page.evaluate("location.hash") == "#exclude=site"
    page.reload()
    expect(page.frame_locator("#graph").get_by_role("status")).to_contain_text("without site")


def test_credible_sets_stand_beside_the_swaps(visit):
    page = visit(studied("values")[1], "#view=features")
    assert set(page.locator(".credible bdi").all_inner_texts()) == {"b", "twin"}
    page.click(".credible .feature:has-text('twin')")
    expect(page.locator("#panel")).to_contain_text("among 2 members")


@pytest.mark.parametrize(("shape", "why"), [((40, 20), "rows are so few"), ((90, 800), "too wide")])
def test_a_page_of_few_rows_or_many_columns_carries_no_sketch(visit, shape, why):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=shape)).add_prefix("x")
    study = lonscope.select(X, X.x0 + X.x1 + random.normal(0, 0.3, len(X)), store=False, jobs=1)
    html = report.graph_page(study._contents.results())
    assert '"moments"' not in html
    status = visit(html, "#exclude=x0").get_by_role("status")
    expect(status).to_contain_text(why)
    assert (
        status.locator("b").inner_text().replace(" and", ",").split(", ")
        == study.best(exclude="x0").features[0]
    )

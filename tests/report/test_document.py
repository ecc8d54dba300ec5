import warnings
from dataclasses import replace

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from playwright.sync_api import expect
from report.studies import (
    AWKWARD,
    analysed,
    complete,
    counted_by_hand,
    explored,
    lon_of,
    results_of,
)

from lonscope import report
from lonscope.errors import InputError
from lonscope.model import Metrics

NO_TABLE = {"rows": None, "features": [], "target": None, "task": None}


@pytest.fixture(scope="module")
def results():
    metrics = dict.fromkeys(Metrics.__annotations__) | {"optima": 1234, "global_strength": 0.25}
    return replace(complete(AWKWARD), name="<i>trial", metrics=metrics)


@pytest.fixture(scope="module")
def html(results):
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        return report.page(results)


def overflowing(page):
    """Whatever makes the page scroll sideways, and any text that leaves its plot."""
    return page.evaluate("""() => [
        ...(document.documentElement.scrollWidth > innerWidth ? ["the page"] : []),
        ...[...document.querySelectorAll("svg text")].filter(text => {
            const [inner, outer] = [text, text.closest("svg")].map(e => e.getBoundingClientRect());
            return inner.left < outer.left - 2 || inner.right > outer.right + 2;
        }).map(text => text.textContent),
    ]""")


def test_the_answer_comes_first_and_names_stay_text(visit, html, results):
    page = visit(html)
    expect(page.locator("h1")).to_have_text("<i>trial")
    assert (
        page.locator("section").first.locator(".answer li").all_inner_texts()
        == results.findings.answer
    )
    assert page.locator("#recommended .chips").first.inner_text().split() == list(AWKWARD[:2])
    expect(page.locator("#recommended")).to_contain_text("at a cost of 7.5")
    expect(page.locator("#honest .big")).to_have_text("0.810 0.700 to 0.900")
    expect(page.locator("#warnings li")).to_have_text(results.findings.warnings)
    assert page.locator(".verdicts tbody th").all_inner_texts() == list(AWKWARD)
    weak = page.locator(".verdicts tbody tr").nth(1).locator("td")
    expect(weak).to_have_text(["replaceable weak", "=1+1", "0.010 (−0.010 to 0.030)", "60%"])
    assert set(AWKWARD) <= set(page.locator("#plot-importance text").all_text_contents())
    expect(page.locator("#metrics")).to_contain_text("Optima1,234")
    expect(page.locator("h3:has-text('Structure')")).to_contain_text("iterated local search")
    expect(page.locator("#settings")).to_contain_text("model_paramsC=2")


def test_every_plot_is_there_with_how_to_read_it(visit, html):
    page = visit(html)
    figures = page.locator("figure:has(svg):has(figcaption .muted)")
    assert figures.evaluate_all("all => all.map(one => one.id.slice(5))") == list(report.PLOTS)
    expect(page.locator(".absent")).to_have_count(0)
    assert overflowing(page) == []


def test_the_graph_works_in_the_report_and_a_still_replaces_it_in_print(visit, html):
    page = visit(html)
    graph = page.frame_locator("#graph")
    graph.locator(".row").first.click()
    expect(graph.locator("#panel h2")).to_have_text("Optimum 1")
    graph.locator("#stage").hover()
    before = page.evaluate("scrollY")
    page.mouse.wheel(0, 200)
    page.wait_for_function(f"scrollY > {before}")
    expect(page.locator("#plot-lon")).to_be_hidden()
    page.emulate_media(media="print")
    expect(page.locator("#plot-lon")).to_be_visible()
    expect(page.locator("#graph")).to_be_hidden()


def test_500_long_names_fit_on_a_laptop_and_a_phone(visit):
    names = tuple(
        f"Questionnaire_item_{n}_about_QUALITY_of_life_in_week_{n % 7}" for n in range(500)
    )
    page = visit(report.page(complete(names)))
    expect(page.locator("#plot-importance")).to_contain_text("Drawn: 30 of 500 features")
    expect(page.locator(".verdicts tbody tr:visible")).to_have_count(3)
    page.click("summary")
    expect(page.locator(".verdicts tbody tr:visible")).to_have_count(500)
    assert overflowing(page) == []
    page.set_viewport_size({"width": 390, "height": 800})
    assert overflowing(page) == []


def test_one_optimum_says_why_clusters_and_tau_are_absent(visit):
    results = explored(lon_of({"10": -54.2}, [], ("a", "b")))
    page = visit(report.page(results))
    expect(page.locator("#landscape")).to_contain_text(results.findings.absent["clusters"])
    expect(page.locator("#importance")).to_contain_text(results.findings.absent["tau"])
    expect(page.locator("#answer .big")).to_have_text("−54.20")


@pytest.mark.parametrize(("columns", "signal"), [("a", 5), ("abcd", 0)])
def test_what_the_analysis_finds_on_one_feature_and_on_noise(visit, columns, signal):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(80, len(columns))), columns=list(columns))
    results = analysed(frame, signal * frame.a + random.normal(size=80))
    page = visit(report.page(results))
    assert page.locator(".answer li").all_inner_texts() == results.findings.answer
    assert page.locator("#recommended .chip").all_inner_texts() == (["a"] if signal else [])
    expect(page.locator("#plot-verdicts")).to_contain_text("R²")
    expect(page.locator("main")).not_to_contain_text("not computed")


def test_an_imported_lon_names_its_best_node_and_claims_no_optimism(visit):
    lon = lon_of({"n7": 12.0, "n8": 30.0}, [("n8", "n7", 0.5)], minimise=True)
    page = visit(report.page(explored(lon, sampler="imported", data=NO_TABLE, evaluations=None)))
    expect(page.locator("#best .chip")).to_have_text("n7")
    expect(page.locator("#answer")).not_to_contain_text("optimistic")
    expect(page.locator("#plot-beeswarm")).to_contain_text("lower is better")


@pytest.mark.parametrize("fitness", [{}, {"01": 0.5, "10": 0.6}])
def test_an_unfinished_study_is_marked(visit, fitness):
    results = results_of(lon_of(fitness, [], ("a", "b")), status="unfinished")
    expect(visit(report.page(results)).locator("header .notice")).to_contain_text("Unfinished")
    assert "Unfinished." in report.notebook(results)


def test_a_notebook_shows_the_answer_and_a_working_graph(visit, results):
    page = visit('<meta charset="utf-8">' + report.notebook(results) * 2)
    expect(page.locator("div").last).to_contain_text(results.findings.answer[0])
    status = page.locator("iframe").last.content_frame.locator("#status")
    expect(status).to_contain_text(f"Showing {len(results.lon.optima)} optima")


def test_a_plot_is_a_figure_of_the_findings_whatever_the_users_style(results, tmp_path):
    with matplotlib.rc_context({"text.usetex": True}):
        figure = report.plot(results, "front")
        assert matplotlib.rcParams["text.usetex"]
    assert isinstance(figure, Figure)
    assert figure.axes[0].lines[0].get_xydata().tolist() == [[1, 0.7], [2, 0.85]]
    figure.savefig(tmp_path / "front.png")
    assert (tmp_path / "front.png").read_bytes().startswith(b"\x89PNG")


def test_a_plot_that_is_unknown_or_absent_says_why():
    results = counted_by_hand()
    with pytest.raises(InputError, match="Did you mean 'dendrogram'"):
        report.plot(results, "dendogram")
    with pytest.raises(InputError, match="no model to explain"):
        report.plot(results, "prefilter")


def test_no_plot_of_losses_that_were_never_measured():
    results = complete(list("abcde"))
    results.findings.verdicts["loss"] = np.nan
    with pytest.raises(InputError, match="No feature's loss was measured"):
        report.plot(results, "verdicts")

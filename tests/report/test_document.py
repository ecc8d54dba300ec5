import io
import re
import shutil
import warnings
from dataclasses import replace

import matplotlib
import numpy as np
import pandas as pd
import pypdf
import pytest
from answers import Planted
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
from lonscope.findings import Findings
from lonscope.model import Metrics
from lonscope.report.grid import grid

NO_TABLE = {"rows": None, "features": [], "target": None, "task": None}


@pytest.fixture(scope="module")
def results():
    metrics = dict.fromkeys(Metrics.__annotations__) | {"optima": 1234, "global_strength": 0.25}
    results = replace(complete(AWKWARD), name="<i>trial", metrics=metrics)
    results.findings.runs["new_subsets"] = [1, 0, 0]
    scores = {"score": 0.84, "expected_score": 0.81, "all_features": 0.78, "chance": 0.5}
    results.findings.overview = pd.DataFrame([scores | {"rows": 30, "tolerance": 0.01}])
    return results


@pytest.fixture(scope="module")
def html(results):
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        return report.page(results)


def printed(page, inches=(8.27, 11.7)):
    """The lines of each page of its PDF, without white space."""
    if page.context.browser.browser_type.name == "firefox":
        if not (shutil.which("firefox-esr") or shutil.which("firefox")):
            pytest.skip("Playwright's own Firefox cannot print")
        inches = np.multiply(inches, 2.54)  # Playwright hands Firefox inches as centimetres.
    sheets = pypdf.PdfReader(io.BytesIO(page.pdf(width=f"{inches[0]}in", height=f"{inches[1]}in")))
    assert 590 < sheets.pages[0].mediabox.width < 620
    texts = (sheet.extract_text().replace(" ", "") for sheet in sheets.pages)
    return [text.split() for text in texts]


def joined(sheets):
    return "".join(map("".join, sheets))


def overflowing(page):
    """Whatever reaches beyond the window, and any text that leaves its plot."""
    return page.evaluate("""() => [
        ...(document.documentElement.scrollWidth > innerWidth ? ["the page"] : []),
        ...[...document.querySelectorAll("svg, th, td, .cells > :last-child")]
            .filter(part => part.getBoundingClientRect().right > innerWidth)
            .map(part => part.closest("[id]").id),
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
    expect(page.locator("#honest h3")).to_have_text("Expected balanced accuracy")
    assert page.locator(".bars").inner_text().split() == [
        *("Recommended", "0.810", "All", "features", "0.780", "Chance", "0.500")
    ]
    expect(page.locator("#warnings li")).to_have_text(results.findings.warnings)
    rows = page.locator("#grid > :has(.name)")
    assert rows.locator(".name").all_inner_texts() == list(AWKWARD[:3])
    assert rows.locator(".number").all_inner_texts() == ["in all", "in 1", "in 1"]
    cells = "rows => rows.map(row => [...row.querySelectorAll('i')].map(i => +!!i.className))"
    assert rows.evaluate_all(cells) == [[1, 1], [1, 0], [0, 1]]
    assert page.locator(".verdicts tbody th").all_inner_texts() == list(AWKWARD)
    weak = page.locator(".verdicts tbody tr").nth(1).locator("td")
    loss = "lost without it 0.010 (−0.010 to 0.030)"
    expect(weak).to_have_text(["replaceable weak", "=1+1", loss, "60%"])
    expect(page.locator(".verdicts tbody tr").nth(2)).to_contain_text("adds to a subset 0.010")
    assert set(AWKWARD) <= set(page.locator("#plot-importance text").all_text_contents())
    expect(page.locator("#metrics")).to_contain_text("Optima1,234")
    expect(page.locator("h3:has-text('Structure')")).to_contain_text("iterated local search")
    expect(page.locator("#settings")).to_contain_text("model_paramsC=2")


def test_every_swap_and_the_expected_score_have_intervals_at_the_studys_level(visit):
    page = visit(report.page(Planted().results(error_rate=0.1)))
    expect(page.locator("#expected .big")).to_have_text("0.850 0.820 to 0.880")
    expect(page.locator("#expected")).to_contain_text("all features: −0.010 (−0.016 to −0.003)")
    rows = {row.locator("th").inner_text(): row for row in page.locator(".verdicts tbody tr").all()}
    expect(rows["weight"].locator(".swap").last).to_have_text(
        "hip + neck scores 0.851, difference −0.003 (−0.009 to 0.006)"
    )
    expect(rows["hip"]).to_contain_text("in place of weight, together with neck")
    expect(rows["sleep"]).to_contain_text("would add 0.030 (0.028 to 0.033)")
    expect(rows["diet"]).to_contain_text("Why it is optional. lost without it 0.004")
    expect(page.locator("#subsets")).to_contain_text("−0.0020 (−0.0060 to 0.0040)")
    expect(page.locator("#plot-verdicts")).to_contain_text("90% intervals")
    expect(page.locator("main")).not_to_contain_text(re.compile("95%|cannot tell|finer"))
    page.set_viewport_size({"width": 390, "height": 800})
    assert overflowing(page) == []


def test_every_plot_is_there_with_how_to_read_it(visit, html):
    page = visit(html)
    figures = page.locator("figure:has(svg):has(figcaption .muted)")
    assert figures.evaluate_all("all => all.map(one => one.id.slice(5))") == list(report.PLOTS)
    expect(page.locator(".absent")).to_have_count(0)
    expect(page.locator("#search")).to_contain_text("contain 1 of the 2 good subsets")
    expect(page.locator("#search")).to_contain_text("2 of the 3 runs ended at the best fitness")
    assert overflowing(page) == []
    page.set_viewport_size({"width": 390, "height": 800})
    assert overflowing(page) == []
    pixels = """texts => texts.map(text => {
        const {a, b} = text.getScreenCTM();
        return parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b);
    })"""
    assert min(page.locator("figure:visible text").evaluate_all(pixels)) >= 10


def test_a_caption_speaks_only_of_what_is_drawn(results):
    bare = counted_by_hand()
    for name, words in (("tau", "All features"), ("importance", "|SHAP|")):
        assert words in report.plot(results, name).caption
    assert "mean" not in report.plot(bare, "importance").caption
    assert "All features" not in report.plot(explored(results.lon), "tau").caption
    scores = {"1100000": 0.9, "1110000": 0.9, "1101000": 0.9, "0000111": 0.9}
    figure = report.plot(explored(lon_of(scores, [], tuple("abcdefg"))), "dendrogram")
    assert [text.get_text() for text in figure.legends[0].texts] == ["cluster 1"]
    assert figure.caption.endswith("2 clusters. Without a colour of its own: cluster 2.")


@pytest.mark.parametrize("width", [390, 760, 1280])
def test_figures_stand_under_their_headings_and_no_name_breaks_within_a_word(visit, width):
    results = complete(("biopsy", "cholesterol", "number_customer_service_calls", *"defgh"))
    results.findings.panels = results.findings.panels.assign(panel="biopsy", reason="Why. " * 40)
    results.findings.subsets = results.findings.subsets.assign(difference=0.0, low=-0.01, high=0.01)
    page = visit(report.page(results))
    page.set_viewport_size({"width": width, "height": 800})
    page.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
    astray = """() => [...document.querySelectorAll("thead ~ tbody td.number")].filter(cell => {
        const both = [cell, cell.closest("table").tHead.rows[0].cells[cell.cellIndex]];
        const [own, heading] = both.map(each => each.getBoundingClientRect());
        const [a, b] = both.map(each => getComputedStyle(each).textAlign);
        return a !== b || ["left", "right"].some(side => Math.abs(own[side] - heading[side]) > 1);
    }).map(cell => cell.textContent)"""
    broken = """() => {
        const [walker, found] = [document.createTreeWalker(document.querySelector("main"), 4), []];
        while (walker.nextNode()) {
            for (const {0: word, index} of walker.currentNode.data.matchAll(/\\b[a-z]{3,20}\\b/g)) {
                const range = new Range();
                range.setStart(walker.currentNode, index);
                range.setEnd(walker.currentNode, index + word.length);
                const tops = [...range.getClientRects()].filter(r => r.width).map(r => r.top);
                if (new Set(tops).size > 1) found.push(word);
            }
        }
        return found;
    }"""
    assert (page.evaluate(astray), page.evaluate(broken), overflowing(page)) == ([], [], [])


def test_in_print_the_folds_are_open_and_no_heading_ends_a_page(visit):
    names = tuple(f"feature{n}" for n in range(60))
    results = complete(names)
    bits = ["1" * 30 + "0" * 30] + ["1" * 29 + f"{1 << n:031b}" for n in range(16)]
    listed = {"bits": bits, "size": 30, "score": 0.8, "cost": None, "cheapest": False}
    results.findings.subsets = pd.DataFrame(listed).assign(
        recommended=lambda table: table.index == 0, difference=0.0, low=-0.01, high=0.01
    )
    page = visit(report.page(results))
    headings = {"".join(text.split()) for text in page.locator("h2, h3, h4").all_inner_texts()}
    for inches in ((8.27, 11.7), (8.5, 11)):
        sheets = printed(page, inches)
        assert all(f"adds{name}" in joined(sheets) for name in names[44:])
        assert [lines[-1] for lines in sheets if lines[-1] in headings] == []


def test_nested_settings_are_spelt_out_and_close_clusters_told_apart(visit):
    lon = lon_of(
        {"110000": 1061.54, "111000": 1061.5, "000110": 1061.41, "000111": 1061.41}, [], "abcdef"
    )
    config = {"panels": {"lab": {"features": ["a", "b"], "cost": 40.0}}}
    page = visit(report.page(explored(lon, beta=1000, config=config)))
    expect(page.locator("#settings")).to_contain_text("lab (features (a, b), cost=40)")
    means = page.locator("table:has(th:text-is('Cluster')) td:nth-child(4)")
    expect(means).to_have_text(["1,061.52", "1,061.41"])


def test_the_grid_sets_together_only_what_swaps_alone():
    blocks = {}
    for row in grid(Planted().results()).rows:
        blocks.setdefault(row["block"], []).append(row["feature"])
    assert blocks == {
        "In every good subset": ["age", "diet"],
        "pulse, and what can take its place alone": ["pulse", "beat"],
        "weight, and what can take its place alone": ["weight", "waist"],
        "Swapped together with others": ["hip", "neck"],
    }


def test_a_grid_of_many_subsets_counts_them_all(results):
    subsets = pd.DataFrame({"bits": [f"1{n:07b}" for n in range(50)], "score": range(50)})
    findings = replace(results.findings, subsets=subsets.assign(recommended=subsets.score == 49))
    rows, scores = grid(replace(results, findings=findings))
    assert (len(scores), scores[0]) == (40, 49)
    last = next(row for row in rows if row["feature"] == AWKWARD[-1])
    assert (last["count"], last["held"]) == (25, [score % 2 == 1 for score in scores])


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
    assert "Thelocaloptimanetwork" in (text := joined(printed(page))) and "Savepicture" not in text


def test_500_long_names_fit_on_a_laptop_and_a_phone(visit):
    names = tuple(
        f"Questionnaire_item_{n}_about_QUALITY_of_life_in_week_{n % 7}" for n in range(500)
    )
    results = complete(names)
    findings, ways = results.findings, [[name] for name in names[3:9]]
    findings.verdicts.at[1, "replaced_by"] = ways
    findings.subsets = findings.subsets.loc[[0] + [1] * 11].reset_index(drop=True)
    findings.interactions = findings.interactions.loc[[0] * 20]
    page = visit(report.page(results))
    expect(page.locator("#plot-importance")).to_contain_text("Drawn: 30 of 500 features")
    cut = page.locator("figure").filter(has_text=re.compile("(Drawn|Named): "))
    assert cut.count() == cut.locator(".rest").count() > 5
    expect(page.locator(".verdicts tbody tr:visible")).to_have_count(3)

    text = joined(printed(page))
    assert all(name in text for name in names)

    page.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
    for table, rows in ((".verdicts", 500), (".subsets", 12), ("#pairs", 20), ("#weights", 500)):
        assert page.locator(f"{table} tbody tr:visible").count() == rows
    expect(page.locator(".verdicts tbody tr").nth(1)).to_contain_text(names[8])
    assert overflowing(page) == []
    page.set_viewport_size({"width": 390, "height": 800})
    assert overflowing(page) == []


def test_one_optimum_has_no_idle_sections_and_says_why(visit):
    results = explored(lon_of({"10": -54.2}, [], ("a", "b")))
    page = visit(report.page(results))
    expect(page.locator("h2")).to_have_text(["The answer", "The landscape", "Settings"])
    for name in ("clusters", "tau"):
        expect(page.locator("#absent")).to_contain_text(str(results.findings.absent[name]))
    expect(page.locator("#answer .big")).to_have_text("−54.20")
    (axes,) = report.plot(results, "presence").axes
    assert [text.get_text() for text in axes.texts] == ["a"]
    assert axes.collections[0].get_segments()[0].tolist() == [[0, 0], [1, 0]]


@pytest.mark.parametrize(
    ("presence", "gaps"), [([1, 1, 1, 1], []), ([0.5, 1, 1, 1], [[1, 4], [3, 4]])]
)
def test_ranks_disagree_only_beyond_their_ties(presence, gaps):
    table = pd.DataFrame({"scope": "high", "feature": list("abcd"), "presence": presence})
    table = table.assign(coefficient=[4, 3, 2, 1], shap=np.nan)
    tau = pd.DataFrame([("high", "presence", "high", "coefficient", 0.5, 0, 1)])
    tau.columns = ["first_scope", "first", "second_scope", "second", "tau", "low", "high"]
    lon = lon_of({"1111": 1}, [], tuple("abcd"))
    (axes,) = report.plot(results_of(lon, Findings(importance=table, tau=tau)), "ranks").axes
    lines = [line for each in axes.collections[2:] for line in each.get_segments()]
    assert sorted(line[:, 0].tolist() for line in lines) == gaps


@pytest.mark.parametrize(("columns", "signal"), [("a", 5), ("abcd", 0)])
def test_what_the_analysis_finds_on_one_feature_and_on_noise(visit, columns, signal):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(80, len(columns))), columns=list(columns))
    results = analysed(frame, signal * frame.a + random.normal(size=80))
    page = visit(report.page(results))
    assert page.locator(".answer li").all_inner_texts() == results.findings.answer
    assert page.locator("#recommended .chip").all_inner_texts() == (["a"] if signal else [])
    expect(page.locator("#plot-verdicts")).to_contain_text("R²")
    expect(page.locator(".bar")).to_have_count(3 if signal else 0)
    expect(page.locator("main")).not_to_contain_text(re.compile("not computed|longer|--runs"))
    expect(page.locator("#search p")).to_have_text(["Yes: every allowed subset was scored."])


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
    status = page.locator("iframe").last.content_frame.locator("#extent")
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

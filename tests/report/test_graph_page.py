import re

import matplotlib.image
import pytest
from playwright.sync_api import expect
from report.scripts import inside
from report.studies import AWKWARD, counted_by_hand, explored, lon_of, results_of, scattered

from lonscope import report
from lonscope.errors import InputError
from lonscope.report.graph import pyvis_page


@pytest.fixture(scope="module")
def small():
    return counted_by_hand()


@pytest.fixture
def page(visit, small):
    return visit(report.graph_page(small))


def on_screen(page, point):
    box = page.locator("#stage").bounding_box()
    return box["x"] + point["x"], box["y"] + point["y"]


def spot(page, name):
    find = "name => renderer().locate(scene.nodes.find(node => node.name === name))"
    return on_screen(page, inside(page, find, name))


def double_click(page, name):
    """Firefox makes no such event of the two clicks that it is sent."""
    x, y = spot(page, name)
    page.mouse.click(x, y)
    page.dispatch_event("#stage", "dblclick", {"clientX": x, "clientY": y})


def drawn(page):
    """What vis-network holds: its nodes' keys, and its edges' keys."""
    keys = inside(page, "[network.body.data.nodes.getIds(), network.body.data.edges.getIds()]")
    return [set(part) for part in keys]


def pixel(page, name):
    read = """name => {
        const {x, y} = renderer().locate(scene.nodes.find(node => node.name === name));
        const copy = new OffscreenCanvas(1, 1).getContext("2d");
        copy.drawImage(renderer().canvas(), -Math.round(x), -Math.round(y));
        return [...copy.getImageData(0, 0, 1, 1).data];
    }"""
    return "#" + bytes(inside(page, read, name)).hex()


def chips(page, title):
    return page.locator(f"#panel h3:has-text('{title}') + .chips .chip").all_inner_texts()


def test_the_three_views_hold_the_edges_counted_by_hand(page):
    monotonic = {"o0o1", "o3o4", "o3o0", "o4o1", "o5o2"}
    assert drawn(page) == [{f"o{n}" for n in range(6)}, monotonic | {"o2o4"}]
    page.check("[value=monotonic]")
    assert drawn(page)[1] == monotonic
    page.check("[value=compressed]")
    assert drawn(page) == [{"p0", "o2", "p2", "o5"}, {"p2p0", "o5o2"}]
    page.mouse.click(*spot(page, "Plateau 3"))
    expect(page.locator("#panel")).to_contain_text("improving, weight 7")


def test_optima_have_the_papers_colours_and_can_be_recoloured(page):
    names = ["Optimum 1", "Optimum 3", "Optimum 6"]
    assert [pixel(page, name) for name in names] == ["#d2401eff", "#0072b2ff", "#a3abb7ff"]
    page.select_option("[name=colour]", "funnel")
    assert [pixel(page, name) for name in names] == ["#d2401eff", "#0072b2ff", "#0072b2ff"]
    expect(page.locator("#legend")).to_contain_text("Funnel 2")
    page.select_option("[name=colour]", "fitness")
    assert [pixel(page, name) for name in names[::2]] == ["#fde725ff", "#440154ff"]
    page.select_option("[name=colour]", "cluster")
    assert [pixel(page, name) for name in names[::2]] == ["#d2401eff", "#ffffffff"]


def test_an_optimum_lists_its_features_and_two_can_be_compared(page):
    page.mouse.click(*spot(page, "Optimum 2"))
    assert chips(page, "Features") == ["age", "dose", "dose squared"]
    expect(page.locator("#panel dl")).to_contain_text("Fitness0.9")
    expect(page.locator("#panel dl")).to_contain_text("Plateau1 (2 optima)")
    page.click("text=Compare with…")
    page.mouse.click(*spot(page, "Optimum 6"))
    assert chips(page, "Only in Optimum 6") == ["sex"]
    assert chips(page, "Only in Optimum 2") == ["dose", "dose squared"]
    page.keyboard.down("Shift")
    page.mouse.click(*spot(page, "Optimum 1"))
    assert chips(page, "In both") == ["age", "dose"]
    page.keyboard.press("Escape")
    expect(page.locator("#panel h2")).to_have_text("How to read this")


@pytest.mark.parametrize(
    ("key", "title", "gained", "lost"),
    [("o3o0", "Improving", ["age"], ["dose squared"]), ("o3o4", "Neutral", ["sex"], [])],
)
def test_an_edge_is_picked_where_vis_draws_it(page, key, title, gained, lost):
    middle = "key => network.canvasToDOM(network.body.edges[key].edgeType.getPoint(0.5))"
    page.mouse.click(*on_screen(page, inside(page, middle, key)))
    expect(page.locator("#panel h2")).to_have_text(f"{title} escape")
    assert (chips(page, "Gained"), chips(page, "Lost")) == (gained, lost)


def test_a_plateau_opens_into_its_members_and_closes(visit, small):
    page = visit(report.graph_page(small, view="compressed"))
    page.mouse.click(*spot(page, "Plateau 1"))
    assert chips(page, "In every member") == ["age", "dose"]
    assert chips(page, "In some members") == ["dose squared"]
    page.click("text=Open into its members")
    assert drawn(page) == [{"o0", "o1", "o2", "p2", "o5"}, {"o0o1", "p2o0", "p2o1", "o5o2"}]
    page.click("text=Close plateau")
    double_click(page, "Plateau 3")
    assert drawn(page)[0] == {"p0", "o2", "o3", "o4", "o5"}


def test_an_open_plateau_keeps_its_weights_where_escapes_are_left_out(visit, small, monkeypatch):
    monkeypatch.setattr(pyvis_page, "MAX_EDGES", 2)
    page = visit(report.graph_page(small, view="compressed"))
    weights = "Object.fromEntries(scene.edges.map(edge => [edge.key, edge.weight]))"
    assert inside(page, weights) == {"p2p0": 7, "o5o2": 5}
    double_click(page, "Plateau 1")
    assert inside(page, weights) == {"o0o1": 2, "p2o0": 3, "p2r0": 4, "o5o2": 5}
    expect(page.locator("#panel")).to_contain_text("improving, weight ≥ 3")
    page.mouse.click(*spot(page, "Optimum 2"))
    expect(page.locator("#panel")).to_contain_text("and 1 of the 2 that reach it")
    page.mouse.click(*spot(page, "Rest of Plateau 1"))
    expect(page.locator("#panel dl")).to_contain_text("Weight in4 of 7")


def test_what_an_edge_of_a_plateau_gains_holds_for_every_member(visit, monkeypatch):
    """The member that has c is beyond the optima on the page."""
    monkeypatch.setattr(pyvis_page, "MAX_OPTIMA", 2)
    escapes = [("1000", "1010", 1), ("1010", "0110", 1)]
    lon = lon_of({"0110": 0.9, "1000": 0.8, "1010": 0.8}, escapes, "abcd")
    page = visit(report.graph_page(explored(lon), view="compressed"))
    page.mouse.click(*spot(page, "Plateau 2"))
    page.click(".row:has-text('improving')")
    assert [chips(page, title) for title in ("Gained", "Lost", "Depends")] == [["b"], ["a"], ["c"]]


def test_a_search_prefers_a_whole_name_and_narrows_a_list_that_can_be_seen_whole(visit):
    lon = scattered(("Age", "wage", *"bcdefgh"), 60)
    page = visit(report.graph_page(results_of(lon)))
    page.fill("[name=feature]", "age")
    holders = [f"Optimum {n}" for n, bits in enumerate(lon.ranked().bits, 1) if bits[0] == "1"]
    names = page.locator(".row > :first-child")
    expect(names).to_have_text(holders[:8])
    page.click(f"text=Show {len(holders) - 8} more")
    expect(names).to_have_text(holders)


def test_the_keyboard_reaches_every_mark_and_keeps_its_place(visit, small):
    page = visit(report.graph_page(small, view="compressed"))
    page.focus("[name=save]")
    page.keyboard.press("Tab")
    for key, name in [
        ("ArrowDown", "Plateau 1"),
        ("End", "Optimum 6"),
        ("ArrowUp", "Plateau 3"),
        ("Enter", "Optimum 4"),
        ("ArrowDown", "Optimum 5"),
    ]:
        page.keyboard.press(key)
        expect(page.locator("#panel h2")).to_have_text(name)
    page.locator(".row").first.press("Enter")
    expect(page.locator("#panel")).to_be_focused()


@pytest.mark.parametrize("view", ["lon", "3d"])
def test_on_a_phone_a_listed_optimum_comes_into_sight_above_its_details(visit, small, view):
    page = visit(report.graph_page(small, view))
    page.set_viewport_size({"width": 390, "height": 700})
    inside(
        page,
        "new Promise(function wait(done) { isLaidOut() ? done() : setTimeout(wait, 20, done) })",
    )
    inside(page, "renderer().zoom(20, renderer().locate(lon.optima[0]))")
    page.click(".row:has-text('Optimum 6')")
    expect(page.locator("#panel h2")).to_be_in_viewport(ratio=1)
    x, y = spot(page, "Optimum 6")
    assert 0 < x < 390 and 0 < y < page.locator("#panel").bounding_box()["y"]


def test_the_slider_prunes_and_a_search_lights_up(page):
    page.fill("[name=feature]", "dose")
    expect(page.locator("#extent")).to_contain_text("4 optima with “dose”")
    assert pixel(page, "Optimum 1") == "#d2401eff"
    assert pixel(page, "Optimum 3") != "#0072b2ff"
    page.fill("[name=feature]", "E")
    expect(page.locator("#extent")).to_contain_text("any of 4 matching features")
    page.fill("[name=floor]", "2")
    assert drawn(page) == [{"o0", "o1", "o2"}, {"o0o1"}]
    expect(page.locator("#controls label:has(output)")).to_have_text("Fitness ≥ 0.8")
    expect(page.locator("#extent")).to_contain_text("the best 3 of 6 optima")


def test_the_axis_follows_pan_and_zoom(page):
    height_of_label = """label => {
        const context = flat.canvas().getContext("2d");
        let height;
        context.fillText = (text, x, y) => Number(text) === label && (height = y);
        network.redraw();
        return stage.getBoundingClientRect().top + height;
    }"""
    x, before = spot(page, "Optimum 3")
    assert inside(page, height_of_label, 0.8) == pytest.approx(before, abs=1)
    page.click("#zoom-in")
    page.mouse.move(x, before)
    page.mouse.down()
    page.mouse.move(x, before + 90, steps=4)
    page.mouse.up()
    after = spot(page, "Optimum 3")[1]
    assert abs(after - before) > 10
    assert inside(page, height_of_label, 0.8) == pytest.approx(after, abs=1)
    page.click("#zoom-fit")
    assert spot(page, "Optimum 3") == pytest.approx((x, before), abs=1)


def test_the_3d_view_turns_and_stays_clickable(visit, small):
    page = visit(report.graph_page(small, view="3d"))
    before = spot(page, "Optimum 3")
    page.mouse.move(300, 300)
    page.mouse.down()
    page.mouse.move(420, 320, steps=3)
    page.mouse.up()
    assert spot(page, "Optimum 3") != pytest.approx(before, abs=5)
    page.mouse.click(*spot(page, "Optimum 3"))
    assert chips(page, "Features") == ["sex"]
    page.check("[value='2d']")
    assert pixel(page, "Optimum 3") == "#0072b2ff"


def test_a_saved_picture_has_the_graph_and_its_legend(page):
    with page.expect_download() as download:
        page.click("text=Save picture")
    assert download.value.suggested_filename == "trial-lon.png"
    with download.value.path().open("rb") as file:
        picture = matplotlib.image.imread(file, "png")
    red = (abs(picture[..., :3] * 255 - [0xD2, 0x40, 0x1E]) < 2).all(axis=2)
    stage = int(page.locator("#stage").bounding_box()["height"])
    assert red[:stage].any() and red[stage:].any()


def test_each_of_many_optima_of_one_fitness_can_be_picked(visit):
    flat = lon_of({f"{n:09b}": 0.5 for n in range(400)}, [], tuple("abcdefghi"))
    page = visit(report.graph_page(results_of(flat)))
    assert (
        inside(page, "scene.nodes.filter(node => nodeAt(flat.locate(node)) === node).length") == 400
    )


def test_a_large_lon_opens_on_its_best_part_and_says_so(visit, monkeypatch):
    monkeypatch.setattr(pyvis_page, "MAX_OPTIMA", 50)
    lon = scattered(tuple("abcdefghijklmnopqrstuvwxyz"), 200)
    page = visit(report.graph_page(results_of(lon)))
    assert inside(page, "lon.optima.map(optimum => optimum.bits)") == list(lon.ranked().bits[:50])
    left_out = len(lon.edges) - len(drawn(page)[1])
    expect(page.locator("#extent")).to_contain_text(f"the 150 worst optima and {left_out} edges")


def test_names_stay_text(visit):
    lon = lon_of({"1" * len(AWKWARD): 1.0}, [], AWKWARD)
    page = visit(report.graph_page(explored(lon, name=AWKWARD[0])))
    expect(page.locator("h1")).to_have_text(AWKWARD[0])
    page.mouse.click(*spot(page, "Optimum 1"))
    assert chips(page, "Features") == list(AWKWARD)
    page.locator(".chip").first.click()
    expect(page.locator("#extent")).to_contain_text(f"1 optimum with “{AWKWARD[0]}”")


def test_a_minimised_lon_with_its_own_ids(visit):
    lon = lon_of({"__proto__": 12.0, "b": 30.0, "c": 45.0}, [("c", "b", 0.5)], minimise=True)
    page = visit(report.graph_page(explored(lon, sampler="imported")))
    assert spot(page, "Optimum 1")[1] > spot(page, "Optimum 3")[1]
    page.mouse.click(*spot(page, "Optimum 1"))
    expect(page.locator("#panel dl")).to_contain_text("Id__proto__Roleglobal optimum")
    expect(page.locator("[name=feature]")).to_be_hidden()
    page.fill("[name=floor]", "1")
    assert drawn(page)[0] == {"o0", "o1"}


@pytest.mark.parametrize("fitness", [{}, {"01": 0.5, "10": 0.6}])
@pytest.mark.parametrize("view", ["compressed", "3d"])
def test_an_unfinished_study_is_marked(visit, fitness, view):
    results = results_of(lon_of(fitness, [], ("a", "b")), status="unfinished")
    page = visit(report.graph_page(results, view))
    expect(page.locator("header")).to_contain_text("Unfinished")
    expect(page.locator("[value=compressed]")).to_be_disabled()
    expect(page.locator("#extent")).to_contain_text("2 optima" if fitness else "No optima")


def test_a_graph_that_starts_hidden_draws_once_it_is_shown(visit, small):
    page = visit(f'<meta charset="utf-8"><main hidden>{report.notebook(small)}</main>')
    page.evaluate("document.querySelector('main').hidden = false")
    page.frame_locator("iframe").locator(".row").first.click()
    assert inside(page.frames[1], "nodeAt(flat.locate(lon.optima[2])).name") == "Optimum 3"


def test_an_unknown_view_is_refused(small):
    with pytest.raises(InputError, match="Did you mean 'compressed'"):
        report.graph_page(small, "compresed")


def test_each_view_counts_only_the_edges_that_it_would_draw(visit, small, monkeypatch):
    """Of six escapes one deteriorates, and two are on the page."""
    monkeypatch.setattr(pyvis_page, "MAX_EDGES", 2)
    page = visit(report.graph_page(small))
    expect(page.locator("#extent")).to_contain_text("Left out of this page: 4 edges")
    page.check("[value=monotonic]")
    expect(page.locator("#extent")).to_contain_text("Left out of this page: 3 edges")


def test_beta_is_named_beside_the_axis_and_after_every_mark(page):
    painted = """() => {
        const [context, texts] = [flat.canvas().getContext("2d"), []];
        context.fillText = (text, x, y) => texts.push([text, x, y]);
        context.fill = () => texts.splice(0);
        network.redraw();
        return texts;
    }"""
    texts = inside(page, painted)
    ((_, x, y),) = [each for each in texts if each[0] == "beta"]
    assert x < 84 and [text for text, _, at in texts if abs(at - y - 7) < 20] == ["beta", "0.7"]


def test_the_view_and_the_selection_last_through_a_reload(page):
    page.select_option("[name=colour]", "funnel")
    page.fill("[name=floor]", "1")
    page.check("[value=compressed]")
    double_click(page, "Plateau 3")
    expect(page).to_have_url(re.compile("optimum=4"))
    before = drawn(page)
    page.reload()
    expect(page.locator("#panel h2")).to_have_text("Optimum 4")
    expect(page.locator("[name=colour]")).to_have_value("funnel")
    assert drawn(page) == before


def test_two_keys_reach_the_graph(page):
    for key in ("Tab", "Enter", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator("#panel h2")).to_have_text("Optimum 1")

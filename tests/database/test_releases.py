"""The database that each release wrote. Every later release must open it whole."""

import json
from pathlib import Path

import pandas as pd
import pytest
from stored import batch, contents, store

import lonscope
from benchmarks.checker import check_study
from lonscope.database import connect

RELEASE = Path(__file__).parents[1] / "release"
PENGUINS = RELEASE.parents[1] / "examples" / "penguins.csv"


@pytest.mark.slow
def test_each_releases_database_opens_reports_and_resumes(cli, spare, patients, capsys):
    check_version_1(cli, reported(cli, spare, 1), patients)
    check_wide_study()
    reported(cli, spare, 2)
    check_version_2(capsys)
    check_wide_study()
    reported(cli, spare, 3)
    check_version_3()


def reported(cli, server, version):
    server.stop()
    cli("db", "load", RELEASE / f"version{version}.dump", "--overwrite")
    expected = json.loads((RELEASE / f"version{version}.json").read_text(encoding="utf-8"))
    assert set(lonscope.studies().study) == expected.keys()
    for name, summary in expected.items():
        cli("report", name, "--out", name)
        written = json.loads(Path(name, "summary.json").read_text(encoding="utf-8"))
        assert written["best"] == summary["best"]
        # As the summaries were kept from Python, whose sentences name arguments and not flags.
        now = lonscope.load(name).summary()
        assert {key: now[key] for key in summary} == summary
    return expected


def check_wide_study():
    """These databases have a constraint on ``bits``, which cannot hold so many."""
    bits = "1" * 10_000
    store(connect(), "wide", [batch(0, {bits: 1}, {})], features=())
    assert lonscope.load("wide").query("best").bits.tolist() == [bits]


def check_version_1(cli, expected, patients):
    for name, summary in expected.items():
        assert lonscope.load(name).summary()["landscape"] == "raw"
        if summary["verdicts"]:
            assert lonscope.load(name).verdicts().reason.isna().all()

    rows = lonscope.measures(expected, walks=0).set_index("study")
    assert rows.clustering.notna().all()
    assert lonscope.load("exact").measures(data=patients)["estimated"] == []
    assert rows.global_funnel_proportion.between(0, 1, inclusive="right").all()

    sampled = lonscope.load("sampled")
    assert sampled.measures(100, data=patients)["fitness_distance_correlation_high"] < 0
    assert sampled.best(exclude="weight", data=patients).features[0] == ["age", "waist"]
    assert sampled.assess(["pulse"], data=patients).high < 0
    assert sampled.model(data=patients).predict(pd.read_csv(patients)).shape == (300,)
    assert {key: sampled.summary()[key] for key in expected["sampled"]} == expected["sampled"]

    # Its studies can still be extended.
    flags = ["--target", "outcome", "--sampler", "ils", "--patience", 10, "--name", "sampled"]
    version = "MATCH (s:Study {study: $study}) RETURN s.schema_version AS version"
    said = cli("run", patients, *flags, "--runs", 3).err
    assert "already finished" in said and "Release 1 of lonscope answered it" in said
    assert lonscope.load("sampled").query(version).version[0] == 1
    assert "Going on from the 3 stored" in cli("run", patients, *flags, "--runs", 4).err
    assert lonscope.load("sampled").query(version).version[0] == 3
    versions = "MATCH (s:Study {study: $study}) RETURN s.versions AS versions"
    assert json.loads(sampled.query(versions).versions[0])["lonscope"] == lonscope.__version__
    assert lonscope.load("sampled").verdicts().reason.notna().all()


def check_version_2(capsys):
    penguins = pd.read_csv(PENGUINS)
    check_priced(penguins)
    check_repeated(penguins, capsys)
    check_raw(penguins)


def check_version_3():
    penguins = pd.read_csv(PENGUINS)
    check_priced(penguins)
    check_raw(penguins)
    predicted = lonscope.load("targets").model().predict(penguins)
    assert (predicted.species == penguins.species).mean() > 0.9
    assert lonscope.load("validated").table("validation").value[0] > 0.9
    heaviest = lonscope.load("configurations").query("best").bits[0]
    assert heaviest == "species=Gentoo, island=Biscoe, sex=male"


def check_priced(penguins):
    priced = lonscope.load("priced")
    assert len(priced.query("asked")) and len(priced.query("panels"))
    assert priced.assess(["year"], data=penguins).high < 0
    assert (priced.model(data=penguins).predict(penguins) == penguins.species).mean() > 0.9
    assert priced.validate(penguins, data=penguins).value[0] > 0.95
    assert "odds ratio" in priced.formula(data=penguins)
    assert "island" not in priced.best(exclude="island", data=penguins).features[0]
    assert not check_study(priced, data=penguins)


def check_raw(penguins):
    assert lonscope.load("bare").measures(data=penguins)["walsh_1"] > 0

    for name, settings in (
        ("sampled", {"runs": 4, "patience": 10, "transitions": "all"}),
        ("cut", {"sampler": "ils"}),
    ):
        resumed, fresh = (
            lonscope.run(penguins, "sex", name=each, **settings).lon()
            for each in (name, f"{name} 2")
        )
        pd.testing.assert_frame_equal(resumed.optima, fresh.optima)
        pd.testing.assert_frame_equal(resumed.edges, fresh.edges)


def check_repeated(penguins, capsys):
    """A finished selection keeps its answer, and an unfinished one starts again."""
    panels = {"callipers": {"features": ["bill_length_mm", "bill_depth_mm"], "cost": 5}}

    def said(name):
        capsys.readouterr()
        lonscope.select(penguins, "species", name=name, panels=panels)
        return capsys.readouterr().err

    before = contents(connect(), "priced")
    assert "Release 2 of lonscope answered it" in (err := said("priced"))
    assert "lonscope.load('priced').delete()" in err
    assert contents(connect(), "priced") == before

    unfinish = "MATCH (s:Study {study: $study}) SET s.status = 'unfinished'"
    lonscope.load("priced").query(unfinish, write=True)
    assert "Release 2 of lonscope began this study" in said("priced")
    said("priced anew")
    assert contents(connect(), "priced") == contents(connect(), "priced anew")

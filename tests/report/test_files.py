import csv
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from report.studies import AWKWARD, complete, lon_of, results_of

from lonscope import report
from lonscope.errors import InputError
from lonscope.report import check_folder
from lonscope.report.sheets import write_csv

FILES = {"report.html", "lon.html", "optima.csv", "edges.csv", "features.csv", "summary.json"}


@pytest.fixture(scope="module")
def results():
    return complete(AWKWARD)


@pytest.fixture(scope="module")
def folder(results, tmp_path_factory):
    return report.write(results, tmp_path_factory.mktemp("files") / "new" / "folder").parent


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def strict(path):
    return json.loads(path.read_bytes(), parse_constant=pytest.fail)


def through_csv(frame):
    stream = io.StringIO()
    write_csv(frame, stream)
    return list(csv.reader(io.StringIO(stream.getvalue(), newline="")))


def test_the_same_results_give_the_same_six_files(results, folder, tmp_path):
    assert report.write(results, tmp_path) == tmp_path / "report.html"
    assert {path.name for path in folder.iterdir()} == {*FILES, ".lonscope-manifest"}
    for name in FILES:
        assert (folder / name).read_bytes() == (tmp_path / name).read_bytes(), name


def test_the_csv_files_hold_the_whole_lon(results, folder):
    optima, edges = rows_of(folder / "optima.csv"), rows_of(folder / "edges.csv")
    assert list(optima[0])[:2] == ["bits", "fitness"]
    ranked = results.lon.ranked()[["bits", "fitness"]].to_numpy().tolist()
    assert [[row["bits"], float(row["fitness"])] for row in optima] == ranked
    for row in optima:
        names = [name for name, bit in zip(AWKWARD, row["bits"], strict=True) if bit == "1"]
        assert row["features"].removeprefix("'") == " | ".join(names)
    assert list(edges[0]) == ["source", "target", "weight", "kind"]
    assert edges == results.lon.edges.astype(str).to_dict("records")


def test_features_csv_has_each_verdict(folder):
    rows = rows_of(folder / "features.csv")
    assert [row["feature"] for row in rows] == [*AWKWARD[:2], "'=1+1", *AWKWARD[3:]]
    wanted = {"verdict": "replaceable", "group": "1", "replaced_by": "'=1+1", "recommended": "True"}
    assert wanted.items() <= rows[1].items()


def test_the_summary(results, folder):
    summary, findings = strict(folder / "summary.json"), results.findings
    high = results.lon.above(findings.beta).optima.bits
    assert summary == report.summary(results)
    assert summary["data"]["features"] == list(summary["verdicts"]) == list(AWKWARD)
    assert summary["best"]["fitness"] == results.lon.optima.fitness.max()
    assert summary["presence"]["größe"] == pytest.approx((high.str[4] == "1").mean())
    scores = findings.importance[findings.importance.scope == "high"]
    tau = scores.presence.round(9).corr(scores.shap, method="kendall")
    assert summary["tau"]["presence_shap"] == pytest.approx(tau)
    assert summary["recommended"]["features"] == list(AWKWARD[:2])
    assert summary["holdout"][0]["score"] == 0.81


def test_a_study_with_no_optima_writes_headers_and_nulls(tmp_path):
    report.write(results_of(lon_of({}, [], ("a", "b")), status="unfinished"), tmp_path)
    summary = strict(tmp_path / "summary.json")
    assert (summary["status"], summary["best"], summary["metrics"]) == ("unfinished", None, None)
    assert (tmp_path / "edges.csv").read_bytes() == b"source,target,weight,kind\n"
    assert [row["feature"] for row in rows_of(tmp_path / "features.csv")] == ["a", "b"]


def test_a_folder_that_cannot_be_made_says_so(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(InputError, match="another path"):
        report.write(results_of(lon_of({}, [])), tmp_path / "taken")


@pytest.mark.parametrize(
    ("name", "theirs"),
    [
        ("report.html", '<!doctype html>\n<html lang="en">\n<title>My lonscope report</title>'),
        ("lon.html", "<html></html>"),
        ("summary.json", '{\n  "study": "trial",\n  "status": "finished"\n}'),
        ("optima.csv", "bits,fitness\n01,0.5\n"),
        ("edges.csv", "source,target,weight,kind\na,b,1,neutral\nb,c,2,hostile\n"),
        ("features.csv", "feature,presence\nage,1\n"),
    ],
)
def test_a_users_file_is_told_from_the_reports_own(name, theirs, folder, tmp_path):
    check_folder(folder)
    (tmp_path / name).write_text(theirs)
    with pytest.raises(InputError, match=f"{name} exists, and lonscope did not write it"):
        check_folder(tmp_path)


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_releases_report_is_replaced_unless_it_was_changed_since(version, tmp_path):
    kept = Path(__file__).parents[1] / "release" / f"version{version}.json"
    for name in FILES:
        (tmp_path / name).write_text(json.dumps(json.loads(kept.read_bytes())["sampled"]))
    empty, features = results_of(lon_of({}, [])), tmp_path / "features.csv"
    written = features.stat().st_mtime
    os.utime(features, (written, written + 600))
    with pytest.raises(InputError, match=r"features\.csv exists"):
        report.write(empty, tmp_path)
    assert {file.name for file in tmp_path.iterdir()} == FILES
    os.utime(features, (written, written))
    report.write(empty, tmp_path)
    assert features.read_text().startswith("feature,presence")


@pytest.mark.parametrize("text", ["=1+1", "+a", "-2+3", "@SUM(A1)", "\t=1", " =1", "\n=1"])
@pytest.mark.parametrize("dtype", [object, "str", "category"])
def test_a_formula_stays_text_in_cells_and_headers(text, dtype):
    frame = pd.DataFrame({text: pd.Series([text, None], dtype=dtype), "n": [-1.5, 2]})
    assert through_csv(frame) == [["'" + text, "n"], ["'" + text, "-1.5"], ["", "2.0"]]
    assert frame.iloc[0, 0] == text


def test_other_cells_come_back_as_they_were():
    cells = ["a'b\"c,d", "-1.5", "0011", "a\r=b", ["=x", "ö"], {"k": 1}, 7]
    wanted = ["a'b\"c,d", "-1.5", "0011", "a\n=b", '["=x", "ö"]', '{"k": 1}', "7"]
    assert through_csv(pd.DataFrame({"cell": cells}))[1:] == [[cell] for cell in wanted]


def test_only_a_file_with_accents_has_a_byte_order_mark(tmp_path):
    for name, start in [("größe", b"\xef\xbb\xbfname"), ("size", b"name")]:
        write_csv(pd.DataFrame({"name": [name]}), tmp_path / "out.csv")
        assert (tmp_path / "out.csv").read_bytes().startswith(start)


def test_importing_the_package_loads_no_drawing_library():
    heavy = "{'matplotlib', 'pyvis', 'numba', 'sklearn', 'shap'}"
    code = f"import sys, lonscope.report; sys.exit(sorted({heavy} & set(sys.modules)) or 0)"
    subprocess.run([sys.executable, "-c", code], check=True)

"""The checker passes a true answer, and finds each fault that is put into it."""

import json

import numpy as np
import pandas as pd
import pytest
from answers import FEATURES, Planted
from report.studies import AWKWARD

import lonscope
from benchmarks.checker import check_answer, check_files, check_graph, check_study, check_terminal
from lonscope import report
from lonscope.cli.answer import print_answer

PLANTED = Planted()
TANGLED = ("age", "a, b", "a", "diet", "b or c", "b", "c with d", "d.", "take", "c")
ONE_AT_A_TIME = "Swap one at a time."


def violations(findings, planted=PLANTED, keep=()):
    return "\n".join(check_answer(findings, planted.features, planted.assess, keep))


def changed(table, row, **cells):
    findings = PLANTED.findings()
    for column, value in cells.items():
        getattr(findings, table).at[FEATURES.index(row) if row in FEATURES else row, column] = value
    return findings


@pytest.mark.parametrize("features", [FEATURES, TANGLED])
def test_a_true_answer_passes_whatever_its_names(features):
    planted = Planted(features)
    assert violations(planted.findings(), planted) == ""


@pytest.mark.parametrize(
    ("table", "row", "cells", "fault"),
    [
        ("subsets", 1, {"recommended": True}, "its one recommended subset"),
        ("subsets", 1, PLANTED.row("age diet waist pulse"), "listed twice"),
        ("subsets", 1, PLANTED.row("age weight pulse"), "is no swap"),
        ("subsets", 1, PLANTED.row("age diet hip pulse"), "is not good"),
        ("subsets", 1, {"score": 0.9}, "has the score 0.853"),
        ("subsets", 1, {"low": -0.1}, "has the low"),
        ("verdicts", "age", {"feature": "years"}, "a row for each feature"),
        ("verdicts", "age", {"verdict": "vital"}, "no verdict"),
        ("verdicts", "weight", {"verdict": "essential"}, "in 2 of the 6"),
        ("verdicts", "weight", {"verdict": "undecided"}, "in 2 of the 6"),
        ("verdicts", "waist", {"verdict": "unneeded"}, "in 2 of the 6"),
        ("verdicts", "age", {"verdict": "replaceable"}, "in 6 of the 6"),
        ("verdicts", "noise", {"verdict": "optional"}, "in 0 of the 6"),
        ("verdicts", "diet", {"verdict": "essential"}, "not above the tolerance"),
        ("verdicts", "age", {"loss_low": -0.01}, "may be chance"),
        ("verdicts", "age", {"loss": np.nan}, "not above the tolerance"),
        ("bans", 0, {"score": 0.852}, "is good without it"),
        ("verdicts", "age", {"verdict": "optional"}, "not within the tolerance"),
        ("verdicts", "weight", {"replaced_by": []}, "nothing is said to replace it"),
        ("verdicts", "weight", {"replaced_by": [["hip"]]}, "no listed swap"),
        ("verdicts", "waist", {"replaced_by": [["pulse"]]}, "no listed swap"),
        ("verdicts", "sleep", {"verdict": "unneeded"}, "over a twentieth"),
        ("verdicts", "sleep", {"verdict": "unneeded", "loss": np.nan}, "cannot go together"),
        ("verdicts", "sleep", {"reason": ""}, "no reason"),
        ("verdicts", "age", {"loss": 0.21}, "In assess, age has the loss"),
        ("verdicts", "waist", {"loss_high": 0.1}, "In assess, waist has the loss_high"),
        ("overview", 0, {"score": 0.9}, "overview has the score"),
        ("overview", 0, {"expected_low": 0.86}, "expected_score of 0.85 is not in"),
        ("overview", 0, {"difference_high": np.nan}, "difference of -0.01 is not in"),
        ("overview", 0, {"all_features": 0.9}, "less that of all features"),
    ],
)
def test_each_fault_is_found(table, row, cells, fault):
    assert fault in violations(changed(table, row, **cells))


def test_the_costs_and_the_holdout_must_agree_too():
    findings = PLANTED.findings()
    findings.costs = pd.DataFrame([PLANTED.row("age") | {"high": 0.0}])
    findings.holdout = pd.DataFrame([{"model": "all features", "score": 0.8}])
    assert "{age} has the high" in violations(findings)
    assert "holdout has the all_features" in violations(findings)


def test_a_kept_feature_is_essential_by_request():
    assert violations(changed("verdicts", "diet", verdict="essential"), keep=["diet"]) == ""
    assert "it was to be kept" in violations(PLANTED.findings(), keep=["diet"])
    assert "lacks a feature that was to be kept" in violations(PLANTED.findings(), keep=["pulse"])


@pytest.mark.parametrize(
    ("advice", "fault"),
    [
        (["Take one of weight, waist or hip."], "{age, diet, hip, pulse} is advised"),
        (["Take one of waist or weight."], "{waist} is advised as recommended"),
        (["Take one of weight or girth."], "cannot be read"),
        (["Take either weight, or hip with neck and sleep."], "is not listed"),
        (["Take one of weight or waist.", "Take one of pulse or beat."], "in any combination"),
        (["In place of weight, take waist."], None),
        (["In place of weight, take waist.", "Take one of pulse or beat."], "does not follow"),
        ([ONE_AT_A_TIME, "In place of weight, take waist, or hip."], "is not listed"),
        ([ONE_AT_A_TIME, "In place of weight and pulse, take waist."], "is not listed"),
        ([ONE_AT_A_TIME, "In place of weight, take waist, or hip with neck."], None),
        ([ONE_AT_A_TIME, "In place of weight and pulse, take hip with neck and beat."], None),
    ],
)
def test_advice_is_only_ever_a_listed_subset(advice, fault):
    findings = PLANTED.findings()
    findings.answer, findings.subsets = advice, findings.subsets.drop(index=3)  # waist with beat
    assert fault in violations(findings) if fault else violations(findings) == ""


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    results = Planted((*AWKWARD, "x 1.5", "noise")).results()
    folder = report.write(results, tmp_path_factory.mktemp("checked")).parent
    return results, {file.name: file.read_text(encoding="utf-8") for file in folder.iterdir()}


@pytest.mark.parametrize(
    ("file", "old", "new", "fault"),
    [
        ("report.html", "", "", None),
        ("report.html", "0.197 to", "0.196 to", "'s loss is shown as"),
        ("report.html", ">would add<", ">lost without it<", "is not called 'would add'"),
        ("report.html", "scores 0.852", "scores 0.853", "the swap of"),
        ("report.html", ">0.8520<", ">0.8530<", "is shown as '0.8530"),
        ("report.html", "<small>0.820 to", "<small>0.830 to", "overview's expected_score"),
        ("report.html", "(−0.016 to", "(−0.017 to", "overview's difference"),
        ("features.csv", "optional", "essential", "In features.csv"),
        ("summary.json", '"expected_low": 0.82', '"expected_low": 0.8', "has the expected_low"),
        ("summary.json", '"difference": 0.0', '"difference": 0.1', "has the difference"),
    ],
)
def test_a_file_with_another_figure_is_found(written, tmp_path, file, old, new, fault):
    results, files = written
    assert old in files[file]
    for name, text in (files | {file: files[file].replace(old, new)}).items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    found = "\n".join(check_files(results.findings, results.lon.features, tmp_path))
    assert fault in found if fault else found == ""


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("", "", None),
        ("0.197 to", "0.196 to", "age's loss is shown as"),
        ("optional ", "essential", "diet has the verdict essential"),
        ("lost without it", "would add      ", "is not called 'lost without it'"),
        ("0.852", "0.853", "{age, diet, pulse, waist} is shown as"),
        ("  waist  ", "  other  ", "which is not listed"),
        ("stability", "", "no table of verdicts"),
        ("AUC: 0.850", "AUC: 0.860", "lacks the sentence"),
    ],
)
def test_a_terminal_with_another_figure_is_found(capsys, old, new, fault):
    print_answer(findings := PLANTED.findings())
    found = "\n".join(check_terminal(findings, FEATURES, capsys.readouterr().out.replace(old, new)))
    assert fault in found if fault else found == ""


def test_a_sentence_with_another_expected_score_is_found(capsys):
    findings = changed("overview", 0, expected_score=0.84)
    print_answer(findings)
    (found,) = check_terminal(findings, FEATURES, capsys.readouterr().out)
    assert found.startswith("The expected score is 0.84")


def test_a_stored_study_passes_until_its_graph_is_changed(cli, name, patients):
    flags = ["--target", "outcome", "--name", name, "--error-rate", 0.1]
    printed = cli("select", patients, *flags, "--out", "out").out
    study = lonscope.load(name)
    assert check_study(study, printed) == []
    assert json.loads(cli("query", "substitutes", "--study", name, "--format", "json").out)
    assert "90% confidence" in " ".join(cli("assess", name, "age").out.split())
    assert "its error_rate is 0.1, not 0.05" in cli("select", patients, *flags[:4], code=2).err
    for change, fault in (
        ("(n:Feature {study: $study, name: 'age'}) SET n.loss = 9", "age has the loss 9"),
        ("(n:Subset {study: $study}) SET n.score = 8", "has the score 8"),
        ("(:Feature {study: $study})-[r:REPLACED_BY]->() SET r.low = 7", "has the low 7"),
        ("(:Feature {study: $study})-[r:REPLACED_BY]->() DELETE r", "joins other features"),
    ):
        study.query(f"MATCH {change}", write=True)
        assert fault in "\n".join(check_graph(study))

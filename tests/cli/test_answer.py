import re

import pandas as pd
import pytest
from answers import Planted
from sklearn.datasets import load_breast_cancer

import lonscope
from lonscope.cli.answer import print_answer
from lonscope.errors import InputError
from lonscope.settings import Settings, confidence


@pytest.fixture
def findings():
    names = sorted(map(str, load_breast_cancer().feature_names), key=len)[-10:]
    found = Planted(tuple(names)).findings()
    found.subsets = pd.concat([found.subsets, *[found.subsets[1:]] * 9], ignore_index=True)
    found.verdicts["weak"] = True
    return found


def test_long_names_fit_a_line_and_the_swaps_that_are_cut_are_counted(capsys, findings):
    print_answer(findings)
    _, chosen, swaps = capsys.readouterr().out.split("\n\n")
    assert max(map(len, f"{chosen}\n{swaps}".splitlines())) < 100
    assert "lost without it" in chosen and "optional (weak)" in chosen
    rest = len(findings.swaps()) - swaps.count(" to ")
    assert rest > 0 and swaps.endswith(f"and {rest} more swaps, in the report.\n")


def test_a_long_answer_keeps_its_first_sentences_and_some_verdicts(capsys, findings):
    findings.answer = [f"Sentence {number}." for number in range(50)]
    print_answer(findings)
    sentences, chosen = capsys.readouterr().out.split("\n\n")
    *shown, rest = sentences.splitlines()
    assert shown == findings.answer[: len(shown)]
    assert rest == f"… and {50 - len(shown)} more sentences, in the report."
    assert "essential" in chosen


@pytest.mark.parametrize(("columns", "lines"), [(80, 24), (120, 50)])
def test_select_fits_one_screen_and_says_nothing_of_the_search(
    cli, database, monkeypatch, columns, lines
):
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setenv("LINES", str(lines))
    said = cli("select", "wdbc", "--name", f"screen of {lines}")
    assert said.out.startswith("Recommended (3 of 30 features)")
    assert lines - 6 < len(said.out.splitlines()) < lines - 1
    assert not re.search("funnel|optim|plateau|subsets (searched|scored)", said.out + said.err)


def test_run_counts_its_network(cli, name, patients):
    printed = cli("run", patients, "--target", "outcome", "--name", name, "--no-analyses").out
    metrics = lonscope.load(name).metrics()
    line = r"Network: (\d+) optim\w+, (\d+) edges? and (\d+) funnels?, from \d+ subsets"
    counts = map(int, re.search(line, printed).groups())
    assert list(counts) == [metrics[each] for each in ("optima", "edges", "funnels")]


def test_an_answer_of_release_2_claims_only_what_was_measured(capsys):
    findings = Planted().findings()
    findings.subsets = findings.subsets.drop(columns=["difference", "low", "high"])
    print_answer(findings)
    printed = capsys.readouterr().out
    assert "lost without it" in printed and "difference" not in printed


@pytest.mark.parametrize("rate", [0, 0.5, 5, -0.1, float("nan"), "0.05", True])
def test_an_error_rate_is_a_small_chance(rate):
    with pytest.raises(InputError, match="error_rate= must be above 0 and under"):
        Settings.of(error_rate=rate)


@pytest.mark.parametrize(("rate", "level"), [(0.05, "95%"), (0.07, "93%"), (0.001, "99.9%")])
def test_the_level_is_the_studys_own(rate, level):
    assert confidence(Settings(error_rate=rate).recorded_rate) == level

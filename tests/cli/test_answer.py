import pandas as pd
import pytest
from answers import Planted
from sklearn.datasets import load_breast_cancer

from lonscope.cli.answer import print_answer
from lonscope.errors import InputError
from lonscope.settings import Settings, confidence


def test_long_names_fit_a_line_and_a_dozen_swaps_are_shown(capsys):
    names = sorted(map(str, load_breast_cancer().feature_names), key=len)[-10:]
    findings = Planted(tuple(names)).findings()
    findings.subsets = pd.concat([findings.subsets, *[findings.subsets[1:]] * 2], ignore_index=True)
    findings.verdicts["weak"] = True
    print_answer(findings)
    _, chosen, left_out, swaps = capsys.readouterr().out.split("\n\n")
    assert max(map(len, f"{chosen}\n{left_out}\n{swaps}".splitlines())) < 100
    assert "lost without it" in chosen and "optional (weak)" in chosen
    assert "would add" in left_out and "lost" not in left_out
    assert swaps.count(" to ") == 12 and swaps.endswith("and 3 more, in the report.\n")


def test_an_answer_of_release_2_claims_only_what_was_measured(capsys):
    findings = Planted().findings()
    findings.subsets = findings.subsets.drop(columns=["difference", "low", "high"])
    print_answer(findings)
    printed = capsys.readouterr().out
    assert "adds to a subset" in printed
    assert "would add" not in printed and "difference" not in printed


@pytest.mark.parametrize("rate", [0, 0.5, 5, -0.1, float("nan"), "0.05", True])
def test_an_error_rate_is_a_small_chance(rate):
    with pytest.raises(InputError, match="error_rate= must be above 0 and under"):
        Settings.of(error_rate=rate)


@pytest.mark.parametrize(("rate", "level"), [(0.05, "95%"), (0.07, "93%"), (0.001, "99.9%")])
def test_the_level_is_the_studys_own(rate, level):
    assert confidence(Settings(error_rate=rate).recorded_rate) == level

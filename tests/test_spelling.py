"""Each front door names an option as its own user writes it."""

import ast
import json
import re
from pathlib import Path

import pandas as pd
import pytest

import lonscope
from lonscope.errors import InputError
from lonscope.runtime.parallel import Workers
from lonscope.settings import OPTIONS
from lonscope.spelling import Flags, Spelling, option, spelled

SOURCE = Path(lonscope.__file__).parent
FLAG = re.compile(r"(?<![\w-])--[a-z{]")
#: Of the other commands than select and run.
OTHERS = {
    *("data", "exclude", "format", "include", "overwrite", "parameters"),
    *("size", "study", "walks", "write", "at", "by", "fallback", "max_cost"),
}


def nodes(*skipped):
    for file in SOURCE.rglob("*.py"):
        if file.relative_to(SOURCE).parts[0] not in skipped:
            yield from ast.walk(ast.parse(file.read_text(encoding="utf-8")))


def test_only_the_command_line_and_the_servers_own_commands_write_flags():
    may = "cli", "spelling.py", "database"
    texts = [each.value for each in nodes(*may) if isinstance(each, ast.Constant)]
    assert [text for text in texts if isinstance(text, str) and FLAG.search(text)] == []


def test_every_option_that_a_message_names_exists():
    calls = [
        n for n in nodes() if isinstance(n, ast.Call) and getattr(n.func, "id", "") == "option"
    ]
    named = {call.args[0].value for call in calls if isinstance(call.args[0], ast.Constant)}
    assert len(named) > 30 and named - OPTIONS.keys() == OTHERS


@pytest.mark.parametrize(
    ("name", "value", "python", "shell"),
    [
        ("cv", 3, "cv=3", "--cv 3"),
        ("time_limit", None, "time_limit=", "--time-limit"),
        ("as_is", True, "as_is=True", "--as-is"),
        ("analyses", False, "analyses=False", "--no-analyses"),
        ("drop", "a $(b)", "drop='a $(b)'", "--drop 'a $(b)'"),
        ("missing_values", "-9", "missing_values='-9'", "--missing-values=-9"),
        ("model_params", {"C": 2}, "model_params={'C': 2}", "--model-param C=2"),
    ],
)
def test_an_option_can_be_pasted(name, value, python, shell):
    assert (Spelling().option(name, value), Flags().option(name, value)) == (python, shell)


def test_one_mistake_at_three_doors(cli, patients):
    X = pd.read_csv(patients)
    y = X.pop("outcome")
    refusal = cli("select", patients, "--target", "outcome", "--metric", "r2", code=2).err
    assert "Pass --metric balanced_accuracy, or --task regression" in refusal
    with pytest.raises(InputError, match="Pass metric='balanced_accuracy', or task='regression'"):
        lonscope.select(X, y, metric="r2")
    with pytest.raises(InputError, match="Pass scoring='balanced_accuracy', or task='regression'"):
        lonscope.LONSelector(scoring="r2").fit(X, y)


def test_a_studys_warnings_are_worded_for_whoever_reads_them(cli, patients):
    table = pd.read_csv(patients)[["age", "outcome"]].assign(**{"--cv": 1})
    study = lonscope.select(table, "outcome", store=False, out="python")
    cli("report", "python/study.json", "--out", "shell")
    (in_python,) = study.summary()["warnings"]
    (in_shell,) = json.loads(Path("shell/summary.json").read_bytes())["warnings"]
    assert in_python.startswith("Left out '--cv' as constant. Pass keep='COL' to")
    assert in_shell.startswith("Left out '--cv' as constant. Pass --keep COL to")


def test_a_worker_spells_as_its_caller():
    with spelled(Flags()), Workers(2) as workers:
        assert set(workers.stream(option, "cv", [2, 3], threads=True)) == {"--cv 2", "--cv 3"}

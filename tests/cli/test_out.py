"""No command replaces a user's file, and each finds that out before it searches."""

import shutil
from pathlib import Path

import pytest

import lonscope
from lonscope.cli import output
from lonscope.report import check_folder

TRACE = "run,fit1,node1,fit2,node2\n1,0.5,001,0.75,011\n1,0.5,001,0.5,001\n"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("run features.csv --target outcome --out .", "this command reads"),
        ("select wdbc --out .", "features.csv exists"),
        ("select wdbc --costs features.csv --out .", "this command reads"),
        ("run wdbc --out features.csv", "is a file"),
        ("reproduce adair2024 --out .", "features.csv exists"),
        ("reproduce mostert2019 --data . --out .", "table4.csv exists"),
    ],
)
def test_the_folder_is_refused_before_a_server_starts(
    command, cause, cli, patients, tmp_path, monkeypatch
):
    monkeypatch.setenv("LONSCOPE_HOME", str(tmp_path / "unused"))
    copies = {Path(shutil.copy(patients, name)) for name in ("features.csv", "table4.csv")}
    assert cause in cli(*command.split(), code=2).err
    for call in (lonscope.run, lonscope.select):
        with pytest.raises(lonscope.InputError, match="this command reads"):
            call(tmp_path / "features.csv", target="outcome", out=".")
    assert set(Path().iterdir()) == copies
    assert {file.read_bytes() for file in copies} == {patients.read_bytes()}


def test_the_folder_of_an_unnamed_study_is_checked_too(cli, database, patients):
    shutil.copy(patients, "unnamed.csv")
    Path("lonscope-out/unnamed").mkdir(parents=True)
    Path("lonscope-out/unnamed/report.html").write_text("mine")
    assert "report.html exists" in cli("run", "unnamed.csv", "--target", "outcome", code=2).err
    assert "There is no study" in cli("metrics", "unnamed", code=2).err


def test_long_names_get_folders_of_their_own(tmp_path):
    folders = {output.default_folder("研" * 90 + end) for end in "ab"}
    assert len(folders) == 2
    check_folder(tmp_path / folders.pop())


def test_export_replaces_only_its_own_files(cli, name):
    Path("theirs.csv").write_text(TRACE)
    imported = lonscope.import_lon("theirs.csv", name=f"{name}!")
    searched = lonscope.run(objective=sum, features=["a", "b"], name=name, analyses=False)
    for study in (imported, searched):
        for format in ("graphml", "ochoa", "trace"):
            study.export("ours", format)
        with pytest.raises(lonscope.InputError, match="did not write it"):
            study.export("theirs.csv", "trace")
    assert Path("theirs.csv").read_text() == TRACE

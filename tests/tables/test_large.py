"""Tables that are read in pieces and kept on disk, here with small pieces and a low bar."""

import re

import dask.dataframe
import numpy as np
import pandas as pd
import pytest

import lonscope
from lonscope import InputError, tables
from lonscope.runtime import scratch
from lonscope.tables import table


@pytest.fixture
def on_disk(monkeypatch):
    def shrink():
        monkeypatch.setattr(scratch, "LARGE", 100)
        monkeypatch.setattr("lonscope.runtime.text.PIECE", 300)

    return shrink


@pytest.fixture(scope="module")
def frame():
    """Its last rows differ from the first: by a gap, a decimal, a label and a line break."""
    random = np.random.default_rng(0)
    made = pd.DataFrame(
        {"dose": random.normal(size=200), "count": random.integers(0, 9, 200) * 1.0}
    )
    made["site"], made["noise"] = random.choice(["north", "south"], 200), random.random(200)
    made["y"] = 2 * made.dose + 2 * (made.site == "south") + random.normal(size=200)
    made.loc[190, "count"], made.loc[191, "count"] = np.nan, 2.5
    made.loc[180:, "site"] = 'far, "far"\neast'
    return made.round(4)


def as_folder(frame, folder):
    (folder := folder / "parts").mkdir()
    for number in range(12):
        part = frame.iloc[17 * number : 17 * number + 17]
        part = part if number == 11 else part.astype({"count": int})
        part.to_parquet(folder / f"part.{number}.parquet", index=False, row_group_size=5)
    (folder / "_SUCCESS").touch()
    return folder


def as_csv(frame, folder):
    frame.to_csv(folder / "all.csv", index=False)
    return folder / "all.csv"


def as_parquet(frame, folder):
    frame.to_parquet(folder / "all.parquet", row_group_size=30)
    return folder / "all.parquet"


def as_dask(frame, _):
    return dask.dataframe.from_pandas(frame, npartitions=7)


@pytest.mark.parametrize("save", [as_csv, as_parquet, as_folder, as_dask])
def test_a_table_on_disk_equals_the_one_in_memory(save, frame, tmp_path, on_disk):
    expected = tables.read(as_csv(frame, tmp_path), target="y")
    on_disk()
    found = tables.read(save(frame, tmp_path), target="y")
    assert scratch.is_mapped(found.cells) and not scratch.is_mapped(expected.cells)
    assert np.array_equal(found.cells, expected.cells, equal_nan=True)
    assert found.fingerprint == expected.fingerprint
    assert tables.describe(found) == tables.describe(expected)


def test_so_do_its_answer_and_its_predictions(frame, tmp_path, on_disk):
    expected = lonscope.select(file := as_parquet(frame, tmp_path), "y", store=False)
    predicted = expected.model().predict(frame)
    on_disk()
    found = lonscope.select(file, "y", store=False)
    assert found.verdicts().equals(expected.verdicts())
    assert set(found.summary()["recommended"]["features"]) == {"dose", "site"}
    assert np.array_equal(found.model().predict(file), predicted)


@pytest.mark.parametrize("format", ["csv", "json"])
def test_predictions_stream_in_blocks(format, frame, tmp_path, on_disk, cli, name, monkeypatch):
    cli("select", file := as_csv(frame, tmp_path), "--target", "y", "--name", name)
    file.with_name("new.csv").write_text(file.read_text().replace("\n-0.", "\n\n-0."))
    whole = cli("predict", name, "new.csv", "--format", format).out
    on_disk()
    monkeypatch.setattr("lonscope.cli.predict._BLOCK", 7)
    assert cli("predict", name, "new.csv", "--format", format).out == whole
    assert whole.count("\n") > 200


def test_a_folders_keys_are_columns(frame, tmp_path):
    frame[:180].to_parquet(tmp_path / "by", partition_cols=["site"], index=False)
    found = tables.read(tmp_path / "by", target="y").frame
    assert found.groupby("site", observed=True).dose.sum().to_dict() == pytest.approx(
        frame[:180].groupby("site").dose.sum().to_dict()
    )


def test_a_folder_whose_files_disagree_is_refused(frame, tmp_path):
    with pytest.raises(InputError, match="a folder without Parquet files"):
        tables.read(tmp_path, target="y")
    folder = as_folder(frame, tmp_path)
    for other, cause in (
        (frame.drop(columns="noise"), "only one has 'noise'"),
        (frame.astype({"dose": str}), "'dose' holds double in one"),
    ):
        other.to_parquet(folder / "z.parquet", index=False)
        with pytest.raises(InputError, match=cause):
            tables.read(folder, target="y")


def test_a_bad_row_in_a_late_piece_is_named_by_its_number(frame, tmp_path, on_disk):
    lines = frame[:180].to_csv(index=False).splitlines()
    lines[150] += ",1"
    (tmp_path / "bad.csv").write_text("\n".join(lines))
    on_disk()
    with pytest.raises(InputError, match="Row 151 has 6 cells"):
        tables.read(tmp_path / "bad.csv", target="y")


@pytest.mark.parametrize("save", [as_csv, as_folder, as_dask])
def test_only_the_default_model_takes_more_cells_than_memory(save, frame, tmp_path, monkeypatch):
    source = save(frame, tmp_path)
    monkeypatch.setattr(table, "MAX_CELLS", 500)
    assert len(tables.read(source, target="y").y) == 200
    with pytest.raises(InputError, match="Only the default model of select takes more"):
        lonscope.select(source, "y", model="ridge", store=False)
    monkeypatch.setattr(table, "MAX_ON_DISK", 900)
    with pytest.raises(InputError, match="cells, and the limit is 900"):
        tables.read(source, target="y")


def test_a_disk_without_room_is_named(frame, tmp_path, on_disk, monkeypatch):
    on_disk()
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    usage = scratch.shutil.disk_usage(tmp_path)
    monkeypatch.setattr(scratch.shutil, "disk_usage", lambda _: usage._replace(free=0))
    with pytest.raises(InputError, match=re.escape("set the environment variable TMPDIR")):
        tables.read(as_parquet(frame, tmp_path), target="y")


def test_a_dask_frame_keeps_its_categories_and_takes_a_dask_target(frame):
    lazy = as_dask(frame.assign(noise=(frame.index % 3).astype("category")), None)
    dataset = tables.read(lazy[lazy.dose > 0].drop(columns="y"), lazy.y[lazy.dose > 0])
    assert dataset.categorical == (False, False, True, True)
    assert dataset.y.tolist() == frame.y[frame.dose > 0].tolist()

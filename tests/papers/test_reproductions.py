import re

import pandas as pd
import pytest

import lonscope


@pytest.mark.slow
def test_the_2019_paper_cell_for_cell(cli, database, mostert_data, tmp_path):
    printed = cli("reproduce", "mostert2019", "--data", mostert_data, "--out", "out").out
    tables = {
        n: pd.read_csv(tmp_path / "out" / f"table{n}.csv", dtype={"agrees": "boolean"})
        for n in range(3, 8)
    }

    def differing(number):
        table = tables[number]
        return table[~table.agrees.fillna(True)]

    assert (tables[3].agrees.sum(), tables[7].agrees.sum()) == (14, 6)
    assert tables[4].agrees.sum() == 36
    assert differing(4).data.tolist() == ["zoo"] * 6
    zoo = [2588, 4, 0.003983, 0.050358, 239, 0.907651]
    assert differing(4).ours.tolist() == pytest.approx(zoo, abs=1e-6)
    assert "indexing" in printed
    assert set(differing(5).data) == {"zoo"}
    assert differing(6)[["data", "measure", "ours"]].to_numpy().tolist() == [
        ["breast-w", "N_optima", 4]
    ]
    assert tables[6].agrees.sum() == 17
    assert len(list((tmp_path / "out").glob("figure*.html"))) == 15


def test_the_2019_paper_without_its_files(cli):
    assert "docs/papers.md" in cli("reproduce", "mostert2019", "--data", ".", code=2).err


@pytest.mark.slow
def test_the_2024_paper(cli, database, tmp_path):
    printed = cli("reproduce", "adair2024", "--out", "out").out
    ours = pd.read_csv(tmp_path / "out" / "comparison.csv", index_col="figure").ours
    assert ours["best accuracy"] == 0.964866
    assert ours["presence of 'mean area' in the best optima"] == 1
    taus = ours[["tau, presence and coefficients", "tau, presence and SHAP"]]
    assert taus.tolist() == pytest.approx([0.557, 0.409], abs=1e-3)
    assert ours["optima"] == 270
    assert " optima 458 270 " in " ".join(printed.split())
    study = lonscope.load(re.search(r"The study is '(wdbc[-\d]*)'", printed)[1])
    assert study.metrics()["optima"] == 270

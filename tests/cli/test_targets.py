import json

import numpy as np
import pandas as pd

import lonscope
from lonscope import tables


def test_inspect_has_the_lists_that_a_warning_cuts_short(cli):
    table = pd.DataFrame({f"c{n}": 0 for n in range(10)} | {"x": [1, 5, 2], "y": [0, 1, 0]})
    table.to_csv("flat.csv", index=False)
    assert "'c8', 'c9' as constant" in cli("inspect", "flat.csv", "--target", "y").err
    assert "2 more (lonscope inspect lists all)" in str(tables.read(table, target="y").warnings[0])


def test_inspect_tells_of_weights_and_events(cli):
    rows = np.arange(30)
    table = pd.DataFrame({"x": rows % 7, "days": rows % 9, "status": rows % 3, "w": rows % 2})
    table.to_csv("trial.csv", index=False)
    printed = cli(
        "inspect", "trial.csv", "--target", "days", "--event", "status=2", "--weight", "w"
    )
    assert printed.out.splitlines()[:3] == [
        "15 rows. The task is survival of 'days'.",
        "Rows are weighted by 'w'.",
        "5 times end in the event 'status=2'.",
    ]


def test_a_study_with_weights_and_a_logarithm_is_recognised(cli, patients, name, tmp_path):
    table = pd.read_csv(patients)
    table = table[["age", "pulse"]].assign(bill=np.exp(table.age + table.sleep), w=table.index % 3)
    table.to_csv("bills.csv", index=False)
    command = ["run", "bills.csv", "--name", name, "--out", "out", "--shap", "none"]
    command += ["--target", "bill", "--weight", "w"]
    cli(*command, "--log-target")
    data = json.loads((tmp_path / "out" / "summary.json").read_text())["data"]
    assert (data["rows"], data["log_target"], data["weight"]) == (200, "log", "w")
    assert "“log(bill)”, weighted by “w”." in (tmp_path / "out" / "report.html").read_text("utf-8")
    assert "already finished" in cli(*command, "--log-target").err
    assert 'its target is "log(bill)", not "bill"' in cli(*command, code=2).err
    assert lonscope.load(name).assess(["age"]).score > 0.3

import json

import numpy as np
import pandas as pd

import lonscope
from lonscope.workflow.restore import restored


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
    refused = cli("inspect", "trial.csv", "--target", "days", "--target", "x", code=2)
    assert "Several targets" in refused.err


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
    dataset = restored(lonscope.load(name)._record()).dataset
    np.testing.assert_allclose(np.exp(dataset.y), table.bill[table.w > 0])

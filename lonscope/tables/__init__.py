"""A user's file, frame or array becomes a Dataset."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lonscope.dataset import Dataset


def _arff(path: Path) -> pd.DataFrame:
    head, data = re.split(r"(?im)^@data", path.read_text())
    found = re.findall(r"(?im)^@attribute\s+('[^']*'|\S+)\s+(.*)", head)
    frame = pd.read_csv(
        io.StringIO(data),
        names=[n.strip("'") for n, _ in found],
        quotechar="'",
        comment="%",
        dtype=str,
        na_values="?",
        keep_default_na=False,
    )
    for name, (_, kind) in zip(frame, found, strict=True):
        labels = [label.strip(" '\t") for label in kind.strip("{} \t").split(",")]
        nominal = kind.startswith("{")
        frame[name] = pd.Categorical(frame[name], labels) if nominal else frame[name].map(float)
    return frame


def read(
    source: Any,
    y: Any = None,
    *,
    target: Any = None,
    drop: Any = (),
    group: Any = None,
    time: Any = None,
    task: Any = None,
    **options: Any,
) -> Dataset:
    if isinstance(source, str) and source == "wdbc":
        from sklearn.datasets import load_breast_cancer

        data = load_breast_cancer(as_frame=True)
        frame = data.data.assign(diagnosis=data.target_names[data.target])
        target = "diagnosis"
    elif isinstance(source, str | Path):
        path = Path(source)
        frame = (
            _arff(path)
            if path.suffix == ".arff"
            else pd.read_csv(path, float_precision="round_trip")
        )
        target = target or frame.columns[-1]
    else:
        frame = pd.DataFrame(source).reset_index(drop=True)
        frame.columns = [f"x{n}" if isinstance(n, int) else str(n) for n in frame]
    labels = frame.pop(target) if y is None else pd.Series(np.asarray(y))
    groups, times = (
        None
        if given is None
        else pd.factorize(
            frame.pop(given) if isinstance(given, str) else np.asarray(given), sort=True
        )[0]
        for given in (group, time)
    )
    frame = frame.drop(columns=list(drop))
    categorical = tuple(not pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes)
    if task is None:
        many = pd.api.types.is_numeric_dtype(labels) and labels.nunique() > 20
        task = "regression" if many else "classification"
    codes, classes = labels.to_numpy(), []
    if task == "classification":
        coded = pd.Categorical(labels)
        codes, classes = coded.codes.astype(np.int64), coded.categories.tolist()
    else:
        codes = codes.astype(float)
    return Dataset(frame, codes, target or "y", task, categorical, tuple(classes), groups, times)

import numpy as np
import pandas as pd
import pytest

from lonscope import tables
from lonscope.spelling import Flags, spelled


@pytest.fixture(scope="session")
def patients():
    """A clean table with every kind of column that becomes a feature. Do not change it."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": random.integers(20, 80, 30),
            "größe": random.normal(1.7, 0.1, 30).round(2),
            "income": random.normal(40000, 9000, 30).round(2),
            "delta": random.normal(0, 2, 30),
            "city": random.choice(["Köln", "New York", "Paris"], 30),
            "smoker": random.choice([True, False], 30),
            "outcome": random.choice(["sick", "well"], 30),
        }
    )
    frame.loc[3, ["delta", "city"]] = np.nan
    return frame


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    """Write text or bytes to a file, and give its path."""
    file = tmp_path_factory.mktemp("tables") / "data.csv"

    def save(content):
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    return save


@pytest.fixture(scope="session")
def read_column(save):
    """Read these cells as the column x of a file, beside another feature and a target."""

    def read_column(cells, separator=";", **options):
        rows = [("x", "other", "y")]
        rows += [(f'"{cell}"', str(row // 2 % 2), "ab"[row % 2]) for row, cell in enumerate(cells)]
        return tables.read(save("\n".join(map(separator.join, rows))), target="y", **options)

    return read_column


@pytest.fixture(autouse=True)
def flags():
    """Files mostly come by the command line, so their messages are read as it spells them."""
    with spelled(Flags()):
        yield

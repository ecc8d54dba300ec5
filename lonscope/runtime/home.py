"""The folder of what lonscope keeps for its user."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home_folder() -> Path:
    root = os.environ.get("LONSCOPE_HOME") or user_data_path("lonscope", appauthor=False)
    return Path(root).expanduser().resolve()

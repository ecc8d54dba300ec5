import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def mostert_data():
    """The folder with the 2019 paper's ARFF files and Weka's value for every subset."""
    folder = Path(__file__).parents[2] / "shared" / "mostert2019"
    if not folder.is_dir():
        if os.environ.get("CI"):
            pytest.fail(f"{folder} is missing")
        pytest.skip("the 2019 paper's data is not in ../shared/mostert2019")
    return folder


@pytest.fixture(scope="session")
def chromium():
    """A Playwright browser: the system's Chromium, or else Playwright's own."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
            args=["--disable-quic", "--disable-background-networking"],
        )
        yield browser
        browser.close()

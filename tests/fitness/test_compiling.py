import shutil
import subprocess
import sys

import pytest

from lonscope.fitness import compiling

CALLEE = """
from kernels.compiling import kernel

@kernel
def inner():
    return {}
"""
CALLER = """
from kernels.callee import inner
from kernels.compiling import kernel

@kernel
def outer():
    return inner()

print(outer(), "cached" if outer.stats.cache_hits else "compiled")
"""


@pytest.fixture
def run_with(tmp_path):
    package = tmp_path / "kernels"
    package.mkdir()
    shutil.copy(compiling.__file__, package)
    (package / "caller.py").write_text(CALLER)

    def run(value):
        (package / "callee.py").write_text(CALLEE.format(value))
        command = [sys.executable, "-B", "-m", "kernels.caller"]
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    return run


def test_a_read_only_install_compiles_without_a_cache(run_with, tmp_path, monkeypatch):
    # A file where a folder is wanted stops root too.
    (blocked := tmp_path / "kernels" / "__pycache__").touch()
    for name in ("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"):
        monkeypatch.setenv(name, str(blocked))
    assert run_with(1) == "1 compiled"


def test_a_change_in_another_file_compiles_a_kernel_again(run_with):
    assert [run_with(1), run_with(1), run_with(2)] == ["1 compiled", "1 cached", "2 compiled"]

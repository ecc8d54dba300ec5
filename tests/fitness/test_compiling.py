import shutil
import subprocess
import sys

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


def test_a_change_in_another_file_compiles_a_kernel_again(tmp_path):
    package = tmp_path / "kernels"
    package.mkdir()
    shutil.copy(compiling.__file__, package)
    (package / "caller.py").write_text(CALLER)

    def run_with(value):
        (package / "callee.py").write_text(CALLEE.format(value))
        command = [sys.executable, "-B", "-m", "kernels.caller"]
        return subprocess.check_output(command, cwd=tmp_path, text=True).strip()

    assert [run_with(1), run_with(1), run_with(2)] == ["1 compiled", "1 cached", "2 compiled"]

"""The kernel cache, in real processes, on a copy of the package that the tests may damage."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import seedtui_kernels

SCRIPT = """
import numpy as np
from seedtui_kernels.compiling import on_compile
from seedtui_kernels.patients import make_patients
compiled = []
with on_compile(compiled.append):
    print(make_patients(np.array([101]), 4000, 0.9)[1].sum(), "compiled" if compiled else "cached")
"""


@pytest.fixture
def package(tmp_path):
    source = Path(seedtui_kernels.__file__).parent
    return shutil.copytree(source, tmp_path / source.name, ignore=lambda *_: ["__pycache__"])


def start(package, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    return subprocess.Popen(
        [sys.executable, "-c", SCRIPT],
        cwd=package.parent,
        env=inherited | environment,
        stdout=subprocess.PIPE,
        text=True,
    )


def words_of(process):
    return process.communicate()[0].split()


def test_cold_starts_at_once_a_truncated_file_and_a_changed_callee(package):
    together = [start(package), start(package)]
    assert [words_of(process)[0] for process in together] == ["1775", "1775"]
    assert words_of(start(package)) == ["1775", "cached"]

    (cached,) = package.glob("__pycache__/*.nbc")
    cached.write_bytes(cached.read_bytes()[:999])
    assert words_of(start(package)) == ["1775", "compiled"]

    callee = package / "streams.py"
    callee.write_text(callee.read_text().replace("0x6D2B79F5", "0x6D2B79F7 + 2"))
    outcomes, how = words_of(start(package))
    assert (outcomes != "1775", how) == (True, "compiled")


def test_nowhere_to_write(package):
    # A file where a folder belongs stops root too, which permissions would not.
    blocker = package / "__pycache__"
    blocker.write_text("")
    homeless = start(package, HOME=str(blocker), XDG_CACHE_HOME=str(blocker))
    assert words_of(homeless) == ["1775", "compiled"]

"""The tests run on an installed wheel. `THRONG` names a native build of the command, to compare it with."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def runner(program):
    def run(line, status=0):
        done = subprocess.run([program, *line.split()], capture_output=True, text=True, timeout=600)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def command():
    """Runs the command that the wheel installed."""
    return runner(Path(sys.executable).with_name("throng"))


@pytest.fixture
def native():
    return runner(os.environ["THRONG"])

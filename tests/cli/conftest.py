"""Run `logreg-lab` in the test's own process."""

import shlex
from typing import NamedTuple

import pytest

from logreg_lab.cli import main
from tests.helpers import make_patients


class CommandResult(NamedTuple):
    exit_status: int
    stdout: str
    stderr: str


@pytest.fixture
def run_command(tmp_path, monkeypatch, capfd):
    """A function that runs a command line in a temporary directory that holds `patients.csv`."""
    monkeypatch.chdir(tmp_path)
    make_patients().to_csv("patients.csv", index=False)

    def run(command):
        try:
            exit_status = main(shlex.split(command))
        except SystemExit as system_exit:
            exit_status = system_exit.code
        return CommandResult(exit_status, *capfd.readouterr())

    return run

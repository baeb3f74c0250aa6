"""The command in a process of its own, as the installed script runs it."""

import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.helpers import make_patients

pytestmark = pytest.mark.slow
requires_file_size_limit = pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")

PRINT_MODULES_AT_EXIT = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
LIMIT_FILES_TO_100_BYTES = (
    "import resource, sys; sys.dont_write_bytecode = True; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))"
)


def run_process(command, preamble="", stdout=subprocess.PIPE, cwd=None):
    """Run `logreg-lab` with the arguments in `command`, after the Python code `preamble`."""
    script = f"{preamble}\nfrom logreg_lab.cli import run\nrun()"
    arguments = [sys.executable, "-W", "error", "-c", script, *command.split()]
    return subprocess.run(arguments, cwd=cwd, stdout=stdout, stderr=subprocess.PIPE, encoding="utf-8", check=False)


def read_output_files():
    """Return the content of each `output.*` file in the working directory, by name."""
    return {path.name: path.read_bytes() for path in Path().glob("output.*")}


@pytest.fixture(scope="module")
def completed_fit(tmp_path_factory):
    """A `fit` with a progress bar, in a process whose exit handler prints the loaded modules."""
    directory = tmp_path_factory.mktemp("fit")
    make_patients().to_csv(directory / "patients.csv", index=False)
    process = run_process("fit patients.csv --iterations 5 -o model.json", PRINT_MODULES_AT_EXIT, cwd=directory)
    assert process.returncode == 0, process.stderr
    return process


@pytest.fixture
def windows_pipe_encoding(monkeypatch):
    """Make child processes default to cp1252 on their standard streams, as pipes do on Windows."""
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")


def test_exit_handlers_run(completed_fit):
    assert "tqdm" in completed_fit.stdout.split()


@pytest.mark.parametrize("module", ["streamlit", "plotly", "pandas", "msgspec", "logreg_lab.report", "logreg_lab.ui"])
def test_fit_does_not_import_an_unneeded_module(completed_fit, module):
    assert module not in completed_fit.stdout.split()


def test_progress_bar_creates_no_semaphore(completed_fit):
    assert "multiprocessing.synchronize" not in completed_fit.stdout.split()


def test_process_prints_no_warning(completed_fit):
    assert "Warning" not in completed_fit.stderr


@pytest.mark.usefixtures("windows_pipe_encoding")
@pytest.mark.parametrize(
    ("file_name", "fit_flags"),
    [("patients.csv", "--statistics --report output.html"), ("patients.parquet", ""), ("patients.dta", "")],
)
def test_process_without_pandas_gives_the_same_output(run_command, file_name, fit_flags):
    table = make_patients().assign(seen=pd.date_range("2020-01-01", periods=120))
    table.to_parquet("patients.parquet")
    table.to_stata("patients.dta", write_index=False)
    for command in (f"fit {file_name} {fit_flags} -o output.json", f"predict output.json {file_name} --intervals"):
        expected = run_command(command)
        expected_files = read_output_files()
        process = run_process(command)
        assert process.returncode == 0
        assert "Read as" in process.stderr
        assert process.stdout == expected.stdout
        assert process.stderr == expected.stderr
        assert read_output_files() == expected_files


@pytest.mark.usefixtures("windows_pipe_encoding")
def test_help_is_utf_8_in_a_pipe():
    process = run_process("fit --help")
    assert process.returncode == 0
    assert "Learning rate α" in process.stdout


def test_invalid_input_exits_with_status_1(tmp_path):
    process = run_process("fit missing.csv", cwd=tmp_path)
    assert process.returncode == 1
    assert process.stderr.startswith("logreg-lab: missing.csv")


@requires_file_size_limit
def test_failed_write_preserves_the_old_file(tmp_path):
    make_patients().to_csv(tmp_path / "patients.csv", index=False)
    (tmp_path / "old.json").write_text("the old model")
    process = run_process("fit patients.csv -o old.json", LIMIT_FILES_TO_100_BYTES, cwd=tmp_path)
    assert process.returncode == 1
    assert process.stderr.splitlines()[-1] == "logreg-lab: old.json: File too large"
    assert (tmp_path / "old.json").read_text() == "the old model"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["old.json", "patients.csv"]


@requires_file_size_limit
@pytest.mark.parametrize("unbuffered", ["", "1"], ids=["buffered", "unbuffered"])
def test_partial_write_to_standard_output_is_an_error(tmp_path, monkeypatch, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    make_patients().to_csv(tmp_path / "patients.csv", index=False)
    with (tmp_path / "model.json").open("wb") as stream:
        process = run_process("fit patients.csv", LIMIT_FILES_TO_100_BYTES, stdout=stream, cwd=tmp_path)
    assert process.returncode == 1
    assert process.stderr.splitlines()[-1] == "logreg-lab: output: File too large"

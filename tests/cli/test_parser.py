"""Every flag, as a literal. A failure here means that the released command line has changed."""

import re

import pytest

from logreg_lab.cli.parser import parse_arguments

# fmt: off
SHARED_FLAGS = [
    "-h", "--help", "-o", "--output", "--separator", "--decimal", "--header", "--no-header", "--sheet", "--encoding",
    "--rename",
]
FLAGS_BY_COMMAND = {
    "serve": ["-h", "--help", "--data"],
    "predict": [*SHARED_FLAGS, "--intervals"],
    "fit": [
        *SHARED_FLAGS,
        "--label", "--positive", "--negative", "--rename-class", "--feature", "--categorical", "--numeric", "--exclude",
        "--reference", "--interaction", "--count", "--trials", "--failures", "--weight", "--missing", "--zero",
        "--drop", "--limit", "--unit", "--impute", "--keep", "--as-is",
        "--learning-rate", "--iterations", "--solver", "--batch-size", "--seed", "--scaling", "--degree", "--l2",
        "--l1", "--power",
        "--statistics", "--folds", "--report", "--like", "--per", "--table",
    ],
}
# fmt: on


def list_flags(help_text):
    """Return the flags that start an entry of `help_text`, with their aliases."""
    entries = re.findall(r"^  (-[\w-]+(?:, -[\w-]+)*)", help_text, re.MULTILINE)
    return [flag for entry in entries for flag in entry.split(", ")]


@pytest.mark.parametrize("command", FLAGS_BY_COMMAND)
def test_flags_are_unchanged(run_command, monkeypatch, command):
    monkeypatch.setenv("PYTHON_COLORS", "0")
    assert sorted(list_flags(run_command(f"{command} --help").stdout)) == sorted(FLAGS_BY_COMMAND[command])


def test_version_flag_prints_a_version(run_command):
    assert re.match(r"\d+\.\d+\.\d+", run_command("--version").stdout)


def test_no_command_means_serve():
    assert parse_arguments([]).command == "serve"


def test_serve_passes_unknown_flags_to_streamlit():
    assert parse_arguments(["serve", "--server.port", "8600"]).streamlit_args == ["--server.port", "8600"]

"""What `export-site` says and refuses before it computes anything. The browser tests run a whole export."""

from pathlib import Path

import pytest

from logreg_lab.cli import export_site
from tests.helpers import make_patients


@pytest.fixture(autouse=True)
def interrupt_computation(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(export_site, "build_site", interrupt)


def test_user_is_warned_in_time_to_cancel(run_command):
    result = run_command("export-site site --data patients.csv")
    assert "plotted rows of patients.csv become public" in result.stderr
    assert not Path("site").exists()


def test_column_flags_apply_to_the_table(run_command):
    result = run_command("export-site site --data patients.csv --label nothing")
    assert result.stderr == run_command("fit patients.csv --label nothing").stderr


def test_ambiguous_table_gets_the_question_of_fit(run_command):
    result = run_command("export-site site --data patients.csv --label clinic")
    assert result.exit_status == 1
    assert result.stderr == run_command("fit patients.csv --label clinic").stderr


def test_column_flag_needs_a_table(run_command):
    assert "--label applies to your own table" in run_command("export-site site --label diagnosis").stderr


def test_foreign_page_is_reported_at_once(run_command):
    Path("index.html").write_text("mine")
    assert "index.html, which no export wrote" in run_command("export-site .").stderr


def test_file_is_not_a_directory(run_command):
    assert "patients.csv is not a directory" in run_command("export-site patients.csv/site").stderr


@pytest.mark.slow
def test_large_table_is_refused(run_command):
    make_patients(m=50_001).to_csv("large.csv", index=False)
    assert "over the limit of 50,000 rows" in run_command("export-site site --data large.csv").stderr

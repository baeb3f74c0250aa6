import gc
import os

import pytest

# The test workers share the cores, and idle BLAS and OpenMP threads would spin on them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

pytest.register_assert_rewrite("tests.ui.oracle")


def pytest_collection_finish():
    gc.freeze()  # otherwise every full garbage collection traverses the imported libraries


@pytest.fixture
def in_process_stata_reader(monkeypatch):
    """Read Stata and SPSS files without a child process, whose start-up takes about a second per file."""
    from logreg_lab.readers import stata_spss, stata_spss_worker

    monkeypatch.setattr(stata_spss, "run_worker", stata_spss_worker.read_columns)

"""The child processes that compute an export."""

import os
import time
from functools import partial

import psutil
import pytest

from logreg_lab import limits
from logreg_lab.errors import InputError
from logreg_lab.site.workers import run_jobs

pytestmark = pytest.mark.slow


def ignore_progress(_completed, _total):
    pass


def list_workers():
    return [child for child in psutil.Process().children() if "logreg_lab.site.workers" in child.cmdline()]


def test_results_are_in_the_order_of_the_jobs():
    assert run_jobs([partial(pow, 2, exponent) for exponent in range(5)], ignore_progress) == [1, 2, 4, 8, 16]


def test_input_error_of_a_job_keeps_its_message():
    with pytest.raises(InputError, match="over the limit of 5,000,000 rows"):
        run_jobs([partial(limits.check_file_size, row_count=10**7)], ignore_progress)


def test_crashed_process_gives_a_message():
    with pytest.raises(InputError, match="ended unexpectedly"):
        run_jobs([partial(os._exit, 1)], ignore_progress)


def test_cancellation_ends_the_running_jobs():
    workers = []

    def cancel_export(_completed, _total):
        workers.extend(list_workers())
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_jobs([partial(time.sleep, 3600)], cancel_export)
    assert [worker.is_running() for worker in workers] == [False]

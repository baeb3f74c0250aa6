import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

import pytest

from logreg_core.parallel import map_parallel

FIT_SCRIPT = """
import os, sys
os.sched_setaffinity(0, list(os.sched_getaffinity(0))[: int(sys.argv[1])])
import numpy as np
from logreg_core import fit_exact, gradient_descent, sigmoid
rng = np.random.default_rng(0)
X = rng.normal(size=(80_000, 20))
y = 1.0 * (rng.random(len(X)) < sigmoid(X[:, 0]))
fit = fit_exact(X, y, weights=1 + y)
run = gradient_descent(X, y, 1, 5, weights=1 + y)
print(fit.theta.tolist(), fit.standard_errors.tolist(), run.costs.tolist(), run.w.tolist())
"""


class ThreadConfinedSequence(Sequence):
    """A range whose iterators raise when a thread other than their creator advances them."""

    def __init__(self, length):
        self.values = range(length)

    def __len__(self):
        return len(self.values)

    def __getitem__(self, index):
        return self.values[index]

    def __iter__(self):
        owner = threading.get_ident()

        def check_thread(value):
            assert threading.get_ident() == owner
            return value

        return map(check_thread, self.values)


def test_threads_do_not_share_an_iterator(monkeypatch):
    monkeypatch.setattr("logreg_core.parallel._THREAD_COUNT", 2)
    both_threads_working = threading.Barrier(2, timeout=30)

    def square(value):
        both_threads_working.wait()
        return value**2

    assert map_parallel(square, ThreadConfinedSequence(6)) == [0, 1, 4, 9, 16, 25]


def test_every_item_is_processed_exactly_once():
    processed = []
    map_parallel(processed.append, range(10_000))
    assert sorted(processed) == list(range(10_000))


def test_exception_propagates_to_the_caller():
    with pytest.raises(ZeroDivisionError):
        map_parallel(lambda value: 1 / value, [2, 1, 0, 3])


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="This system cannot confine a process to one core.")
def test_results_do_not_depend_on_the_core_count():
    one_core_output, all_cores_output = (
        subprocess.check_output([sys.executable, "-c", FIT_SCRIPT, core_count], cwd=Path(__file__).parents[2])
        for core_count in ("1", "64")
    )
    assert len(one_core_output) > 1000
    assert one_core_output == all_cores_output

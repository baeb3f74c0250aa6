"""Which tasks the cache reuses, cancels and frees."""

import weakref

import numpy as np
import pytest

from logreg_core.cancellation import check_cancellation
from logreg_lab.ui.tasks.cache import TaskCache
from logreg_lab.ui.tasks.task import IDLE_TIMEOUT_SECONDS, TaskCancelledError
from tests.ui.tasks.helpers import get_exception, get_result


@pytest.fixture
def cache():
    return TaskCache()


@pytest.fixture
def request_task(cache, executor):
    def request(function, *args, slot=None):
        return cache.get_or_submit(function, args, slot, lambda: executor.submit("a", function, args))

    return request


@pytest.fixture
def slow_identity(gate):
    """Return a function that returns its argument after `gate` is opened, unless it has been cancelled."""

    def return_after_gate(value):
        gate()
        check_cancellation()
        return value

    return return_after_gate


def test_equal_arguments_reuse_a_finished_task(request_task):
    task = request_task(sorted, [2, 1])
    get_result(task)
    assert request_task(sorted, [2, 1]) is task


def test_equal_arguments_reuse_a_running_task(request_task, slow_identity):
    assert request_task(slow_identity, 1) is request_task(slow_identity, 1)


def test_other_arguments_cancel_the_task_in_the_slot(request_task, slow_identity, gate):
    old_task = request_task(slow_identity, 1)
    new_task = request_task(slow_identity, 2)
    gate.open()
    assert isinstance(get_exception(old_task), TaskCancelledError)
    assert get_result(new_task) == 2


def test_other_arguments_in_another_slot_cancel_nothing(request_task, slow_identity, gate):
    task = request_task(slow_identity, 1, slot="first")
    request_task(slow_identity, 2, slot="second")
    gate.open()
    assert get_result(task) == 1


def test_a_task_shared_by_two_slots_survives_the_clearing_of_one(cache, request_task, slow_identity, gate):
    task = request_task(slow_identity, 1, slot="first")
    request_task(slow_identity, 1, slot="second")
    cache.clear_slot("first")
    gate.open()
    assert get_result(task) == 1


def test_clearing_a_slot_cancels_its_task(cache, request_task, slow_identity, gate):
    task = request_task(slow_identity, 1, slot="first")
    cache.clear_slot("first")
    gate.open()
    assert isinstance(get_exception(task), TaskCancelledError)


def test_a_cancelled_task_is_submitted_again(cache, request_task, slow_identity, gate):
    cancelled_task = request_task(slow_identity, 1)
    cache.cancel_all()
    gate.open()
    assert isinstance(get_exception(cancelled_task), TaskCancelledError)
    assert get_result(request_task(slow_identity, 1)) == 1


def test_a_request_resets_the_idle_timeout(request_task, slow_identity, gate, clock):
    request_task(slow_identity, 1)
    gate.wait_until_reached()
    clock.time += IDLE_TIMEOUT_SECONDS + 1
    task = request_task(slow_identity, 1)
    gate.open()
    assert get_result(task) == 1


def test_replacing_a_result_frees_the_results_derived_from_it(request_task, executor):
    original = get_result(request_task(np.zeros, 3))
    derived = weakref.ref(get_result(request_task(np.cos, original)))
    assert derived() is not None
    request_task(np.zeros, 4)
    executor.shutdown()  # so that no worker still references a task
    assert derived() is None

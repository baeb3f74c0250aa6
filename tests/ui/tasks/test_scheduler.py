"""How long the scheduler makes a task wait. The time slice is one second of simulated time."""

import pytest

from logreg_lab.ui.tasks.scheduler import ACTIVITY_WINDOW_SECONDS, MAX_YIELDED_SLICES, Scheduler


@pytest.fixture
def scheduler(clock):
    return Scheduler(clock, slice_seconds=1)


def run_instant_task(scheduler, session_id):
    with scheduler.acquire_time_slice(session_id):
        pass


def test_a_task_waits_for_the_rest_of_another_sessions_slice(scheduler, clock):
    with scheduler.acquire_time_slice("a"):
        clock.time = 0.25
        run_instant_task(scheduler, "b")
    assert clock.time == 1


def test_a_task_does_not_wait_for_a_finished_task(scheduler, clock):
    run_instant_task(scheduler, "a")
    run_instant_task(scheduler, "b")
    assert clock.time == 0


def test_a_task_does_not_wait_for_a_task_whose_slice_has_expired(scheduler, clock):
    with scheduler.acquire_time_slice("a"):
        clock.time = 1.5
        run_instant_task(scheduler, "b")
    assert clock.time == 1.5


def test_a_task_does_not_wait_for_its_own_session(scheduler, clock):
    with scheduler.acquire_time_slice("a"):
        run_instant_task(scheduler, "a")
    assert clock.time == 0


def test_a_long_task_does_not_yield_to_its_own_session(scheduler, clock):
    run_instant_task(scheduler, "a")
    scheduler.yield_to_other_sessions("a")
    assert clock.time == 0


def test_a_long_task_yields_the_whole_slice_of_a_finished_task(scheduler, clock):
    run_instant_task(scheduler, "b")
    scheduler.yield_to_other_sessions("a")
    assert clock.time == 1


def test_a_long_task_resumes_even_if_other_sessions_keep_starting_tasks(scheduler, clock):
    clock.after_sleep = lambda: run_instant_task(scheduler, "b")
    run_instant_task(scheduler, "b")
    scheduler.yield_to_other_sessions("a")
    assert clock.time == MAX_YIELDED_SLICES


def test_a_sessions_own_task_is_not_other_activity(scheduler):
    run_instant_task(scheduler, "a")
    assert not scheduler.is_other_session_active("a")


@pytest.mark.parametrize(("elapsed_seconds", "expected"), [(1, True), (ACTIVITY_WINDOW_SECONDS, False)])
def test_another_session_is_active_until_its_window_ends(scheduler, clock, elapsed_seconds, expected):
    run_instant_task(scheduler, "b")
    clock.time = elapsed_seconds
    assert scheduler.is_other_session_active("a") is expected

"""The executor's results, limits and snapshots."""

from threading import current_thread

import pytest

from logreg_lab.ui.tasks.executor import LONG_TASK_SECONDS
from logreg_lab.ui.tasks.scheduler import TIME_SLICE_SECONDS
from logreg_lab.ui.tasks.task import TaskCancelledError
from tests.ui.tasks.helpers import TIMEOUT_SECONDS, get_exception, get_result


def submit_blocked(executor, session_id, gate):
    """Return a task that is running, and blocked at `gate`."""
    task = executor.submit(session_id, gate)
    gate.wait_until_reached()
    return task


def test_a_task_receives_its_arguments(executor):
    assert get_result(executor.submit("a", divmod, (7, 2))) == (3, 1)


def test_a_task_passes_on_its_exception(executor):
    assert isinstance(get_exception(executor.submit("a", divmod, (7, 0))), ZeroDivisionError)


@pytest.mark.parametrize("error_type", [BaseException, SystemExit, KeyboardInterrupt])
def test_a_base_exception_becomes_a_runtime_error(executor, error_type):
    def fail():
        raise error_type

    with pytest.raises(RuntimeError, match=error_type.__name__):
        get_result(executor.submit("a", fail))


def test_a_task_records_its_latest_progress(executor):
    def report_twice(progress):
        progress(1, 5)
        progress(2, 5)

    task = executor.submit("a", report_twice, reports_progress=True)
    get_result(task)
    assert task.progress == (2, 5)


def test_a_snapshot_is_built_at_the_next_progress_report(executor, gate):
    def report_around_gate(progress):
        progress(1, 3, lambda: "first")
        gate()
        progress(2, 3, lambda: "second")
        progress(3, 3, lambda: "third")

    task = executor.submit("a", report_around_gate, reports_progress=True)
    gate.wait_until_reached()
    snapshot = task.request_snapshot(pause_seconds=0)
    gate.open()
    assert snapshot.result(TIMEOUT_SECONDS) == "second"


def test_a_task_pauses_after_a_snapshot(executor, gate, clock):
    def report_after_gate(progress):
        gate()
        progress(1, 2, lambda: "partial")
        return clock.time

    task = executor.submit("a", report_after_gate, reports_progress=True)
    gate.wait_until_reached()
    task.request_snapshot(pause_seconds=0.4)
    gate.open()
    assert get_result(task) == 0.4


def test_many_tasks_share_the_free_worker_threads(make_executor, gate):
    executor = make_executor(max_workers=3)
    submit_blocked(executor, "a", gate)  # so that the executor is never idle, which would end its threads
    tasks = [executor.submit(f"session {index}", current_thread) for index in range(20)]
    assert len({get_result(task) for task in tasks}) <= 2


def test_queued_tasks_start_in_the_order_of_submission(make_executor, gate):
    executor = make_executor(max_workers=1)
    order = []
    submit_blocked(executor, "a", gate)
    tasks = [executor.submit(session_id, order.append, (session_id,)) for session_id in "bcd"]
    gate.open()
    get_result(tasks[-1])
    assert order == ["b", "c", "d"]


def test_a_running_task_delays_another_session_by_one_time_slice(executor, gate, clock):
    submit_blocked(executor, "a", gate)
    assert get_result(executor.submit("b", clock.get_time)) == TIME_SLICE_SECONDS


def test_a_session_at_its_limit_leaves_workers_for_other_sessions(make_executor, gate):
    executor = make_executor(max_workers=2, max_tasks_per_session=1)
    submit_blocked(executor, "a", gate)
    excess_task = executor.submit("a", gate)
    assert get_result(executor.submit("b", int)) == 0
    assert excess_task.is_queued


def test_a_task_beyond_the_session_limit_starts_when_an_earlier_one_ends(make_executor, gate):
    executor = make_executor(max_tasks_per_session=1)
    submit_blocked(executor, "a", gate)
    excess_task = executor.submit("a", int)
    gate.open()
    assert get_result(excess_task) == 0


class LongFunction:
    """A task function that becomes long, reports its progress and blocks at `gate`. It counts its calls."""

    def __init__(self, clock, gate):
        self.clock = clock
        self.gate = gate
        self.call_count = 0
        self.task = None

    def submit(self, executor, session_id):
        self.task = executor.submit(session_id, self, reports_progress=True)
        self.task.reset_idle_timeout(float("inf"))
        return self

    def __call__(self, progress):
        self.call_count += 1
        self.clock.time += LONG_TASK_SECONDS + 0.01
        progress(1, 2)
        return self.gate()


@pytest.fixture
def saturated_pool(make_executor, make_gate, clock):
    """Return an executor with two workers and room for one long task, and the two long functions submitted to it."""
    executor = make_executor(max_workers=2, max_long_tasks=1)
    first = LongFunction(clock, make_gate()).submit(executor, "a")
    first.gate.wait_until_reached()
    second = LongFunction(clock, make_gate()).submit(executor, "b")
    # With two workers, this task can run only after the second long one has been requeued.
    get_result(executor.submit("c", int))
    return executor, first, second


def test_long_tasks_leave_a_worker_for_short_ones(saturated_pool):
    executor, first, second = saturated_pool
    assert get_result(executor.submit("d", divmod, (7, 2))) == (3, 1)
    assert not first.task.future.done()
    assert second.task.is_queued


def test_a_requeued_task_restarts_once_when_a_long_task_ends(saturated_pool):
    _, first, second = saturated_pool
    first.gate.open()
    second.gate.open()
    assert get_result(second.task) == "passed"
    assert (first.call_count, second.call_count) == (1, 2)


def test_shutdown_cancels_a_requeued_task(saturated_pool):
    executor, _, second = saturated_pool
    executor.shutdown(wait=False)
    assert isinstance(get_exception(second.task), TaskCancelledError)


def test_a_long_task_yields_to_another_session_at_its_progress_report(executor, gate, clock):
    def measure_report_seconds(progress):
        gate()
        start_time = clock.time
        progress(1, 2)
        return clock.time - start_time

    long_task = executor.submit("a", measure_report_seconds, reports_progress=True)
    gate.wait_until_reached()
    clock.time += LONG_TASK_SECONDS + 0.01
    get_result(executor.submit("b", int))
    gate.open()
    assert get_result(long_task) == pytest.approx(TIME_SLICE_SECONDS)


def test_submit_after_shutdown_raises(executor):
    executor.shutdown()
    with pytest.raises(RuntimeError, match="shut down"):
        executor.submit("a", int)


def test_worker_thread_ends_when_the_executor_is_idle(executor):
    worker = get_result(executor.submit("a", current_thread))
    worker.join(TIMEOUT_SECONDS)
    assert not worker.is_alive()

"""When a task stops, and that the slow functions of the app can be stopped."""

from logreg_core.cancellation import check_cancellation
from logreg_lab.analysis.inference import compute_inference
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.problem import build_problem
from logreg_lab.ui.tasks.task import IDLE_TIMEOUT_SECONDS, TaskCancelledError
from tests.helpers import make_dataset, make_random_data
from tests.ui.tasks.helpers import get_exception, get_result


def submit_gated(executor, gate, function, *args, reports_progress=False):
    """Return a running task that calls `function(*args)` when `gate` is opened."""

    def call_after_gate(*progress):
        gate()
        return function(*args, *progress)

    task = executor.submit("a", call_after_gate, reports_progress=reports_progress)
    gate.wait_until_reached()
    return task


def run_cancelled(executor, gate, function, *args, reports_progress=False):
    """Return the exception of a task that is cancelled just before it calls `function(*args)`."""
    task = submit_gated(executor, gate, function, *args, reports_progress=reports_progress)
    task.cancel()
    gate.open()
    return get_exception(task)


def test_a_cancelled_task_stops_at_its_next_progress_report(executor, gate):
    error = run_cancelled(executor, gate, lambda progress: progress(1, 2), reports_progress=True)
    assert isinstance(error, TaskCancelledError)


def test_a_cancelled_firth_fit_stops(executor, gate):
    error = run_cancelled(executor, gate, build_problem, make_dataset(*make_random_data(0)), ModelConfig(firth=True))
    assert isinstance(error, TaskCancelledError)


def test_a_cancelled_exact_fit_stops(executor, gate):
    error = run_cancelled(executor, gate, build_problem, make_dataset(*make_random_data(0)), ModelConfig())
    assert isinstance(error, TaskCancelledError)


def test_a_cancelled_task_does_not_count_towards_its_sessions_limit(make_executor, gate):
    executor = make_executor(max_tasks_per_session=1)
    submit_gated(executor, gate, divmod, 1, 1).cancel()
    assert get_result(executor.submit("a", divmod, (7, 2))) == (3, 1)


def test_cancelled_profile_intervals_stop(executor, gate):
    problem = build_problem(make_dataset(*make_random_data(0)), ModelConfig(firth=True))
    assert isinstance(run_cancelled(executor, gate, compute_inference, problem), TaskCancelledError)


def test_an_error_after_a_cancellation_counts_as_the_cancellation(executor, gate):
    assert isinstance(run_cancelled(executor, gate, divmod, 1, 0), TaskCancelledError)


def test_a_cancelled_task_retains_no_stack_frames(executor, gate):
    assert run_cancelled(executor, gate, check_cancellation).__traceback__ is None


def test_a_task_cancelled_in_the_queue_is_never_called(make_executor, gate):
    executor = make_executor(max_workers=1)
    calls = []
    executor.submit("a", gate)
    queued_task = executor.submit("b", calls.append, ("called",))
    queued_task.cancel()
    gate.open()
    assert isinstance(get_exception(queued_task), TaskCancelledError)
    assert calls == []


def test_a_task_stops_after_its_idle_timeout(executor, gate, clock):
    task = submit_gated(executor, gate, check_cancellation)
    clock.time += IDLE_TIMEOUT_SECONDS + 1
    gate.open()
    assert isinstance(get_exception(task), TaskCancelledError)


def test_a_snapshot_request_extends_the_idle_timeout(executor, gate, clock):
    task = submit_gated(executor, gate, check_cancellation)
    task.request_snapshot(pause_seconds=0)
    clock.time += IDLE_TIMEOUT_SECONDS + 1
    gate.open()
    assert get_result(task) is None


def test_shutdown_cancels_a_running_task(executor, gate):
    task = submit_gated(executor, gate, check_cancellation)
    executor.shutdown(wait=False)
    gate.open()
    assert isinstance(get_exception(task), TaskCancelledError)

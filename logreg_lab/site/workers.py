"""Run an export's jobs in child processes, which use several cores and leave a server's interpreter to its sessions.

`multiprocessing` cannot do this in the app: its children import the main module, which there is the Streamlit script.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from queue import SimpleQueue
from threading import Lock

from logreg_lab.errors import InputError

type ProgressReporter = Callable[[int, int], None]  # receives the completed and the total number of jobs
type _Worker = subprocess.Popen[bytes]

_MAX_WORKERS = 4
_POLL_INTERVAL_SECONDS = 0.2
_BACKGROUND_NICENESS = 19
# Held while workers exist, so that the sessions of a server take turns instead of each starting its own.
_WORKERS_LOCK = Lock()


def run_jobs[T](
    jobs: Sequence[Callable[[], T]], report_progress: ProgressReporter, is_background: bool = False
) -> list[T]:
    """Return the result of each of `jobs`, which must be picklable. An `InputError` in a job is raised again here.

    `report_progress` is called several times a second, and can stop all the jobs by raising an exception. With
    `is_background`, the jobs use only the processor time that other processes leave.
    """
    while not _WORKERS_LOCK.acquire(timeout=_POLL_INTERVAL_SECONDS):
        report_progress(0, len(jobs))
    with ExitStack() as cleanup:
        cleanup.callback(_WORKERS_LOCK.release)
        worker_count = min(_MAX_WORKERS, os.process_cpu_count() or 1, len(jobs))
        threads = ThreadPoolExecutor(worker_count)
        cleanup.callback(threads.shutdown, cancel_futures=True)
        idle_workers = SimpleQueue[_Worker]()
        for _ in range(worker_count):
            idle_workers.put(cleanup.enter_context(_start_worker(is_background)))

        futures = [threads.submit(_run_in_worker, job, idle_workers) for job in jobs]
        pending = set(futures)
        while pending:
            finished, pending = wait(pending, _POLL_INTERVAL_SECONDS)
            for future in finished:
                future.result()  # raises a job's error without waiting for the other jobs
            report_progress(len(jobs) - len(pending), len(jobs))
        return [future.result() for future in futures]


@contextmanager
def _start_worker(is_background: bool) -> Iterator[_Worker]:
    """Yield a process that runs `_serve_jobs`. It has its own process group, so Ctrl+C interrupts only the parent."""
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, process_group=0)
    try:
        if is_background and sys.platform != "win32":
            os.setpriority(os.PRIO_PROCESS, worker.pid, _BACKGROUND_NICENESS)
        yield worker
    finally:
        with suppress(BrokenPipeError), worker:  # closing the input of a killed process can raise this
            worker.kill()


def _run_in_worker[T](job: Callable[[], T], idle_workers: SimpleQueue[_Worker]) -> T:
    worker = idle_workers.get()
    assert worker.stdin and worker.stdout
    try:
        pickle.dump(job, worker.stdin)
        worker.stdin.flush()
        result: T | InputError = pickle.load(worker.stdout)
    except OSError, EOFError, pickle.UnpicklingError:
        raise InputError("The export stopped, because one of its processes ended unexpectedly.") from None
    finally:
        idle_workers.put(worker)
    if isinstance(result, InputError):
        raise result
    return result


def _serve_jobs() -> None:
    """Answer each pickled job on standard input with its pickled result, until the parent closes either pipe."""
    output = sys.stdout.buffer
    sys.stdout = sys.stderr  # a library's `print` must not corrupt the results
    with suppress(EOFError, BrokenPipeError):
        while True:
            job = pickle.load(sys.stdin.buffer)
            try:
                result = job()
            except InputError as error:
                result = InputError(str(error))  # its suggested fixes cannot be pickled
            pickle.dump(result, output)
            output.flush()


if __name__ == "__main__":
    _serve_jobs()

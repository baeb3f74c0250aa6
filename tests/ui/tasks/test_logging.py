"""The executor's log records, which must never contain user data."""

import logging
from functools import partial

import pytest

from logreg_core.cancellation import check_cancellation
from logreg_lab.errors import InputError
from tests.ui.tasks.helpers import get_exception, get_result

USER_DATA = "patient_name"


@pytest.fixture(autouse=True)
def capture_debug_records(caplog):
    caplog.set_level(logging.DEBUG, logger="logreg_lab")


def list_records(caplog):
    return [(record.levelname, record.getMessage()) for record in caplog.records]


def raise_error(error_type, message):
    raise error_type(message)


def test_a_successful_task_logs_its_start_then_its_duration(executor, clock, caplog):
    get_result(executor.submit("0123456789abcdef", clock.sleep, (1.5,)))
    assert list_records(caplog) == [
        ("DEBUG", "Session 01234567: task SimulatedClock.sleep started"),
        ("INFO", "Session 01234567: task SimulatedClock.sleep finished in 1.500 s"),
    ]


def test_a_cancellation_is_logged(executor, gate, caplog):
    def wait_for_cancellation():
        gate()
        check_cancellation()

    task = executor.submit("a", wait_for_cancellation)
    task.cancel()
    gate.open()
    get_exception(task)
    assert caplog.messages[-1].endswith("wait_for_cancellation was cancelled")


@pytest.mark.parametrize(("error_type", "expected_level"), [(KeyError, "ERROR"), (InputError, "INFO")])
def test_a_failure_is_logged_with_its_location(executor, caplog, error_type, expected_level):
    get_exception(executor.submit("a", raise_error, (error_type, "message")))
    level, message = list_records(caplog)[-1]
    assert level == expected_level
    assert f"task raise_error failed with {error_type.__name__} at test_logging.py:" in message


@pytest.mark.parametrize(
    ("function", "args"),
    [
        pytest.param(str.lower, (USER_DATA,), id="argument and result"),
        pytest.param(partial(str.lower, USER_DATA), (), id="argument bound to the function"),
        pytest.param(raise_error, (KeyError, USER_DATA), id="message of an unexpected error"),
        pytest.param(raise_error, (InputError, USER_DATA), id="message of an input error"),
        pytest.param(raise_error, (SystemExit, USER_DATA), id="message of a base exception"),
    ],
)
def test_records_omit_user_data(executor, caplog, function, args):
    get_exception(executor.submit("a", function, args))
    assert len(caplog.records) == 2
    assert USER_DATA not in repr([vars(record) for record in caplog.records])

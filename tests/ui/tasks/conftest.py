import pytest

from logreg_lab.ui.tasks.executor import ExecutorLimits, TaskExecutor
from tests.ui.tasks.helpers import Gate, SimulatedClock


@pytest.fixture
def clock():
    return SimulatedClock()


@pytest.fixture
def make_executor(clock):
    """Return a factory of executors that use the simulated clock. Its keywords are those of `ExecutorLimits`."""
    executors = []

    def make(**limits):
        executors.append(TaskExecutor(ExecutorLimits(**limits), clock))
        return executors[-1]

    yield make
    for executor in executors:
        executor.shutdown()


@pytest.fixture
def executor(make_executor):
    return make_executor()


@pytest.fixture
def make_gate(make_executor):
    """Return a factory of gates, which are all opened before the executors shut down."""
    gates = []

    def make():
        gates.append(Gate())
        return gates[-1]

    yield make
    for gate in gates:
        gate.open()


@pytest.fixture
def gate(make_gate):
    return make_gate()

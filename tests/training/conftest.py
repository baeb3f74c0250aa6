import pytest

from logreg_lab.training.config import ModelConfig
from logreg_lab.training.problem import build_problem
from tests.helpers import load_sample


@pytest.fixture(scope="package")
def tumors():
    """The problem of the simulated tumors with the default model config."""
    return build_problem(load_sample("Simulated tumors"), ModelConfig())

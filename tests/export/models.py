"""Fit models and score rows, for the tests of what is exported from a model."""

import csv
import io

from logreg_lab.data.csv_writer import to_csv
from logreg_lab.export.prediction import predict_table, read_scoring_table
from logreg_lab.readers.options import ReadOptions
from logreg_lab.training.config import ModelConfig
from logreg_lab.training.problem import build_problem
from tests.helpers import read_dataset, to_bytes

MODEL_CONFIGS = [
    ModelConfig(),
    ModelConfig(scaling="range", degree=3, l2=2.0),
    ModelConfig(scaling="none", degree=2, l2=0.5, holdout_fraction=0.2),
    ModelConfig(degree=2),
]


def fit_model(source, model_config, **column_settings):
    """Return the problem for the table `source`, and the model at its exact optimum."""
    problem = build_problem(read_dataset(source, **column_settings), model_config)
    return problem, problem.build_model(problem.optimum.theta)


def parse_csv(content):
    """Return the rows of the CSV bytes `content`, header first, as lists of text."""
    return list(csv.reader(io.StringIO(content.decode(), newline="")))


def predict_rows(model, source):
    """Return the rows of the predictions file for the table `source`, header first."""
    table = read_scoring_table(model.features, to_bytes(source), ReadOptions())
    return parse_csv(to_csv(predict_table(model, table).rows))


def predict_probabilities(model, source):
    """Return the probability for each row of the table `source`, or NaN where the row is not scored."""
    header, *rows = predict_rows(model, source)
    return [float(row[header.index("probability")] or "nan") for row in rows]

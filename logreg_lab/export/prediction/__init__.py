"""Score a data file with a model: read its rows, compute their probabilities, and build the output table."""

from logreg_lab.export.prediction.output import Predictions, predict_table
from logreg_lab.export.prediction.reader import read_scoring_table

__all__ = ["Predictions", "predict_table", "read_scoring_table"]

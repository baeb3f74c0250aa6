"""Tables and shortcuts that the import tests share."""

import numpy as np
import pytest

from logreg_lab.data.config import ColumnConfig
from logreg_lab.data.import_summary import summarize_import
from logreg_lab.data.pipeline import build_dataset
from logreg_lab.errors import AmbiguousInputError
from logreg_lab.export import parameters
from logreg_lab.readers.reader import read_table
from logreg_lab.training.config import ModelConfig
from tests.export.models import fit_model, predict_probabilities
from tests.helpers import SOURCE, make_patients, read_dataset, to_bytes


def fit_saved_model(source, model_config=None, **config):
    """Fit `source`, save the parameters file, and return the model that is loaded from it."""
    problem, _ = fit_model(source, model_config or ModelConfig(), **config)
    content = parameters.serialize_parameters(parameters.build_from_optimum(problem, SOURCE))
    return parameters.parse_parameters(content).model


def make_table_with_column(cells, name="x", m=120):
    """Return `m` rows with a size, a label, and a column `name` that repeats `cells`."""
    return make_patients(m=m)[["size", "diagnosis"]].assign(**{name: np.resize(np.array(cells, dtype=object), m)})


def summarize_source(source, **config):
    """Return the import summary of `source` as one string."""
    table = read_table(to_bytes(source))
    config = ColumnConfig(label="diagnosis", **config)
    return " ".join(summarize_import(table, config, build_dataset(table, config)))


def fit_category_model(source):
    """Return the saved model of `source`, with column "x" as a category."""
    return fit_saved_model(source, ModelConfig(l2=1.0), label="diagnosis", categorical=("x",))


def get_scored_levels(model, cells):
    """Return the level that `model` scores each of `cells` as, or None."""
    rows = "".join(f"2,5;{cell}\n" for cell in cells)
    levels = model.features[1].levels
    z = model.compute_z(np.column_stack([np.full(len(levels), 2.5), np.eye(len(levels))[:, 1:]]))
    scored = predict_probabilities(model, f"size;x\n{rows}")
    return [None if np.isnan(f) else levels[np.abs(z - np.log(f / (1 - f))).argmin()] for f in scored]


def catch_question(table, **config):
    """Return the `AmbiguousInputError` that importing `table` raises."""
    with pytest.raises(AmbiguousInputError) as caught:
        read_dataset(table, **config)
    return caught.value

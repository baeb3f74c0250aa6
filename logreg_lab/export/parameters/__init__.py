"""The parameters file: a model and the record of its training, as strict JSON. docs/formats.md describes each key."""

from logreg_lab.export.parameters.builder import build_from_optimum, build_from_run
from logreg_lab.export.parameters.saved_model import SavedModel
from logreg_lab.export.parameters.writer import serialize_parameters

# The reader loads msgspec, which `logreg-lab fit` does not otherwise need.
lazy from logreg_lab.export.parameters.reader import parse_parameters

__all__ = ["SavedModel", "build_from_optimum", "build_from_run", "parse_parameters", "serialize_parameters"]

"""A helper for tests that open many lessons and do not depend on the sliders' intermediate values."""

import numpy as np

from logreg_lab.lessons import feature_scaling, overfitting, squared_error, straight_line, vectorization


def shorten_lessons(monkeypatch):
    """Give the lessons' sliders fewer values, and lower the limit on counted iterations."""
    monkeypatch.setattr(straight_line, "ADDED_ROW_DISTANCES", np.linspace(0, 3, 4))
    monkeypatch.setattr(squared_error, "START_MAGNITUDES", squared_error.START_MAGNITUDES[[0, -1]])
    monkeypatch.setattr(feature_scaling, "MAX_COUNTED_ITERATIONS", 200)
    monkeypatch.setattr(feature_scaling, "LEARNING_RATE_COUNT", 3)
    monkeypatch.setattr(vectorization, "ROW_COUNTS", (10, 300))
    monkeypatch.setattr(overfitting, "L2_PENALTIES", (overfitting.L2_PENALTIES[0], overfitting.L2_PENALTIES[-1]))

"""Handle a click on the cost contours, which selects the parameters that training starts from."""

import numpy as np

from logreg_core import Scaler
from logreg_lab.animation.cost_surface import CostSurface
from logreg_lab.training.config import OptimizerConfig
from logreg_lab.ui.state.session import Session

_START_DIGITS = 7  # significant digits of the clicked start, which is written in the sidebar and in the URL


def set_start_from_click(session: Session, surface: CostSurface, scaler: Scaler, position: list[float]) -> None:
    """Start training at `position`, which is in fractions of the width and the height of `surface`."""
    theta = surface.center.copy()
    theta[list(surface.parameter_indices)] += (2 * np.array(position) - 1) * surface.half_widths
    *w, b = (float(f"{value:.{_START_DIGITS}g}") for value in scaler.to_original(theta))
    session.apply_changes(
        {OptimizerConfig.start: "typed", OptimizerConfig.initial_w: tuple(w), OptimizerConfig.initial_b: b}
    )

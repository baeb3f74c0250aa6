"""The user-facing title, update formulas and explanation of each optimizer."""

from dataclasses import dataclass

from logreg_core.optimizers import MiniBatch, Optimizer


@dataclass(frozen=True)
class OptimizerInfo:
    """The text that describes one optimizer."""

    title: str
    formulas: tuple[str, ...]  # θ stands for w and b together
    # A caption (emphasized lead, rest) on why the cost can rise even at a suitable learning rate.
    cost_rise_explanation: tuple[str, str] | None = None


OPTIMIZER_INFO = {
    "descent": OptimizerInfo("gradient descent", ()),
    "minibatch": OptimizerInfo(
        "mini-batch descent",
        ("θ := θ − α ∇J, with ∇J averaged over this batch alone",),
        ("Jittering:", "each step sees only a few rows, so it points roughly downhill and is sometimes wrong."),
    ),
    "momentum": OptimizerInfo(
        "momentum",
        ("v := 0.9 v + ∇J", "θ := θ − α v"),
        ("Swinging:", "the speed it has built up carries it past the lowest point, and it has to turn back."),
    ),
    "adam": OptimizerInfo(
        "Adam",
        (
            "v := 0.9 v + 0.1 ∇J, and s := 0.999 s + 0.001 (∇J)²",
            "θ := θ − α (v / (1 − 0.9ᵗ)) / (√(s / (1 − 0.999ᵗ)) + 10⁻⁸)",
        ),
        ("Swinging:", "its average of past slopes carries it past the lowest point, and it has to turn back."),
    ),
    "newton": OptimizerInfo("Newton's method", ("θ := θ − α (∇²J)⁻¹ ∇J, with the step halved until it goes downhill",)),
}


def get_optimizer_title(optimizer: Optimizer) -> str:
    """Return the name of `optimizer` as it appears in the middle of a sentence."""
    if isinstance(optimizer, MiniBatch) and optimizer.batch_size == 1:
        return "stochastic descent"
    return OPTIMIZER_INFO[optimizer.name].title

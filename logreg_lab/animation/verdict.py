"""The banner of a finished run: how the run ended and, if it converged, how its accuracy compares with the baseline."""

from logreg_lab.formatting import format_percent
from logreg_lab.plots.style import PlotlySpec
from logreg_lab.training.explanation import describe_training
from logreg_lab.training.result import TrainingResult

_MIN_ERROR_REDUCTION = 0.25  # a fit is weak if it avoids less than this fraction of the baseline's mistakes
_RARE_CLASS_BASELINE = 0.8  # above this baseline, a useful model may still not beat it
_ROUNDING_TOLERANCE = 1e-9  # the accuracy and the baseline are summed in different orders
_FIRTH_NOTE = "Firth's fit adds a small penalty to this cost."


def explain_training(training: TrainingResult, is_brief: bool = False, is_banner: bool = False) -> str:
    """Return how the run ended, with a note if its cost includes Firth's penalty. See `describe_training`."""
    explanation = describe_training(training, is_brief, is_banner)
    return f"{explanation} {_FIRTH_NOTE}" if training.problem.model_config.firth else explanation


def build_verdict(training: TrainingResult, accuracy: float, fix_label: str | None = None) -> PlotlySpec:
    """Return the `Verdict` of frontend/player/types.js for a run whose final training accuracy is `accuracy`.

    `fix_label` is the text of the banner's button. A converged run has one only if a curved boundary is offered.
    """
    verdict: PlotlySpec = {"kind": training.status, "shows_early": False, "fix": fix_label}
    if training.status != "converged":
        return verdict | {"message": explain_training(training, is_banner=True)}
    tone, assessment = _classify_accuracy(accuracy, training.problem.train.baseline_accuracy, bool(fix_label))
    explanation = explain_training(training, is_brief=tone != "good", is_banner=True)
    return verdict | {"tone": tone, "message": f"{explanation} {assessment}"}


def _classify_accuracy(accuracy: float, baseline: float, is_curve_offered: bool) -> tuple[str, str]:
    """Return the banner's tone, and the text that gives the reason for it."""
    baseline_text = f"the {format_percent(baseline)} baseline"
    if accuracy - baseline >= _MIN_ERROR_REDUCTION * (1 - baseline):
        if is_curve_offered:
            return "neutral", "But a more curved boundary fits clearly better."
        return "good", f"Its accuracy beats {baseline_text}."
    verb = "barely beats" if accuracy - baseline > _ROUNDING_TOLERANCE else "does not beat"
    assessment = f"But it {verb} {baseline_text}."
    if baseline > _RARE_CLASS_BASELINE:
        assessment += " With a rare class, that can be true of a useful model too."
    return "weak", assessment

"""The banner of the Train page's run, with the change of settings that its button applies."""

from logreg_lab.animation.verdict import build_verdict
from logreg_lab.errors import SuggestedFix
from logreg_lab.plots.style import PlotlySpec
from logreg_lab.training.curved_boundary import suggest_curved_boundary
from logreg_lab.ui.components.messages import list_convergence_fixes
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.app_config import UPLOAD_SOURCE_NAME


def get_verdict(context: PageContext, accuracy: float) -> tuple[PlotlySpec, SuggestedFix | None]:
    """Return the player's banner for a finished run with the final `accuracy`, and the fix that its button applies."""
    training = context.pipeline.training
    if training.status == "converged":
        fix = context.tasks.get_or_compute(suggest_curved_boundary, training.problem)
    else:
        fix = next(iter(list_convergence_fixes(context)), None)
    verdict = context.tasks.get_or_compute(build_verdict, training, accuracy, fix.description if fix else None)
    # For a sample, the banner waits until the animation ends.
    return verdict | {"shows_early": context.session.source_name == UPLOAD_SOURCE_NAME}, fix

"""The definitions of the terms on the Train page. frontend/player/glossary.js shows them on hover, focus and tap."""

from html import escape

from logreg_core.convergence import PROBABILITY_TOLERANCE

# The keys are the terms as the page writes them, in lower case.
GLOSSARY = {
    "sigmoid": "The S-shaped curve g(z) = 1 / (1 + e⁻ᶻ). It turns a row's score z into a probability from 0 to 1.",
    "decision boundary": "The line or curve at which the prediction changes from one class to the other.",
    "cost": "One number, J, for how wrong the predicted probabilities are. Confident mistakes raise it the most.",
    "gradient descent": "A way to lower the cost: take many small steps, each in the steepest downhill direction.",
    "weights": "The numbers w that multiply the features. Training adjusts them and the bias b, which is then added.",
    "iteration": "One step of training, which updates the weights and the bias once.",
    "rate α": "The learning rate, which sets the length of each step. Too small is slow, and too large overshoots.",
    "accuracy": "The share of the rows whose class the model predicts correctly.",
    "training accuracy": "The share of the training rows whose class the model predicts correctly.",
    "baseline": "The accuracy of always answering the more common class. A model should beat it.",
    "held-out cost": "The cost on the rows that training did not see. If it rises, the model is overfitting.",
    "optimum": "The weights and bias with the lowest cost that this model can have on this data.",
    "converged": f"The weights have settled, and every probability is within {PROBABILITY_TOLERANCE} of the "
    "optimum's. That does not mean that the model predicts well.",
    "unfinished": "The run stopped before it reached the optimum. It needs more iterations or a better rate.",
    "unstable": "The steps are too long, so they jump past the optimum and never settle.",
    "hovering": "The run stays near the optimum, but its steps are too noisy for it to settle.",
    "separated": "A boundary can split some or all of the rows with no mistake, so the weights grow without limit.",
}


def format_term(term: str) -> str:
    """Return the HTML of `term`, a key of `GLOSSARY`, with its definition."""
    return f'<span class="lab-term" tabindex="0" aria-description="{escape(GLOSSARY[term])}">{escape(term)}</span>'

"""A simulated customer survey in which two features interact, and independent reference fits of it."""

from functools import cache

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from firthmodels import FirthLogisticRegression
from scipy.special import expit


def simulate_survey(seed=0, m=400):
    """Return `m` rows with the label "left". It depends on age, plan, sex and plan × sex, but not on spend."""
    rng = np.random.default_rng(seed)
    age = rng.integers(18, 80, m)
    plan = rng.choice(["basic", "plus", "top"], m)
    sex = rng.choice(["f", "m"], m)
    spend = (20 + 0.5 * age + rng.normal(0, 9, m)).round(2)
    z = 0.04 * (age - 50) + 0.9 * (plan == "top") - 0.5 * (sex == "m") - 1.8 * (plan == "top") * (sex == "m")
    left = (rng.random(m) < expit(z)).astype(int)
    return pd.DataFrame({"age": age, "spend": spend, "plan": plan, "sex": sex, "left": left})


SURVEY = simulate_survey()
FEATURES = ["age", "spend", "plan", "sex"]
# Formulas for statsmodels.
ALL_TERMS = "age + spend + plan + sex"
INTERACTION_TERMS = f"{ALL_TERMS} + sex:plan"
# Flags of `fit` that cover the reading options, the column choices, the model and the evaluation.
MANY_FLAGS = (
    "--exclude spend --reference plan top --interaction sex plan --positive 0 --degree 2 --folds 3 --separator comma"
)
# Everyone on the rare plan "trial" left, so no optimum exists.
SEPARATED_SURVEY = SURVEY[:120].assign(
    plan=lambda table: table["plan"].mask((table["left"] == 1) & (table.index < 12), "trial")
)


def fit_statsmodels(terms=ALL_TERMS, table=SURVEY, **options):
    """Return statsmodels' fit of the formula `terms` to `table`."""
    return smf.glm(f"left ~ {terms}", table, family=sm.families.Binomial(), **options).fit(tol=1e-13)


def compute_deviance_difference(smaller_terms, larger_terms=ALL_TERMS, table=SURVEY):
    """Return the likelihood-ratio statistic of two nested formulas."""
    return fit_statsmodels(smaller_terms, table).deviance - fit_statsmodels(larger_terms, table).deviance


def encode_inputs(table):
    """Return the features of `table` as numbers, in the project's column order."""
    return pd.get_dummies(table.drop(columns="left"), drop_first=True).astype(float)


@cache
def fit_firthmodels():
    """Return firthmodels' fit of SEPARATED_SURVEY with its tests, and its profile intervals with the bias last."""
    estimator = FirthLogisticRegression(max_iter=200, gtol=1e-7, xtol=1e-7)
    fit = estimator.fit(encode_inputs(SEPARATED_SURVEY), SEPARATED_SURVEY["left"]).lrt()
    return fit, fit.conf_int(method="pl", max_iter=200, tol=1e-8)

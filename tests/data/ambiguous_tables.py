"""Simulated tables that raise each import question, with the unambiguous table that each answer is equivalent to."""

import numpy as np
import pandas as pd
import statsmodels.api as sm

from tests.helpers import make_patients

PLAIN = make_patients().drop(columns="clinic")
IS_SELECTED = np.arange(120) % 11 == 0
IS_SMALL = PLAIN["size"] < 1

DOSES = pd.DataFrame(
    {"dose": [0.5, 1, 1.5, 2, 2.5, 3], "n": [40, 32, 46, 33, 52, 21], "killed": [0, 6, 16, 15, 39, 21]}
)
COUNTS = pd.DataFrame(
    [(dose, y, count) for dose, n, k in DOSES.to_numpy() for y, count in ((0, n - k), (1, k))],
    columns=["dose", "y", "freq"],
).astype({"y": int, "freq": int})
CASES = COUNTS.loc[COUNTS.index.repeat(COUNTS["freq"]), ["dose", "y"]]


def replace_size(cells):
    """Return `PLAIN` with `cells` as its "size" column."""
    return PLAIN.assign(size=cells)


CODED = PLAIN.assign(age=PLAIN["age"].mask(IS_SELECTED, 999))
LIMITED = replace_size(PLAIN["size"].astype(str).mask(IS_SMALL, "<1"))
MIXED_UNITS = replace_size(
    PLAIN["size"].map("{} cm".format).mask(IS_SELECTED, (10 * PLAIN["size"]).map("{:.1f} mm".format))
)
WITH_BLANKS = PLAIN.assign(age=PLAIN["age"].mask((PLAIN["diagnosis"] == "malignant") & (np.arange(120) % 4 > 0)))
WITH_LABEL_COPY = PLAIN.assign(billed=PLAIN["diagnosis"].map({"benign": "visit", "malignant": "surgery"}))
MULTICLASS = PLAIN.assign(diagnosis=np.where(PLAIN["diagnosis"] == "benign", 0, 1 + np.arange(120) % 3))
UNNAMED = PLAIN.rename(columns={"diagnosis": "kind"}).replace({"benign": "no", "malignant": "yes"})
WEIGHTS = 1 + np.arange(120) % 3

# Each value is: the table, a substring of its question, the answer's label, and the equivalent unambiguous table.
QUESTIONS = {
    "code": (CODED, "“999” (11 rows)", "Yes, it means not recorded", PLAIN[~IS_SELECTED]),
    "real value": (CODED, "from 25 to 84", "No, it is a real value", CODED),
    "limit": (LIMITED, f"“<1” ({IS_SMALL.sum()} rows)", "Use the limit", replace_size(PLAIN["size"].mask(IS_SMALL, 1))),
    "half": (LIMITED, "limits", "Use half", replace_size(PLAIN["size"].mask(IS_SMALL, 0.5))),
    "drop": (LIMITED, "limits", "Drop those rows", PLAIN[~IS_SMALL]),
    "words": (
        replace_size(PLAIN["size"].astype(str).mask(IS_SMALL, "ND")),
        "“ND” (",
        "Treat them as blank",
        PLAIN[~IS_SMALL],
    ),
    "units": (MIXED_UNITS, "“cm” (109 rows) and “mm” (11 rows)", "Convert all to “cm”", PLAIN),
    "other unit": (MIXED_UNITS, "mixes units", "Convert all to “mm”", replace_size(10 * PLAIN["size"])),
    "blanks": (WITH_BLANKS, "rows with “malignant”", "Leave out “age”", PLAIN.drop(columns="age")),
    "fill": (
        WITH_BLANKS,
        "“age” is blank in 50 of them",
        "Fill in the blanks",
        WITH_BLANKS.fillna({"age": WITH_BLANKS["age"].median()}),
    ),
    "lose": (WITH_BLANKS, "would drop", "Drop those rows", WITH_BLANKS.dropna()),
    "disguise": (WITH_LABEL_COPY, "“billed” gives away “diagnosis” in all 120 rows", "Yes, leave it out", PLAIN),
    "grades": (MULTICLASS, "has 4 values", "“0” is negative, the rest positive", PLAIN),
    "label": (
        UNNAMED.assign(insured=IS_SELECTED * 1),
        "Which column",
        "Predict “kind”",
        UNNAMED.assign(insured=IS_SELECTED * 1).iloc[:, [0, 1, 3, 2]],
    ),
    "count": (COUNTS, "The 12 rows would then stand for 224", "Yes, it is a count", CASES),
    "trials": (DOSES, "group of cases", "“killed” out of “n”", CASES),
    "failures": (
        pd.DataFrame({"dose": DOSES["dose"], "alive": DOSES["n"] - DOSES["killed"], "dead": DOSES["killed"]}),
        "group of cases",
        "“dead” beside “alive”",
        CASES,
    ),
    "weight": (
        PLAIN.assign(svy_wt=WEIGHTS / 7),
        "sampling weight",
        "Yes, weight",
        PLAIN.loc[PLAIN.index.repeat(WEIGHTS)],
    ),
}


def fit_reference_theta(table):
    """Return statsmodels' theta for an unambiguous table whose last column is the label."""
    y = table.iloc[:, -1].isin(["malignant", "yes", 1]).to_numpy(float)
    return sm.Logit(y, sm.add_constant(table.iloc[:, :-1].to_numpy(float), prepend=False)).fit(disp=0, tol=1e-12).params

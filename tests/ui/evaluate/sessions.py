"""App sessions on the Evaluate page that several test modules start from."""

from functools import cache

from tests.analysis.survey import SURVEY
from tests.ui.app import App
from tests.ui.oracle import PATIENTS, split_rows

# A short run, so that its results cannot be mistaken for the exact optimum's.
LEARNING_RATE = 0.5
ITERATIONS = 12
_SHORT_RUN_QUERY = {"rate": LEARNING_RATE, "iterations": ITERATIONS, "start": "zeros", "held_out": 40}


def open_survey(question, table=SURVEY, **query):
    """Upload `table`, fit it by Newton's method, and open the view `question`."""
    return App("Evaluate", question=question, solver="newton", **query).upload_file(table)


def add_interaction(app, first, second):
    """Add an interaction in the model editor."""
    return app.set_value("The effect of", first).set_value("depends on", second).click("Add the interaction")


def open_short_run(table=PATIENTS, page="Evaluate", **query):
    """Upload `table`, hold out 40% of it, and open `page` after a short run of gradient descent."""
    return App(page, **_SHORT_RUN_QUERY, **query).upload_file(table)


@cache
def get_patient_split():
    """Return the training rows and the held-out rows of PATIENTS in `open_short_run`, read from the app's download."""
    return split_rows(PATIENTS, open_short_run(page="Train").open_python_code().download_csv("Training rows")["size"])

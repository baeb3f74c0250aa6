"""The lessons' pages on a user's own table."""

import pytest

from logreg_lab.lessons.course import LESSONS, ONE_STEP_LESSON, TrainingInputs
from logreg_lab.site.data import SiteData, train_default_run
from logreg_lab.site.lesson_pages import build_lesson_pages
from tests.helpers import SOURCE, make_patients, read_dataset

pytestmark = pytest.mark.slow


def build_pages(lesson, frame):
    data = SiteData(SOURCE, read_dataset(frame))
    return build_lesson_pages(LESSONS.index(lesson), data, TrainingInputs(train_default_run(data)))


@pytest.mark.parametrize(("dropped_columns", "has_rows"), [(["clinic"], True), ([], False)])
def test_table_of_rows_is_published_only_if_all_its_values_are_plotted(dropped_columns, has_rows):
    (page,) = build_pages(ONE_STEP_LESSON, make_patients().drop(columns=dropped_columns))
    assert ('data-name="f − y"' in page.fields["details"]) == has_rows


def test_lesson_that_the_table_cannot_demonstrate_links_to_a_sample():
    page, sample_page = build_pages(LESSONS[4], "x,y\n1,0\n2,0\n3,0\n4,1\n5,1\n6,1\n")
    assert "separates the classes" in page.fields["limitation"]
    assert page.fields["link"]["path"] == sample_page.path
    assert sample_page.fields["data_title"] == "Simulated tumors"

"""The values that a URL may give for the app's own settings."""

import pytest

from logreg_lab.ui.state.app_config import LESSON_TITLES, LESSONS_WITH_TRAINING, AppConfig


@pytest.mark.parametrize(
    ("text", "expected_title"), [("7", "7. One step, worked"), ("10", "10. Overfitting"), ("check", "Check my code")]
)
def test_a_short_name_selects_its_lesson(text, expected_title):
    assert AppConfig.lesson.value_type.parse_text(text) == expected_title


def test_a_lesson_title_with_the_wrong_number_is_rejected():
    with pytest.raises(ValueError, match="one of"):
        AppConfig.lesson.value_type.parse_text("5. Overfitting")


def test_every_lesson_with_training_exists():
    assert set(LESSONS_WITH_TRAINING) <= set(LESSON_TITLES)

"""The declarations of the settings that only the app has. Each is a key of the URL's query."""

import math
from contextlib import suppress
from dataclasses import dataclass

from logreg_lab.config.setting import Setting
from logreg_lab.config.value_types import ChoiceType, NameType, NumberType, ValueType
from logreg_lab.data.samples import SAMPLES, list_datasets
from logreg_lab.lessons.course import LESSONS
from logreg_lab.limits import MAX_ITERATIONS

# The entry of an upload in the Data menu. It becomes part of the URL, so it is never the file's name.
UPLOAD_SOURCE_NAME = "Your file"

_CODE_CHECK_TITLE = "Check my code"
LESSON_TITLES = (*(lesson.title for lesson in LESSONS), _CODE_CHECK_TITLE)
# The lessons that show the run that the sidebar configures.
LESSONS_WITH_TRAINING = (*(lesson.title for lesson in LESSONS if lesson.uses_training_settings), _CODE_CHECK_TITLE)
# A URL may give a lesson's number, or "check", in place of its title.
_LESSON_SHORT_NAMES = {str(number): title for number, title in enumerate(LESSON_TITLES[:-1], start=1)}
_LESSON_SHORT_NAMES["check"] = _CODE_CHECK_TITLE

_QUESTION_TITLES = {
    "predicts": "How well does it predict?",
    "matters": "What matters?",
    "trusted": "Can the model be trusted?",
    "better": "Which model is better?",
}

# Numbers that a student's code printed stay text, because the count of their digits matters.
_PRINTED_NUMBERS = NameType("NUMBERS")


class _SourceNameType(ValueType):
    """Accepts only an entry of the Data menu, so that a URL cannot reach any other file."""

    def parse_text(self, text: str) -> str:
        source_names = [*list_datasets(), UPLOAD_SOURCE_NAME]
        if text in source_names:
            return text
        return str(ChoiceType.from_names(*source_names).parse_text(text))


class _SliderValuesType(ValueType):
    """Numbers with commas between. They stay text, because only the browser uses them."""

    def parse_text(self, text: str) -> str:
        with suppress(ValueError):
            if all(math.isfinite(float(item)) for item in text.split(",")):
                return text
        raise ValueError("numbers with commas between")


@dataclass(frozen=True)
class AppConfig:
    """The selected data, the threshold, and the inputs of the Learn page."""

    data: Setting[str] = Setting(next(iter(SAMPLES)), _SourceNameType(), "Data", url_key="data")
    # The read options and column choices of a sample, as flags of the `fit` command.
    columns: Setting[str] = Setting("", NameType("FLAGS"), "Columns", url_key="columns")
    threshold: Setting[float] = Setting(
        0.5,
        NumberType(
            1e-300,
            1 - 1e-15,
            slider_values=tuple(percent / 100 for percent in range(1, 100)),
            range_description="between 0 and 1",
        ),
        "Threshold",
        url_key="threshold",
        help="A row is predicted positive if its probability is at least this.",
    )
    # Set while the start comes from a click on the contours: a digest of the data and terms that it belongs to.
    start_terms_id: Setting[str] = Setting("", NameType("DIGEST"), "Start's terms", url_key="start_for")
    lesson: Setting[str] = Setting(
        LESSON_TITLES[0],
        ChoiceType(ChoiceType.from_names(*LESSON_TITLES).options, _LESSON_SHORT_NAMES),
        "Step",
        url_key="step",
    )
    # The values of the lesson's sliders. frontend/lessons/address.js formats them, and reads them from the URL.
    lesson_sliders: Setting[str] = Setting("", _SliderValuesType(), "The lesson's sliders", url_key="sliders")
    # What the student's own code printed.
    printed_iteration: Setting[int | None] = Setting(
        None,
        NumberType(0, MAX_ITERATIONS, is_integer=True),
        "Printed after iteration",
        url_key="my_iteration",
        placeholder="the last",
        help="How many updates had been made. 0 is the start, before any. "
        "A pasted line that names its iteration overrides this.",
    )
    printed_cost: Setting[str] = Setting("", _PRINTED_NUMBERS, "Cost J", url_key="my_cost")
    printed_w: Setting[str] = Setting("", _PRINTED_NUMBERS, "w", url_key="my_w", placeholder="or θ, with the bias")
    printed_b: Setting[str] = Setting("", _PRINTED_NUMBERS, "b", url_key="my_b")
    printed_dw: Setting[str] = Setting("", _PRINTED_NUMBERS, "∂J/∂w", url_key="my_dw")
    printed_db: Setting[str] = Setting("", _PRINTED_NUMBERS, "∂J/∂b", url_key="my_db")
    printed_accuracy: Setting[str] = Setting("", _PRINTED_NUMBERS, "Accuracy", url_key="my_accuracy")


@dataclass(frozen=True)
class QuestionConfig:
    """The question that the Evaluate page answers."""

    question: Setting[str] = Setting(
        "predicts",
        ChoiceType({name: name for name in _QUESTION_TITLES}, titles=_QUESTION_TITLES),
        "Question",
        url_key="question",
    )

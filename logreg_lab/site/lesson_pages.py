"""The pages of the lessons."""

import json
from dataclasses import replace

from logreg_lab.errors import InputError
from logreg_lab.lessons.content import LessonSection
from logreg_lab.lessons.course import (
    LESSONS,
    OVERFITTING_LESSON,
    VECTORIZATION_LESSON,
    TrainingInputs,
    build_encoded_lesson,
)
from logreg_lab.lessons.worked_step import ROW_TABLE_NAME
from logreg_lab.site.data import SiteData, load_sample, train_default_run
from logreg_lab.site.page import Page, build_page_name, render_template
from logreg_lab.site.poster import build_poster
from logreg_lab.site.resources import Resources

_MEASUREMENT_OCCASION = "when this site was exported"
_PLOTTED_INPUT_COUNT = 2
_WITHHELD_ROWS_NOTE = "The table of rows is left out here, because it would publish values that the plots do not show."


def get_lesson_name(index: int) -> str:
    """Return the name of the page of `LESSONS[index]`."""
    return build_page_name("lesson", index + 1)


def build_lesson_pages(index: int, data: SiteData, inputs: TrainingInputs) -> list[Page]:
    """Return the page of `LESSONS[index]` on `data`, and its page on a sample if the app would offer that."""
    lesson = LESSONS[index]
    page = _build_page(index, data, inputs)
    is_on_sample = data.is_sample and data.title == lesson.sample
    if is_on_sample or not (page.fields["limitation"] or lesson is OVERFITTING_LESSON):
        return [page]
    sample = load_sample(lesson.sample)
    sample_page = _build_page(index, sample, TrainingInputs(train_default_run(sample)))
    sample_page = replace(sample_page, name=build_page_name(page.name, lesson.sample), replaces=page.name)
    return [
        _add_link(page, sample_page, f"See it on the {lesson.sample.lower()}"),
        _add_link(sample_page, page, f"Back to {data.title}"),
    ]


def _add_link(page: Page, target: Page, label: str) -> Page:
    return replace(page, fields={**page.fields, "link": {"path": target.path, "label": label}})


def _build_page(index: int, data: SiteData, inputs: TrainingInputs) -> Page:
    lesson = LESSONS[index]
    fields = {"data_title": data.title, "details": "", "link": None}
    page = Page(kind="lesson", name=get_lesson_name(index), title=lesson.title, credit=data.credit)
    arguments = lesson.select_arguments(inputs)
    if lesson is VECTORIZATION_LESSON:
        arguments += (_MEASUREMENT_OCCASION,)
    try:
        content, payload = build_encoded_lesson(lesson.build, *arguments)
    except InputError as error:
        return replace(page, fields=fields | {"limitation": str(error)})
    if not data.is_sample and not _are_all_values_plotted(inputs):
        content = replace(content, sections=[_withhold_rows(section) for section in content.sections])
    details = render_template("lesson_details.html", content=content)
    resources = Resources()
    return replace(
        page,
        poster=build_poster(json.loads(payload)),
        fields=fields | {"details": details, "limitation": content.data_limitation},
        script_data={"path": resources.add_data({"payload": payload, "step": lesson.title})},
        resources=resources,
    )


def _are_all_values_plotted(inputs: TrainingInputs) -> bool:
    row_count, input_count = inputs.points.inputs.shape
    return bool(row_count == inputs.points.total_count and input_count <= _PLOTTED_INPUT_COUNT)


def _withhold_rows(section: LessonSection) -> LessonSection:
    if section.table and section.table.name == ROW_TABLE_NAME:
        return LessonSection(section.heading, note=_WITHHELD_ROWS_NOTE)
    return section

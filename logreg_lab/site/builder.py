"""Compute all the files of a site, for the samples or for the user's own table."""

from collections.abc import Callable
from functools import partial
from itertools import batched
from typing import Any

from logreg_core.scaling import SCALINGS
from logreg_lab import limits
from logreg_lab.data.canvas import CANVAS_NAME
from logreg_lab.data.samples import SAMPLES
from logreg_lab.lessons.course import LESSONS, TrainingInputs
from logreg_lab.site.data import SiteData, load_sample, train_default_run
from logreg_lab.site.lesson_pages import build_lesson_pages, get_lesson_name
from logreg_lab.site.manifest import SiteFiles
from logreg_lab.site.page import HOME_NAME, build_page_name, get_page_path, render_pages
from logreg_lab.site.race_pages import build_race_page, get_race_name
from logreg_lab.site.train_page import build_scaling_data, build_train_page
from logreg_lab.site.workers import ProgressReporter, run_jobs
from logreg_lab.training.race_config import PRESET_TITLES

_MAX_ROWS = limits.Limit(50_000, "rows")
_MAX_INPUTS = limits.Limit(50, "model inputs")


def list_required_paths() -> list[str]:
    """Return the paths of the pages that every site has, which can be checked before anything is computed."""
    names = [HOME_NAME, *map(get_lesson_name, range(len(LESSONS))), *map(get_race_name, PRESET_TITLES)]
    return [get_page_path(name) for name in names]


def check_table_size(data: SiteData) -> None:
    """Raise `InputError` if the hundreds of runs of a site would take too long on `data`."""
    row_count, input_count = data.dataset.X.shape
    subject = "For a website, this table"
    _MAX_ROWS.check_amount(row_count, subject, "Use a sample of its rows.")
    _MAX_INPUTS.check_amount(input_count, subject, "Use fewer features.")


def describe_publication(data: SiteData) -> str:
    """Return the warning that the user must see before a site is made from `data`."""
    return (
        f"The plotted rows of {data.title} become public: anyone who can open the site can read their plotted values "
        "and their class. The parameters files add the names of the file and its columns, and each feature's range or "
        "categories."
    )


def build_site(own_data: SiteData | None, report_progress: ProgressReporter, is_background: bool = False) -> SiteFiles:
    """Return the site for `own_data`, or for the samples if that is None.

    Each data set has a Train page. The first is also the data of the lessons and the races. `run_jobs` describes
    the other arguments.
    """
    if own_data:
        check_table_size(own_data)
    datasets = [own_data] if own_data else [load_sample(name) for name in SAMPLES if name != CANVAS_NAME]
    main_data = datasets[0]
    inputs = TrainingInputs(train_default_run(main_data))

    job_groups: list[list[Callable[[], Any]]] = [
        [partial(build_scaling_data, data, scaling) for data in datasets for scaling in SCALINGS],
        [partial(build_race_page, preset, main_data, inputs) for preset in PRESET_TITLES],
        [partial(build_lesson_pages, index, main_data, inputs) for index in range(len(LESSONS))],
    ]
    results = iter(run_jobs([job for jobs in job_groups for job in jobs], report_progress, is_background))
    scaling_data, race_pages, lesson_pages = ([next(results) for _ in jobs] for jobs in job_groups)

    pages = [*race_pages, *(page for pages in lesson_pages for page in pages)]
    for data, scalings in zip(datasets, batched(scaling_data, len(SCALINGS), strict=True), strict=True):
        name = HOME_NAME if data is main_data else build_page_name("train", data.title)
        pages.append(build_train_page(name, data, dict(zip(SCALINGS, scalings, strict=True))))
    return dict(render_pages(pages))

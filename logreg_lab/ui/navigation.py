"""The app's pages, and what each one needs from the layout and the sidebar."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from logreg_lab.config.setting import Setting
from logreg_lab.frontend.assets import read_frontend_file
from logreg_lab.training.config import ModelConfig
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.app_config import LESSONS_WITH_TRAINING, AppConfig, QuestionConfig

DATA_PAGE = "pages/data.py"
LEARN_PAGE = "pages/learn.py"
TRAIN_PAGE = "pages/train.py"


@dataclass(frozen=True)
class SidebarSpec:
    """The controls that the sidebar shows below the Data menu."""

    shows_uploader: bool = True
    shows_optimizer_controls: bool = True  # false unless the page is about gradient descent
    shows_firth_toggle: bool = False  # in place of the optimizer controls, whose Method menu has Firth's fit
    shows_model_controls: bool = True
    shows_loaded_model_threshold: bool = False
    settings_on_page: tuple[Setting[Any], ...] = ()  # those whose controls the page renders itself


@dataclass(frozen=True)
class PageSpec:
    """A page's entry in the navigation bar, and its requirements."""

    script_path: str
    title: str
    icon: str
    get_sidebar_spec: Callable[[PageContext], SidebarSpec] = lambda _context: SidebarSpec()
    manages_data: bool = False  # the page has its own data uploader, and shows a pending change of data
    needs_viewport_width: bool = False
    supports_firth: bool = True


def _get_data_sidebar_spec(_context: PageContext) -> SidebarSpec:
    return SidebarSpec(shows_uploader=False, shows_optimizer_controls=False)


def _get_learn_sidebar_spec(context: PageContext) -> SidebarSpec:
    if context.settings.get_value(AppConfig.lesson) in LESSONS_WITH_TRAINING:
        return SidebarSpec()
    # Each of the other lessons fits a small model of its own.
    return SidebarSpec(shows_optimizer_controls=False, shows_model_controls=False)


def _get_evaluate_sidebar_spec(context: PageContext) -> SidebarSpec:
    spec = SidebarSpec(shows_optimizer_controls=False, shows_firth_toggle=True)
    if context.settings.get_value(QuestionConfig.question) == QuestionConfig.question.default:
        return replace(spec, settings_on_page=(ModelConfig.holdout_fraction, AppConfig.threshold))
    return spec


def _get_predict_sidebar_spec(context: PageContext) -> SidebarSpec:
    if context.session.loaded_model is None:
        return SidebarSpec(shows_uploader=False, shows_optimizer_controls=False, shows_firth_toggle=True)
    return SidebarSpec(
        shows_uploader=False,
        shows_optimizer_controls=False,
        shows_model_controls=False,
        shows_loaded_model_threshold=True,
    )


PAGES = (
    PageSpec(TRAIN_PAGE, "Train", ":material/play_circle:"),
    PageSpec(
        DATA_PAGE, "Data", ":material/table:", _get_data_sidebar_spec, manages_data=True, needs_viewport_width=True
    ),
    # With Firth's penalty, the arithmetic that the lessons show would differ from what was computed.
    PageSpec(LEARN_PAGE, "Learn", ":material/school:", _get_learn_sidebar_spec, supports_firth=False),
    PageSpec("pages/compare.py", "Compare", ":material/stacked_line_chart:"),
    PageSpec("pages/evaluate.py", "Evaluate", ":material/fact_check:", _get_evaluate_sidebar_spec),
    PageSpec("pages/predict.py", "Predict", ":material/target:", _get_predict_sidebar_spec),
)


def render_navigation() -> tuple[st.Page, PageSpec]:
    """Render the navigation bar, and return the selected page with its specification."""
    # This comes first. Without an icon of its own, the tab would fetch the page's Material icon from another host.
    icon = read_frontend_file("shell/icon.svg")
    st.set_page_config(page_title="Logistic Regression Lab", page_icon=icon, layout="wide")
    pages = [
        st.Page(spec.script_path, title=spec.title, icon=spec.icon, default=spec.script_path == TRAIN_PAGE)
        for spec in PAGES
    ]
    selected_page = st.navigation(pages, position="hidden" if st.context.is_embedded else "top")
    return selected_page, PAGES[pages.index(selected_page)]

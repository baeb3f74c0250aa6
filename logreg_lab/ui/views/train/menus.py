"""Synchronize the selections in the panels' menus with the URL."""

from typing import Any

import streamlit as st

from logreg_lab.animation.config import PlayerConfig
from logreg_lab.animation.menus import Menu, TrainingMenus, build_training_menus
from logreg_lab.errors import InputError, SuggestedFix
from logreg_lab.formatting import quote_text
from logreg_lab.ui.components.messages import render_error
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.session import Session

_SETTINGS_BY_URL_KEY = {
    setting.url_key: setting
    for setting in (
        PlayerConfig.sigmoid_axis,
        PlayerConfig.boundary_x,
        PlayerConfig.boundary_y,
        PlayerConfig.cost_scale,
        PlayerConfig.contour_x,
        PlayerConfig.contour_y,
    )
}


def _render_invalid_selection(session: Session, menu: Menu, selection: str) -> None:
    message = f"{menu.title}: {quote_text(selection)} is not used, as it is not in the menu for this data."
    fix = SuggestedFix("Use the default", {_SETTINGS_BY_URL_KEY[menu.url_key]: ""})
    render_error(InputError(message, fix), session.apply_changes, st.warning)


def resolve_menus(context: PageContext) -> TrainingMenus:
    """Return the menus with the URL's selections, and render a warning for each selection that is not an option."""
    pipeline = context.pipeline
    selections = {key: context.settings.get_value(setting) for key, setting in _SETTINGS_BY_URL_KEY.items()}
    selected_panels = map(context.settings.get_value, (PlayerConfig.third_panel, PlayerConfig.enlarged_panel))
    menus = context.tasks.get_or_compute(
        build_training_menus, pipeline.training, pipeline.main_inputs, selections, "surface" in selected_panels
    )
    for panel_menus in menus.by_panel:
        for menu in panel_menus:
            selection = selections[menu.url_key]
            if selection and selection not in menu.option_ids:
                _render_invalid_selection(context.session, menu, selection)
    return menus


def _store_selection(session: Session, menu: Menu, index: int) -> None:
    setting = _SETTINGS_BY_URL_KEY[menu.url_key]
    if setting is PlayerConfig.cost_scale:
        session.set_text(setting, menu.option_ids[index])
    else:  # the number of an input or a weight is valid only for the current model
        session.override_for_model(setting, menu.option_ids[index])


def select_menu_option(session: Session, menus: TrainingMenus, event: dict[str, Any]) -> None:
    """Store the selection in the player's `event`. Selecting what the panel's other axis shows swaps the two axes."""
    title, index = event["name"], event["selected_index"]
    for panel_menus in menus.by_panel:
        menu = next((menu for menu in panel_menus if menu.title == title), None)
        if menu is None:
            continue
        _store_selection(session, menu, index)
        for other_menu in panel_menus:
            if other_menu is not menu and other_menu.selected_index == index:
                _store_selection(session, other_menu, menu.selected_index)

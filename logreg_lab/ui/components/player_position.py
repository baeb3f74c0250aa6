"""Synchronize the iteration at which the player is paused with the one in the URL."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import streamlit as st

from logreg_lab.config.setting import Setting
from logreg_lab.errors import InputError, SuggestedFix
from logreg_lab.formatting import format_count
from logreg_lab.plots.style import PlotlySpec
from logreg_lab.ui.components.messages import render_error
from logreg_lab.ui.context import PageContext
from logreg_lab.ui.state.session import Session
from logreg_lab.ui.state.url import get_run_key


@dataclass(frozen=True)
class PlayerPosition:
    """The paused iteration of one player. `setting` holds it in the URL, and is empty while the whole run plays."""

    session: Session
    setting: Setting[int | None]

    @property
    def _url_text(self) -> str:
        return self.session.setting_texts.get(self.setting.url_key, "")

    @property
    def is_reported(self) -> bool:
        """Whether the URL's value came from the player, and not from Back, a pasted link or typed text."""
        return self.session.page_state.reported_positions.get(self.setting) == self._url_text

    def resolve_iteration(self, context: PageContext, last_iteration: int) -> int | None:
        """Return the URL's iteration. One beyond `last_iteration` is clamped, and a warning is rendered."""
        iteration = context.settings.get_value(self.setting)
        if iteration is None or iteration <= last_iteration:
            return iteration
        message = f"There is no iteration {iteration:,}: this run has {format_count(last_iteration, 'iteration')}."
        error = InputError(message, SuggestedFix("Dismiss", {self.setting: None}))
        render_error(error, self.session.apply_changes, st.warning)
        return last_iteration

    def build_view(self, iteration: int | None) -> PlotlySpec:
        """Return the entries `at` and `is_from_url` of the player's view.

        The player must not seek to an echo of its own report, because the user may have stepped further since.
        """
        if not self.is_reported:
            self.session.page_state.reported_positions.pop(self.setting, None)
        is_invalid = iteration is None and bool(self._url_text)
        return {"at": iteration, "is_from_url": not (self.is_reported or is_invalid)}

    def build_handlers(self, run_id: str) -> dict[str, Callable[[Any], None]]:
        """Return the handlers for a typed iteration (`at`) and for the player's report (`position`) on `run_id`."""
        run_key = get_run_key(self.session, self.setting)

        def store_typed_iteration(text: str) -> None:
            self.session.set_text(self.setting, text)

        def store_reported_iteration(report: dict[str, Any]) -> None:
            # The old run stays on screen while a new one is computed, and its position must not pause the new one.
            if report["run"] == run_id and get_run_key(self.session, self.setting) == run_key:
                self.session.set_value(self.setting, report["iteration"])
                self.session.page_state.reported_positions[self.setting] = self._url_text

        return {"at": store_typed_iteration, "position": store_reported_iteration}

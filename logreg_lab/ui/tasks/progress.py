"""The progress bar that a page shows while it waits for a task."""

from time import monotonic

from logreg_lab.ui.streamlit_compat import Container

UPDATE_INTERVAL_SECONDS = 0.1
# The first updates draw nothing, so that no bar flashes for a quick task.
BLANK_UPDATE_COUNT = 2


class ProgressBar:
    """Shows the progress of one wait in `placeholder`.

    Streamlit interrupts a rerun only when it draws something, so each update, even a blank one, is also the point at
    which a changed control takes effect. `progress_format` has fields for the completed and the total step counts.
    """

    def __init__(self, placeholder: Container, description: str, progress_format: str | None) -> None:
        self._placeholder = placeholder
        self._description = description
        self._progress_format = progress_format
        self._start_time = monotonic()
        self.update_count = 0

    @property
    def _is_visible(self) -> bool:
        return self.update_count > BLANK_UPDATE_COUNT

    def update(self, progress: tuple[int, int] | None) -> None:
        """Draw `progress` if an update is due. It is None if the task has reported nothing."""
        if monotonic() <= self._start_time + UPDATE_INTERVAL_SECONDS * (self.update_count + 1):
            return
        self.update_count += 1
        if not self._is_visible:
            self._placeholder.empty()
        elif progress is None or self._progress_format is None:
            self._placeholder.progress(0.0, f"{self._description}…")
        else:
            completed, total = progress
            detail = self._progress_format.format(completed, total)
            self._placeholder.progress(completed / total, f"{self._description}: {detail}")

    def hide(self) -> None:
        """Remove the bar, if it was drawn."""
        if self._is_visible:
            self._placeholder.empty()

"""The objects that a page works with during one rerun."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace

from logreg_lab.training.result import TrainingResult
from logreg_lab.ui.state.pipeline import Pipeline
from logreg_lab.ui.state.session import Session
from logreg_lab.ui.state.settings_reader import SettingsReader
from logreg_lab.ui.streamlit_compat import Container
from logreg_lab.ui.tasks.page_tasks import PageTasks


@dataclass(frozen=True)
class PageContext:
    """Everything that a page needs. Each rerun builds a new one, and only `session` outlives it."""

    session: Session  # the user's data and choices, which callbacks change
    settings: SettingsReader  # the parsed values of the settings
    tasks: PageTasks  # cached background calls of slow functions
    pipeline: Pipeline  # the data in use, and the results derived from it
    hidden_container: Container  # for elements that must exist but not be seen

    def with_partial_training(self, training: TrainingResult) -> PageContext:
        """Return a context whose pipeline has `training`, a snapshot of an unfinished run, as its result."""
        return replace(self, pipeline=replace(self.pipeline, partial_training=training))


# Streamlit runs a page as a script, so the context cannot be passed to it as an argument.
_active_context = ContextVar[PageContext]("active_context")


@contextmanager
def activate_context(context: PageContext) -> Iterator[None]:
    """Make `get_context` return `context` within the block."""
    with _active_context.set(context):
        yield


def get_context() -> PageContext:
    """Return the context of the page that is running. A widget callback runs earlier, and has none."""
    return _active_context.get()

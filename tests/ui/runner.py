"""Run Streamlit's `AppTest`. All the patches to Streamlit's testing internals are in this module."""

import json
from unittest.mock import NonCallableMock, patch

from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.runtime import Runtime
from streamlit.runtime.pages_manager import PagesManager
from streamlit.runtime.scriptrunner.script_cache import ScriptCache
from streamlit.testing.v1 import app_test as app_test_module
from streamlit.testing.v1 import local_script_runner

# AppTest compiles the page scripts again for every run, and inspects `Runtime` again to mock it.
_SCRIPT_CACHE = ScriptCache()
_RUNTIME_ATTRIBUTES = dir(Runtime)


def _wait_for_script(runner, timeout):
    """Join the script thread. AppTest polls it every millisecond, which takes the GIL from the script."""
    runner._script_thread.join(timeout)
    if not runner.script_stopped():
        runner.request_stop()
        raise TimeoutError(f"The script did not finish within {timeout} s.")


def run_script(app_test, widget_states=None):
    """Run the script of `app_test` once, and return the storage that holds the run's downloads.

    `widget_states` defaults to the values that are set on the widgets of `app_test`.
    """
    runtime = NonCallableMock(spec=_RUNTIME_ATTRIBUTES)
    with (
        patch.object(PagesManager, "is_pages_directory_enabled", False),
        # Component discovery reads the metadata of every installed package.
        patch.object(BidiComponentManager, "discover_and_register_components", lambda *args, **kwargs: None),
        patch.multiple(app_test_module, MagicMock=lambda spec: runtime, ScriptCache=lambda: _SCRIPT_CACHE),
        patch.multiple(local_script_runner, require_widgets_deltas=_wait_for_script, ScriptCache=lambda: _SCRIPT_CACHE),
    ):
        if widget_states is None:
            app_test.run()
        else:
            app_test._run(widget_states)
    return runtime.media_file_mgr._storage


def build_component_event(app_test, component_id, event, value):
    """Return the widget states with an event from a custom component. AppTest has no call for this."""
    states = app_test._tree.get_widget_states()
    events = json.dumps([{"event": event, "value": value}])
    states.widgets.add(id=_make_trigger_id(component_id, "events"), json_trigger_value=events)
    return states


def build_editor_event(app_test, editor_id, edits):
    """Return the widget states with `edits` to an `st.data_editor`. AppTest has no call for this."""
    states = app_test._tree.get_widget_states()
    states.widgets.add(id=editor_id, string_value=json.dumps(edits))
    return states

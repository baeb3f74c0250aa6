"""A client that speaks the Streamlit protocol without a browser, so that one machine can run thirty sessions."""

import json
import re
import time
from contextlib import ExitStack

import numpy as np
import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

from logreg_core import fit_exact
from tests.helpers import make_patients, read_dataset, to_bytes

_RECEIVE_TIMEOUT_SECONDS = 180


class HeadlessSession:
    """A session on the server at `url`, which stays open until the `ExitStack` `stack` closes.

    Each method that reruns the page returns the elapsed seconds, unless it returns a file.
    """

    def __init__(self, url, stack):
        self._url = url
        self._page_name = ""
        self._session_id = None
        self._widget_states = {}
        self._elements = []  # those of the latest run
        self._popover_ids = []

        self._http = requests.Session()
        self._http.trust_env = False
        # The server closes a connection after five idle seconds, which can coincide with its reuse.
        self._http.headers["Connection"] = "close"
        self._http.get(f"{url}/_stcore/health").raise_for_status()
        xsrf_token = self._http.cookies["_streamlit_xsrf"]
        self._http.headers["X-Xsrftoken"] = xsrf_token
        connection = connect(
            f"{url.replace('http', 'ws')}/_stcore/stream",
            subprotocols=["streamlit", xsrf_token],
            additional_headers={"Cookie": f"_streamlit_xsrf={xsrf_token}"},
            max_size=None,
            ping_interval=None,
            proxy=None,
        )
        self._socket = stack.enter_context(connection)

    def _receive_until(self, message_type):
        """Record the page's elements until a message of `message_type` arrives, and return that message."""
        while True:
            message = ForwardMsg.FromString(self._socket.recv(timeout=_RECEIVE_TIMEOUT_SECONDS))
            if message.HasField("new_session"):
                self._session_id = message.new_session.initialize.session_id
                self._elements = []
                self._popover_ids = []
            elif message.delta.add_block.popover.id:
                self._popover_ids.append(message.delta.add_block.popover.id)
            elif message.delta.HasField("new_element"):
                self._elements.append(message.delta.new_element)
            elif message.HasField(message_type):
                return message

    def _find_widget(self, widget_type, label_prefix=""):
        widgets = [getattr(element, widget_type) for element in self._elements if element.HasField(widget_type)]
        return next(widget for widget in widgets if widget.label.startswith(label_prefix))

    def rerun(self, *transient_states):
        """Rerun the page, with `transient_states` sent for this run only. Fail if the page shows an exception."""
        start_time = time.perf_counter()
        message = BackMsg()
        message.rerun_script.page_name = self._page_name
        message.rerun_script.widget_states.widgets.extend([*self._widget_states.values(), *transient_states])
        self._socket.send(message.SerializeToString())
        while self._receive_until("script_finished").script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            pass
        errors = [element.exception.message for element in self._elements if element.HasField("exception")]
        assert not errors, errors
        return time.perf_counter() - start_time

    def open_page(self, title):
        """Switch to the page with this title."""
        self._page_name = title.lower()
        return self.rerun()

    def open_popover(self):
        """Open the page's first popover, whose content is rendered only then."""
        self._widget_states[self._popover_ids[0]] = WidgetState(id=self._popover_ids[0], bool_value=True)
        return self.rerun()

    def enter_text(self, label, value):
        """Submit `value` in the text input of the slider whose label starts with `label`."""
        components = (element.bidi_component for element in self._elements)
        states = {
            component.id: json.loads(component.json or component.mixed.json)["state"]
            for component in components
            if component.component_name == "logreg_slider"
        }
        slider_id = next(slider_id for slider_id, state in states.items() if state["label"].startswith(label))
        edit = {"id": states[slider_id]["edit_id"] + 1, "text": str(value)}
        self._widget_states[label] = WidgetState(id=slider_id, json_value=json.dumps({"edit": edit}))
        return self.rerun()

    def upload_file(self, name, content):
        """Upload the bytes `content` through the page's first file uploader."""
        start_time = time.perf_counter()
        message = BackMsg()
        message.file_urls_request.file_names.append(name)
        message.file_urls_request.session_id = self._session_id
        self._socket.send(message.SerializeToString())
        urls = self._receive_until("file_urls_response").file_urls_response.file_urls[0]
        self._http.put(self._url + urls.upload_url, files={"file": (name, content)}).raise_for_status()
        state = WidgetState(id=self._find_widget("file_uploader").id)
        state.file_uploader_state_value.uploaded_file_info.add(
            name=name, size=len(content), file_id=urls.file_id, file_urls=urls
        )
        self.rerun(state)
        return time.perf_counter() - start_time

    def download_file(self, label):
        """Click the button whose label starts with `label`, and return the bytes of the file that it offers."""
        self.rerun(WidgetState(id=self._find_widget("button", label).id, trigger_value=True))
        return self._http.get(self._url + self._find_widget("download_button").url).content

    def download_parameters(self):
        """Return the parsed parameters file."""
        return json.loads(self.download_file("Download parameters"))

    def serialize_elements(self):
        """Return the bytes of every element of the latest run."""
        return b"".join(element.SerializeToString() for element in self._elements)


def open_session(url, stack):
    """Return a new `HeadlessSession`, and the seconds that its first page took."""
    session = HeadlessSession(url, stack)
    return session, session.rerun()


def simulate_student(url, student_index, pauses):
    """Upload 1,000 rows and change the learning rate after each of `pauses`, which are in seconds.

    Assert that the session only ever sees this student's data. Return three lists of durations in seconds: the first
    page, the upload, and the changes.
    """
    prefix = f"student{student_index}_"
    content = to_bytes(make_patients(student_index, 1000).drop(columns="clinic").add_prefix(prefix))
    with ExitStack() as stack:
        session, open_duration = open_session(url, stack)
        upload_duration = session.upload_file(f"{prefix}.csv", content)
        change_durations = []
        for change_index, pause in enumerate(pauses):
            time.sleep(pause)  # the student's thinking time in a benchmark
            change_durations.append(session.enter_text("Learning rate α", 0.3 + 0.2 * change_index))
            assert set(re.findall(rb"student\d+_", session.serialize_elements())) == {prefix.encode()}
        dataset = read_dataset(content)
        np.testing.assert_allclose(session.download_parameters()["w"], fit_exact(dataset.X, dataset.y).w, atol=1e-5)
    return [open_duration], [upload_duration], change_durations

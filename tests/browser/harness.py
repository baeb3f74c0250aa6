"""Starts a real server and drives a real Chromium, for the browser tests, the benchmarks and the screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

PROJECT_ROOT = Path(__file__).parents[2]
# In order of preference: the headless shell uses the least CPU time.
_CHROMIUM_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "chrome")
CHROMIUM_PATH = next(filter(None, map(shutil.which, _CHROMIUM_PROGRAMS)), None)
# Generous, because it only delays a failure and the machine may be busy.
TIMEOUT_MS = int(os.environ.get("BROWSER_TIMEOUT_MS", 120_000))
_POLL_INTERVAL_MS = 20
DEFAULT_WIDTH = 1366
DEFAULT_HEIGHT = 768

# Exposes the page's WebSocket as `window.socket`. While `heldOutgoing` or `heldIncoming` is an array, the messages in
# that direction queue there.
WEBSOCKET_HOOK_SCRIPT = """WebSocket = class extends WebSocket {
  constructor(...args) {
    super(...args);
    window.socket = this;
    this.addEventListener("message", (event) => {
      if (!this.heldIncoming) return;
      this.heldIncoming.push(event.data);
      event.stopImmediatePropagation();
    });
  }
  send(message) {
    if (this.heldOutgoing) this.heldOutgoing.push(message.slice());
    else super.send(message);
  }
  releaseMessages() {
    const { heldOutgoing, heldIncoming } = this;
    this.heldOutgoing = this.heldIncoming = null;
    for (const message of heldOutgoing ?? []) this.send(message);
    for (const data of heldIncoming ?? []) this.dispatchEvent(new MessageEvent("message", { data }));
  }
}"""
# The timeout is for a page that is never idle because it is animating.
_FLUSH_TASKS_SCRIPT = """async () => {
  await new Promise(requestAnimationFrame);
  await new Promise((resolve) => requestIdleCallback(resolve, { timeout: 500 }));
  await new Promise(requestAnimationFrame);
}"""
# Streamlit shows a skeleton in place of an element whose code is still loading, and a spinner during an upload.
_IS_RENDERED_SCRIPT = """Boolean(document.querySelector("[data-test-script-state=notRunning]"))
  && !document.querySelector("[data-testid=stSkeleton], [data-testid=stFileChipIconSpinner]")
  && document.fonts.status === "loaded" """
_CONNECTED_SELECTOR = "[data-test-connection-state=CONNECTED]"
# The player on the page, once it has a finished run. A capture adds an off-screen one with the class `lab-slide`.
_LOADED_PLAYER_SELECTOR = ".lab-player[data-run]:not(.lab-slide)"

expect.set_options(timeout=TIMEOUT_MS)


def find_free_port():
    """Return a TCP port on the loopback interface that nothing listens on."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until_listening(process, port):
    """Block until `port` accepts connections. Raise `RuntimeError` if `process` exits or the timeout expires."""
    deadline = time.monotonic() + TIMEOUT_MS / 1000
    while True:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"{process.args[0]} did not start listening on port {port}.")
        time.sleep(_POLL_INTERVAL_MS / 1000)


@contextmanager
def run_server(command=(sys.executable, "-m", "streamlit", "run", "app.py"), flags=(), cwd=PROJECT_ROOT, port=0):
    """Run the app, and yield its URL and its process. With `port=0`, a free port is chosen."""
    port = port or find_free_port()
    flags = [f"--server.port={port}", "--server.headless=true", "--logger.level=warning", *flags]
    process = subprocess.Popen([*command, *flags], cwd=cwd, stdout=subprocess.DEVNULL)
    try:
        wait_until_listening(process, port)
        yield f"http://127.0.0.1:{port}", process
    finally:
        process.kill()
        process.wait()


@contextmanager
def launch_chromium():
    """Yield a Playwright `Browser` that drives the Chromium on PATH."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM_PATH)


class _RerunTracker:
    """Follows the messages on one WebSocket, to tell whether the server has finished every requested rerun."""

    def __init__(self, websocket):
        self._is_requested = True  # The page requests a rerun as soon as it connects.
        self._is_running = False
        self.finished_count = 0
        websocket.on("framesent", lambda frame: self._handle_sent(BackMsg.FromString(frame)))
        websocket.on("framereceived", lambda frame: self._handle_received(ForwardMsg.FromString(frame)))

    @property
    def is_idle(self):
        return not (self._is_requested or self._is_running)

    def _handle_sent(self, message):
        if message.HasField("rerun_script"):
            self._is_requested = True

    def _handle_received(self, message):
        if message.HasField("new_session"):  # Streamlit sends this at the start of every rerun.
            self._is_requested = False
            self._is_running = True
        elif message.HasField("script_finished"):
            self._is_running = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
            self.finished_count += 1


class BrowserSession:
    """One tab in its own browser context. `options` go to Playwright's `new_context`."""

    def __init__(self, browser, url, width=DEFAULT_WIDTH, height=DEFAULT_HEIGHT, **options):
        self.request_urls = []
        self.script_errors = []
        self._reruns = None
        self.page = browser.new_context(viewport={"width": width, "height": height}, **options).new_page()
        self.page.set_default_timeout(TIMEOUT_MS)
        self.page.on("request", lambda request: self.request_urls.append(request.url))
        self.page.on("pageerror", lambda error: self.script_errors.append(str(error)))
        self.page.on("websocket", lambda websocket: setattr(self, "_reruns", _RerunTracker(websocket)))
        self.page.add_init_script(WEBSOCKET_HOOK_SCRIPT)
        self.page.goto(url)

    def close(self):
        self.page.context.close()

    def reset(self):
        """Leave the app and clear the tab's routes, storage, history and logs. Its compiled scripts are kept."""
        if self.page.url.startswith("http"):
            self.page.evaluate("localStorage.clear(); sessionStorage.clear()")
        self.page.goto("about:blank")
        self.page.unroute_all(behavior="ignoreErrors")
        self.page.mouse.move(0, 0)
        self.page.context.clear_cookies()
        self.page.context.clear_permissions()
        devtools = self.page.context.new_cdp_session(self.page)
        devtools.send("Page.resetNavigationHistory")
        devtools.detach()
        self.request_urls.clear()
        self.script_errors.clear()

    # Waiting

    def wait_until(self, predicate):
        """Poll `predicate` until it returns true, while Playwright keeps dispatching events."""
        deadline = time.monotonic() + TIMEOUT_MS / 1000
        while not predicate():
            if time.monotonic() > deadline:
                raise TimeoutError(f"{predicate.__qualname__} was still false after {TIMEOUT_MS} ms.")
            self.page.wait_for_timeout(_POLL_INTERVAL_MS)

    def wait_until_idle(self):
        """Wait until every requested rerun has finished and is rendered, and check that none raised an exception."""
        self.wait_until(self._is_idle)
        expect(self.page.get_by_test_id("stException")).to_have_count(0)

    def _is_idle(self):
        if not (self._reruns and self._reruns.is_idle):
            return False
        self.flush_page_tasks()  # A queued task may request another rerun.
        return self.page.evaluate(_IS_RENDERED_SCRIPT) and self._reruns.is_idle

    @contextmanager
    def expect_rerun(self):
        """Wait, after the block, until the server has finished another rerun. The page need not have rendered it."""
        previous_count = self._reruns.finished_count
        yield
        self.wait_until(lambda: self._reruns.finished_count > previous_count)

    def flush_page_tasks(self):
        """Wait until the page has run its queued tasks and painted."""
        self.page.evaluate(_FLUSH_TASKS_SCRIPT)

    def expect_text(self, text):
        """Wait until `text`, a substring or a regular expression, is visible."""
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    # The network

    @contextmanager
    def simulate_offline(self):
        """Disconnect the page for the duration of the block, and then wait until it has reconnected."""
        self.page.context.set_offline(True)
        try:
            self.page.evaluate("socket.close()")
            self.page.wait_for_selector(_CONNECTED_SELECTOR, state="detached")
            yield
        finally:
            self.page.context.set_offline(False)
        self.page.wait_for_selector(_CONNECTED_SELECTOR, state="attached")
        self.wait_until_idle()

    @contextmanager
    def batch_outgoing_messages(self):
        """Hold the messages that the block makes the page send, at least one, and then deliver them all at once."""
        self.page.evaluate("socket.heldOutgoing = []")
        yield
        self.page.wait_for_function("socket.heldOutgoing.length")
        self.flush_page_tasks()
        self.page.evaluate("socket.releaseMessages()")

    @contextmanager
    def delay_incoming_messages(self):
        """Hold the server's messages until the end of the block, as a slow network would."""
        self.page.evaluate("socket.heldIncoming = []")
        yield
        self.page.evaluate("socket.releaseMessages()")

    # Streamlit's controls

    def get_page_link(self, title):
        return self.page.get_by_test_id("stTopNavLink").filter(has_text=title).filter(visible=True)

    def open_page(self, title):
        """Go to a page of the app by its link in the header, and wait until it is rendered."""
        link = self.get_page_link(title)
        link.click()
        expect(link).to_have_attribute("aria-current", "page")
        self.wait_until_idle()

    def upload_file(self, name, content, label="Upload a CSV or Excel file"):
        """Give the uploader with that label a file. `content` is bytes, or a `Path` that has its own name."""
        file = content if isinstance(content, Path) else {"name": name, "mimeType": "text/csv", "buffer": content}
        uploader = self.page.get_by_test_id("stFileUploader").filter(has_text=label, visible=True)
        uploader.locator("input").set_input_files(file)

    def get_input(self, label):
        return self.page.get_by_label(label, exact=True).and_(self.page.locator("input"))

    def enter_value(self, label, value):
        """Replace the text of an input, and press Enter."""
        self.get_input(label).fill(str(value))
        self.get_input(label).press("Enter")

    def click_button(self, label):
        self.page.get_by_role("button", name=label).filter(visible=True).click()

    def download_file(self, label):
        """Click a download button, and return the file's bytes."""
        with self.page.expect_download() as download:
            self.click_button(label)
        return download.value.path().read_bytes()

    def request_export(self, label):
        """Choose an entry of the Export menu, without waiting for the file."""
        self.click_button("Export")
        self.page.get_by_role("menuitem", name=label).click()

    def export_file(self, label):
        """Choose an entry of the Export menu, and return the path of the downloaded file."""
        with self.page.expect_download() as download:
            self.request_export(label)
        return download.value.path()

    # The player

    def get_readout(self, name):
        return self.page.locator(f".lab-readout dt:text-is('{name}') + dd")

    def get_iteration(self):
        return int(self.get_input("Iteration").input_value().replace(",", ""))

    def wait_for_player(self):
        """Wait until the player has loaded a finished run."""
        self.page.wait_for_selector(_LOADED_PLAYER_SELECTOR, state="attached")

    def get_run_count(self):
        """Wait for the player, and return how many payloads of finished runs it has loaded."""
        return int(self.page.locator(_LOADED_PLAYER_SELECTOR).get_attribute("data-run"))

    @contextmanager
    def expect_new_run(self):
        """Wait, after the block, until the player has loaded another finished run."""
        previous_count = self.get_run_count()
        yield
        script = "([selector, count]) => document.querySelector(selector)?.dataset.run > count"
        self.page.wait_for_function(script, arg=[_LOADED_PLAYER_SELECTOR, previous_count])

    def jump_to_end(self):
        """Wait for the player, and show the last frame."""
        self.wait_for_player()
        self.page.get_by_role("button", name="Jump to the end").dispatch_event("click")

"""Drives the installed Firefox over WebDriver BiDi. Playwright only works with its own build of Firefox."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from tests.browser.harness import TIMEOUT_MS, find_free_port, wait_until_listening

FIREFOX_PATH = shutil.which("firefox-esr") or shutil.which("firefox")
# WebDriver's code points for keys that have no character.
END_KEY = "\ue010"
HOME_KEY = "\ue011"
RIGHT_ARROW_KEY = "\ue014"

_OFFLINE_PREFERENCES = {
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.startup.page": 0,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
    # Without DNS, any remaining background request fails.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
}


class FirefoxSession:
    """One tab of 1280 × 720 pixels."""

    def __init__(self, websocket):
        self.script_errors = []
        self._websocket = websocket
        self._command_ids = count()
        self._send_command("session.new", capabilities={})
        self._send_command("session.subscribe", events=["log.entryAdded"])
        self._tab = self._send_command("browsingContext.create", type="tab")["context"]
        self._send_command("browsingContext.setViewport", context=self._tab, viewport={"width": 1280, "height": 720})

    def open_url(self, url):
        self._send_command("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def wait_for_value(self, expression):
        """Evaluate a JavaScript expression on every screen refresh, and return its first truthy value."""
        script = f"""(async () => {{
          while (true) {{
            const value = {expression};
            if (value) return JSON.stringify(value);
            await new Promise(requestAnimationFrame);
          }}
        }})()"""
        target = {"context": self._tab}
        reply = self._send_command("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def press_keys(self, *keys):
        actions = [{"type": action, "value": key} for key in keys for action in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": actions}
        self._send_command("input.performActions", context=self._tab, actions=[keyboard])

    def _send_command(self, method, **params):
        """Return the command's result, and record the script errors that are logged before it arrives."""
        self._websocket.send(json.dumps({"id": next(self._command_ids), "method": method, "params": params}))
        while True:
            message = json.loads(self._websocket.recv(timeout=TIMEOUT_MS / 1000))
            if message["type"] != "event":
                assert message["type"] == "success", message
                return message["result"]
            if message["params"]["type"] == "javascript":
                self.script_errors.append(message["params"]["text"])


@contextmanager
def launch_firefox(profile_directory):
    """Yield a `FirefoxSession` whose profile and downloads are in `profile_directory`."""
    downloads = {"browser.download.folderList": 2, "browser.download.dir": str(profile_directory)}
    preferences = _OFFLINE_PREFERENCES | downloads
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items()]
    (profile_directory / "user.js").write_text("".join(lines))
    port = find_free_port()
    flags = ["--headless", "--no-remote", "--profile", profile_directory, f"--remote-debugging-port={port}"]
    process = subprocess.Popen([FIREFOX_PATH, *flags], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        wait_until_listening(process, port)
        with connect(f"ws://127.0.0.1:{port}/session", max_size=None, proxy=None) as websocket:
            yield FirefoxSession(websocket)
    finally:
        process.terminate()
        process.wait()

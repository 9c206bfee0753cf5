"""A stock Firefox behind the few calls of a Playwright page that the report's tests need.

Playwright drives only its own build of Firefox, so this speaks Marionette, the protocol that is built into Firefox.
"""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

PATIENCE_S = 90
KEYS = {"Enter": "\ue006", "Escape": "\ue00c", "Space": " "}  # as the WebDriver standard numbers them
_EVALUATE = """const [source, done] = arguments;
Promise.resolve().then(() => window.eval(source))
  .then((value) => done({ value }), (error) => done({ error: `${error}` }));"""


def waited_for(attempt):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := attempt()):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.1)
    return found


@contextmanager
def firefox(program, profile):
    (profile / "user.js").write_text('user_pref("marionette.port", 0);')
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            announced = profile / "MarionetteActivePort"
            port = waited_for(lambda: announced.exists() and announced.read_text())
            with socket.create_connection(("127.0.0.1", int(port)), PATIENCE_S) as link, link.makefile("rwb") as stream:
                yield FirefoxPage(stream)
        finally:
            process.terminate()


class FirefoxPage:
    def __init__(self, stream):
        self.stream, self.keyboard = stream, self
        self._receive()  # its greeting
        self._ask("NewSession")
        self._ask("SetWindowRect", width=1366, height=850)

    def goto(self, url):
        self._ask("Navigate", url=url)

    def reload(self):
        self._ask("Refresh")

    def evaluate(self, source):
        answer = self._ask("ExecuteAsyncScript", script=_EVALUATE, args=[source])["value"]
        if "error" in answer:
            raise RuntimeError(answer["error"])
        return answer.get("value")

    def wait_for_function(self, source):
        def holds():
            try:
                return self.evaluate(f"Boolean({source})")
            except (RuntimeError, TypeError):  # the page is between two documents
                return False

        waited_for(holds)

    def press(self, key):
        self.type(KEYS.get(key, key))

    def type(self, text):
        actions = [{"type": way, "value": key} for key in text for way in ("keyDown", "keyUp")]
        self._ask("PerformActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def click(self, selector):
        self._ask("ElementClick", id=self._find(selector))

    def set_input_files(self, selector, path):
        self._ask("ElementSendKeys", id=self._find(selector), text=str(path))

    def _find(self, selector):
        (element,) = self._ask("FindElement", using="css selector", value=selector)["value"].values()
        return element

    def _ask(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%b" % (len(message), message))
        self.stream.flush()
        *_, error, result = self._receive()
        if error:
            raise RuntimeError(error["message"])
        return result

    def _receive(self):
        length = b""
        while (byte := self.stream.read(1)) not in b":":
            length += byte
        return json.loads(self.stream.read(int(length)))

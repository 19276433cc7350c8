"""Drives a headless Chromium through the DevTools protocol on a pipe, which needs neither a driver nor a port."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

FLAGS = (
    "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --log-level=3"
)
KEY_CODES = {"ArrowLeft": 37, "ArrowRight": 39}


class Chromium:
    """One tab. `problems` collects what its pages threw or logged as an error, such as a breach of their policy."""

    def __init__(self) -> None:
        self.profile = tempfile.mkdtemp(prefix="passlens-test-")
        flags = [*FLAGS.split(), f"--user-data-dir={self.profile}", *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        # Chromium reads from descriptor 3 and writes to 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >&2', "sh", *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "TMPDIR": self.profile, "XDG_CONFIG_HOME": self.profile},
        )
        self.problems: list[str] = []
        self.events: list[str] = []
        self.unread = b""
        self.session: dict[str, str] = {}
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def close(self) -> None:
        self.process.communicate()  # The end of its pipe tells Chromium to quit.
        shutil.rmtree(self.profile, ignore_errors=True)

    def receive(self) -> dict[str, Any]:
        while b"\0" not in self.unread:
            more = self.process.stdout.read1()
            if not more:
                raise RuntimeError("Chromium has quit")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        self.events.append(message.get("method", ""))
        if self.events[-1] == "Runtime.exceptionThrown" or (
            self.events[-1] == "Log.entryAdded" and message["params"]["entry"]["level"] == "error"
        ):
            self.problems.append(str(message["params"]))
        return message

    def call(self, method: str, **params: Any) -> dict[str, Any]:
        self.process.stdin.write(json.dumps({"id": 1, "method": method, "params": params, **self.session}).encode() + b"\0")
        self.process.stdin.flush()
        while "id" not in (reply := self.receive()):
            pass
        if "error" in reply or "exceptionDetails" in reply["result"]:
            raise RuntimeError(f"{method} {params}: {reply}")
        return reply["result"]

    def evaluate(self, expression: str) -> Any:
        """Its value two frames from now, by when the page has answered what was done before."""
        frame = "await new Promise(requestAnimationFrame)"
        script = f"(async () => {{ {frame}; {frame}; return {expression}; }})()"
        return self.call("Runtime.evaluate", expression=script, awaitPromise=True, returnByValue=True)["result"].get("value")

    def visit(self, url: str) -> None:
        self.events.clear()
        self.call("Page.navigate", url=url)
        while "Page.loadEventFired" not in self.events:
            self.receive()

    def open(self, page: Path, width: int, fragment: str = "", dark: bool = False) -> None:
        self.visit("about:blank")
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=844, deviceScaleFactor=1, mobile=width < 600)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark" if dark else "light"}])
        self.visit(page.absolute().as_uri() + fragment)

    def press(self, key: str) -> None:
        for kind in ("rawKeyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=KEY_CODES[key])

    def click(self, selector: str) -> None:
        """With the mouse, at the middle of the element, so it has to be on the screen and uncovered."""
        box = self.evaluate(f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()")
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

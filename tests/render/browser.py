"""Drives headless Chromium through the DevTools protocol, over a pair of pipes."""

import base64
import json
import os
import select
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

PATIENCE_SECONDS = 120
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--hide-scrollbars",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--remote-debugging-pipe",
]


def find_chromium() -> str:
    for name in (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"):
        if path := shutil.which(name):
            return path
    raise RuntimeError("put chromium on the PATH, or name it in CHROMIUM")


class Browser:
    def __init__(self) -> None:
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        flags = [*FLAGS, f"--user-data-dir={self._profile.name}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        # Chromium reads commands from descriptor 3 and answers on 4.
        self._process = subprocess.Popen(
            [
                "sh",
                "-c",
                'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1',
                "sh",
                find_chromium(),
                *flags,
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._unread = b""
        self._calls = 0
        self._events: list[Any] = []
        self._session: dict[str, str] = {}
        target = self._call("Target.createTarget", url="about:blank")
        self._session = self._call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self._call(f"{domain}.enable")

    def close(self) -> None:
        self._process.terminate()
        self._process.communicate()
        self._profile.cleanup()

    def open(self, page: Path, width: int = 1280, scheme: str = "light") -> None:
        self._call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=800,
            deviceScaleFactor=1,
            mobile=False,
        )
        self._call(
            "Emulation.setEmulatedMedia",
            features=[{"name": "prefers-color-scheme", "value": scheme}],
        )
        self.navigate(page.resolve().as_uri())
        # The playground goes on starting after it has loaded.
        self.evaluate("typeof ready === 'object' && ready")

    def navigate(self, url: str) -> None:
        start = len(self._events)
        self._call("Page.navigate", url=url)
        while not any(event["method"] == "Page.loadEventFired" for event in self._events[start:]):
            self._receive()

    def evaluate(self, script: str) -> Any:
        reply = self._call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in reply:
            raise RuntimeError(
                f"{script}: {reply['result'].get('description')}; {self.take_faults()}"
            )
        return reply["result"].get("value")

    def text(self, selector: str) -> str:
        return str(self.evaluate(f"document.querySelector({json.dumps(selector)}).textContent"))

    def count(self, selector: str) -> int:
        return int(self.evaluate(f"document.querySelectorAll({json.dumps(selector)}).length"))

    def click(self, selector: str, text: str = "") -> None:
        """With the mouse, on the first such element that has the text in it."""
        x, y = self.evaluate(f"""{{
            const all = [...document.querySelectorAll({json.dumps(selector)})];
            const target = all.find((node) => node.textContent.includes({json.dumps(text)}));
            target.scrollIntoView({{ block: "center", inline: "center" }});
            const box = target.getBoundingClientRect();
            [box.x + box.width / 2, box.y + box.height / 2];
        }}""")
        for kind in ("mousePressed", "mouseReleased"):
            self._call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def press(self, key: str) -> None:
        code, text = {"Tab": (9, ""), "Enter": (13, "\r"), "ArrowDown": (40, "")}[key]
        for kind in ("keyDown", "keyUp"):
            self._call(
                "Input.dispatchKeyEvent", type=kind, key=key, windowsVirtualKeyCode=code, text=text
            )

    def type_over(self, selector: str, text: str) -> None:
        field = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"{field}.focus(); {field}.select()")
        self._call("Input.insertText", text=text)

    def download(self, selector: str, folder: Path) -> None:
        """Presses Enter on a button, and waits until the file that it saves is in the folder."""
        self._call("Page.setDownloadBehavior", behavior="allow", downloadPath=str(folder))
        start = len(self._events)
        self.evaluate(f"document.querySelector({json.dumps(selector)}).focus()")
        self.press("Enter")
        while not any(
            event["params"].get("state") == "completed" for event in self._events[start:]
        ):
            self._receive()

    def screenshot(self, path: Path) -> None:
        size = self._call("Page.getLayoutMetrics")["cssContentSize"]
        reply = self._call(
            "Page.captureScreenshot", captureBeyondViewport=True, clip={**size, "scale": 1}
        )
        path.write_bytes(base64.b64decode(reply["data"]))

    def take_faults(self) -> list[str]:
        """Exceptions, console messages and requests for anything but the page itself."""
        faults = []
        for event in self._events:
            method, details = event["method"], event["params"]
            if method == "Network.requestWillBeSent":
                url = details["request"]["url"]
                if not url.startswith("data:") and not (
                    url.startswith("file:") and details["type"] == "Document"
                ):
                    faults.append(url)
            elif method in (
                "Runtime.exceptionThrown",
                "Runtime.consoleAPICalled",
                "Log.entryAdded",
            ):
                faults.append(json.dumps(details)[:800])
        self._events.clear()
        return faults

    def _call(self, method: str, **parameters: Any) -> Any:
        assert self._process.stdin
        self._calls += 1
        message = {"id": self._calls, "method": method, "params": parameters, **self._session}
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while (reply := self._receive()).get("id") != self._calls:
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def _receive(self) -> Any:
        assert self._process.stdout
        while b"\0" not in self._unread:
            ready, _, _ = select.select([self._process.stdout], [], [], PATIENCE_SECONDS)
            more = os.read(self._process.stdout.fileno(), 1 << 20) if ready else b""
            if not more:
                raise RuntimeError("Chromium does not answer")
            self._unread += more
        text, self._unread = self._unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self._events.append(message)
        return message

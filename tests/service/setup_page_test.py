"""Does each job of `gnomon setup` in headless Chromium, as a user would.

    setup_page_test.py PROGRAM_FOLDER [unittest's arguments]

With GNOMON_SCREENSHOTS=FOLDER in the environment, it leaves a picture of each step there.
"""

import http.client
import json
import os
import re
import ssl
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any, Callable, Optional
from urllib.parse import urlsplit

from PIL import Image
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

PROGRAMS = Path(sys.argv.pop(1))
TIMEOUT_S = 120
HOSTILE_NAME = "<img src=x onerror=alert(1)>"
Spot = tuple[float, float]  # Shares of the picture's width and height.


def eventually(condition: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + TIMEOUT_S
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError("it never happened")
        time.sleep(0.1)
    return result


class Site(unittest.TestCase):
    """A short recording of the demo scene, and programs that end with the test."""

    recording: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.recording = Path(cls.enterClassContext(tempfile.TemporaryDirectory())) / HOSTILE_NAME
        subprocess.run([PROGRAMS / "gnomon", "record", "demo", "--count=45", "--output", cls.recording],
                       check=True, capture_output=True)
        # Slowed down, which leaves the processor to the browser.
        (cls.recording / "elapsed.txt").write_text("".join(f"{index / 5}\n" for index in range(45)))

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.rig = self.folder / "site.yaml"
        self.rig.write_text("# By the fountain.\n" + (self.recording / "rig.yaml").read_text())

    def start(self, program: str, *arguments: Any, wanted: str) -> "re.Match[str]":
        log = self.folder / f"{program}.log"
        with log.open("w") as output:
            process = subprocess.Popen([PROGRAMS / program, *arguments], stdout=output, stderr=output)
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)
        eventually(lambda: re.search(wanted, log.read_text()) or process.poll() is not None)
        return re.search(wanted, log.read_text()) or self.fail(log.read_text())

    def start_page(self, *arguments: Any) -> str:
        wanted = r"(?s)(http\S+).*Ctrl-C"
        return self.start("gnomon", "setup", "--rig", self.rig, *arguments, wanted=wanted)[1]

    def stated(self, key: str) -> Optional[float]:
        found = re.findall(rf"(?m)^  {key}: (\S+)", self.rig.read_text())
        return float(found[-1]) if found else None


class Access(Site):
    def ask(self, url: str, body: Optional[str] = None, **headers: str) -> tuple[int, str]:
        parts = urlsplit(url)
        trusting = ssl.create_default_context()
        trusting.check_hostname = False
        trusting.verify_mode = ssl.CERT_NONE
        connection = (http.client.HTTPSConnection("127.0.0.1", parts.port, context=trusting)
                      if parts.scheme == "https" else http.client.HTTPConnection("127.0.0.1", parts.port))
        self.addCleanup(connection.close)
        connection.request("GET" if body is None else "POST", parts.path, body, headers)
        answer = connection.getresponse()
        return answer.status, answer.read().decode()

    def test_only_the_printed_address_is_served(self) -> None:
        url = self.start_page(self.recording)
        root = url[:url.rindex("/", 0, -1)]
        self.assertEqual(self.ask(url + "state")[0], 200)
        for path in ("/", "/state", "/main.js", f"/{'0' * 32}/state"):
            self.assertEqual(self.ask(root + path)[0], 403)
        self.assertEqual(self.ask(url + "state", Host="other.example")[0], 403)
        self.assertEqual(self.ask(url + "reset", "", Origin="http://other.example")[0], 403)
        self.assertEqual(self.ask(url + "reset")[0], 404)

        halves = {"█": (255, 255), "▀": (255, 0), "▄": (0, 255), " ": (0, 0)}
        rows = [row for row in (self.folder / "gnomon.log").read_text().splitlines() if row.startswith("█")]
        code = Image.new("L", (len(rows[0]), 2 * len(rows)))
        code.putdata([halves[sign][half] for row in rows for half in (0, 1) for sign in row])
        code.resize((6 * code.width, 6 * code.height), Image.NEAREST).save(self.folder / "code.png")
        read = subprocess.run(["zbarimg", "--raw", "-q", self.folder / "code.png"], capture_output=True)
        self.assertEqual(read.stdout.decode().strip(), url)

    def test_any_other_address_has_https_and_a_bad_edit_changes_nothing(self) -> None:
        url = self.start_page(self.recording, "--listen", "0.0.0.0:0")
        self.assertTrue(url.startswith("https://"))
        before = self.rig.read_text()
        card = dict(x=630, y=10, width=20, height=5, albedo=0.18)
        for edit, cause in (('{"pitch": 120}', "^pose.pitch is 120"), ('{"ignore": "data:,AAAA"}', "."),
                            (json.dumps(dict(card=card)), "outside"), ("{", "parse")):
            status, text = self.ask(url + "save", edit)
            self.assertEqual(status, 400)
            self.assertRegex(text, cause)
        self.assertEqual(self.rig.read_text(), before)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["gnomon.log", "site.yaml"])


class Jobs(Site):
    def open(self, url: str, width: int, height: int, is_phone: bool) -> None:
        options: Any = webdriver.ChromeOptions()
        for flag in ("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--disable-gpu",
                     "--no-proxy-server", "--disable-background-networking",
                     f"--user-data-dir={self.folder}/browser",
                     "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.browser: Any = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
        self.addCleanup(self.browser.quit)
        self.is_phone = is_phone
        self.devtools("Emulation.setDeviceMetricsOverride", width=width, height=height, mobile=is_phone,
                      screenWidth=width, screenHeight=height, deviceScaleFactor=2 if is_phone else 1)
        self.devtools("Emulation.setTouchEmulationEnabled", enabled=is_phone)
        self.devtools("Browser.grantPermissions", permissions=["geolocation"])
        self.devtools("Emulation.setGeolocationOverride", latitude=57.02, longitude=9.98, accuracy=5)
        self.browser.get(url)

    def devtools(self, command: str, **parameters: Any) -> None:
        self.browser.execute_cdp_cmd(command, parameters)

    def text(self, name: str) -> str:
        return str(self.browser.find_element(By.ID, name).text)

    def press(self, label: str) -> None:
        path = f'//button[.="{label}" and not(ancestor::*[@hidden])]'
        button = self.browser.find_element(By.XPATH, path)
        eventually(button.is_enabled)
        button.click()

    def drag(self, start: Spot, end: Spot) -> None:
        box = self.browser.execute_script(
            "scrollTo(0, 0); return document.getElementById('picture').getBoundingClientRect().toJSON()")
        steps = (("Start", "Pressed", start), ("Move", "Moved", end), ("End", "Released", end))
        for touch, mouse, (x, y) in steps:
            point = dict(x=box["x"] + x * box["width"], y=box["y"] + y * box["height"])
            if self.is_phone:
                self.devtools("Input.dispatchTouchEvent", type="touch" + touch,
                              touchPoints=[] if touch == "End" else [point])
            else:
                self.devtools("Input.dispatchMouseEvent", type="mouse" + mouse, button="left", **point)

    def save(self) -> None:
        self.press("Save")
        eventually(lambda: "It is in use" in self.text("saved") or "Not saved" in self.text("saved"))
        self.assertIn("It is in use", self.text("saved"))

    def shoot(self, step: str) -> None:
        if folder := os.environ.get("GNOMON_SCREENSHOTS"):
            self.browser.save_screenshot(f"{folder}/{'phone' if self.is_phone else 'laptop'}-{step}.png")

    def check_and_control(self) -> None:
        eventually(lambda: re.search("(?s)pixels wide.*They can be drawn", self.text("checks")))
        eventually(lambda: re.search(r"0\.\d\d \(0\.\d\d to 0\.\d\d\)", self.text("shadow-text")))
        self.assertIn(HOSTILE_NAME, self.browser.find_element(By.ID, "source").get_attribute("textContent"))
        self.assertTrue(self.browser.execute_script("return document.body.scrollWidth <= screen.width"))
        self.shoot("aim")
        self.press("Hold")
        eventually(lambda: "held" in self.text("status"))
        self.shoot("light")
        self.press("Release")
        eventually(lambda: "held" not in self.text("status"))
        self.press("Reset")
        self.browser.switch_to.alert.accept()
        eventually(lambda: "learned anew" in self.text("controlled"))
        eventually(lambda: "They can be drawn" in self.text("checks"))

    def edit_and_save(self) -> None:
        # The demo's camera has a focal length of 522 px at 640 x 480, a heading of 8°, a pitch of -11° and a
        # height of 2.8 m. Its sun stands at an azimuth of 111°.
        self.press("Place")
        self.press("Use this device's place")
        self.press("Sun")
        self.drag((0.45, 0.8), (0.5, 0.8))
        self.drag((0.2, 0.8), (0.15, 0.8))
        self.shoot("sun")
        self.press("Scale")
        self.drag((0.5, 0.5), (0.5, 0.55))
        self.shoot("scale")
        self.press("Horizon")
        self.drag((0.5, 0.3), (0.5, 0.4))
        self.shoot("horizon")
        self.press("Grey card")
        self.drag((0.25, 0.75), (0.35, 0.85))
        self.press("Ignore")
        self.drag((0.6, 0.2), (0.9, 0.2))
        self.save()
        self.shoot("saved")

        # A shadow that falls straight to the left has the sun at the right. The pole's top is halfway to the
        # horizon, and the horizon has moved down by 48 px.
        for key, value, tolerance in (("latitude", 57.02, 1e-4), ("heading", 111 - 90, 1), ("roll", 0, 0.2),
                                      ("pitch", -5.9, 0.3), ("height", 3.32, 0.1), ("baseline", 0.24, 1e-6)):
            self.assertAlmostEqual(self.stated(key) or 0, value, delta=tolerance, msg=key)
        self.assertRegex(self.rig.read_text(),
                         r"grey_card: {x: 1(59|60|61), y: 3(59|60|61), width: 6[34], height: 4[78]")
        with Image.open(self.folder / "site-ignore.png") as mask:
            self.assertEqual([mask.getpixel(pixel) for pixel in ((480, 96), (480, 300))], [255, 0])
        self.assertIn("# By the fountain.", (self.folder / "site-before-setup.yaml").read_text())

    def undo_and_save(self) -> None:
        steps = (("Horizon", "Find it automatically"), ("Grey card", "Remove"), ("Ignore", "Clear"))
        for tool, button in steps:
            self.press(tool)
            self.press(button)
        self.press("Save")
        eventually(lambda: not re.search("pitch|scene", self.rig.read_text()))
        self.assertEqual(self.browser.get_log("browser"), [])

    def test_on_a_phone_for_a_daemon(self) -> None:
        daemon = self.start("gnomond", self.recording, "--loop", "--rig", self.rig, "--listen", "127.0.0.1:0",
                            wanted=r"listening on (\S+)\n")
        self.open(self.start_page("--server", daemon[1]), 390, 844, is_phone=True)
        self.check_and_control()
        self.edit_and_save()
        self.undo_and_save()

    def test_on_a_laptop_for_a_source(self) -> None:
        self.open(self.start_page(self.recording), 1366, 768, is_phone=False)
        self.check_and_control()
        self.edit_and_save()
        self.undo_and_save()


unittest.main()
